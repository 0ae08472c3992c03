"""How unsure a detector is in a library as a whole, which needs no labels to tell.

Where it hesitates even over its clear sightings, the library shows the concept in forms that it
does not know, and it also errs more where it feels sure. One photo's doubt cannot show that.
"""

import numpy as np

from retrieval.concepts.evidence import Evidence
from retrieval.concepts.prediction.candidates import Floats

# The doubt per detected patch up to which predictions came true on sources left out of training.
_AT_EASE = 0.09
# Imagined sightings that are at ease, so that a handful of real ones move little.
_STEADYING = 5
_LEAST = 0.1


def unease(seen: Evidence, sightings: Floats) -> float:
    """The logarithm of how many times too doubtful the `sightings` of each group are, or 0."""
    doubt = (seen.maybe_missed + seen.maybe_false + _LEAST) / (seen.expected + _LEAST)
    return max(float(sightings @ np.log(doubt / _AT_EASE) / (sightings.sum() + _STEADYING)), 0)
