"""Allowing for a concept being rarer or commoner in a library than where it was calibrated.

A detector misses about the same share of a concept's photos everywhere. So the misses that hide
among photos with faint evidence go with the number of clear sightings, not with the number of
faint ones: ten thousand receipts hide no more lakes than ten do. Photos are sorted into strata by
the strength of their evidence, the last being the clear sightings; where a library has more of a
stratum than its sightings account for, the odds of the concept fall in proportion.

They fall no further than in the faintest stratum, though, where most photos without the concept
lie. A surplus of small sightings alone means small regions, as in streets with little sky.
"""

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.prediction.candidates import Floats

STRATA = 6
CLEAR = STRATA - 1

# Imagined photos that are just like the calibration's, so that a handful of real ones move little.
_STEADYING = 3
_LIMITS = (-6.0, 0.5)


def profile(strata: NDArray[np.intp], photos: Floats) -> Floats:
    """The share of photos in each stratum."""
    counts = np.bincount(strata, photos, STRATA) + 1
    return counts / counts.sum()


def log_odds_shift(strata: NDArray[np.intp], photos: Floats, reference: Floats) -> Floats:
    """For each group of `photos`, what to add to its log odds of having the concept."""
    counts = np.bincount(strata, photos, STRATA)
    alike = (counts[CLEAR] + _STEADYING) / (reference[CLEAR] + _STEADYING / max(counts.sum(), 1))
    shift = np.log((alike * reference + _STEADYING) / (counts + _STEADYING)).clip(*_LIMITS)
    return np.maximum(shift, min(shift[0], 0))[strata]
