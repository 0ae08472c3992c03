"""The distribution of a photo's true count, given its evidence code.

The heads of a `Mixture` are linear in a few features of the evidence.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.grid import PATCHES, Place
from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.fitting import logistic_weights, most_probable_weights, sigmoid
from retrieval.concepts.prediction.mixture import (
    ABSENT,
    FAR,
    FAR_SCALE,
    NEAR_CENTRE,
    NEAR_SCALE,
    CountRanges,
    Mixture,
    angle,
)
from retrieval.concepts.prediction.prevalence import CLEAR, log_odds_shift, profile
from retrieval.concepts.prediction.truth import Truth
from retrieval.concepts.prediction.unease import unease

Codes = NDArray[np.integer]

# The weights of one fit to all built-in concepts, rounded: where any detector starts from.
TYPICAL_WEIGHTS = np.array(
    [
        [0.18, 0.68, -7.61, 1.93, -0.91, 3.36, 4.16, -0.92],
        [-0.55, 1.02, -4.8, 0.69, -1.01, 4.6, 4.03, -1.07],
        [0.03, 0.96, -0.01, 0.01, -0.03, -0.06, 0.11, 0.0],
        [-4.02, 0.65, -0.62, 0.0, 0.08, 1.65, 1.62, -0.02],
        [-0.01, 0.81, -0.1, 0.42, -0.02, 0.13, 0.13, 0.05],
        [-2.69, 1.36, -0.5, -0.22, -0.93, 1.37, -0.11, -0.01],
        [0.0, -0.37, 1.2, -0.95, -0.05, 0.01, -0.85, 0.17],
    ]
)
# To first order, the weights that put a centre on the detected count.
_AS_DETECTED = np.array([0, 1, 0, 0, 0, -1 / 6, 1 / 6, 0])
# What a unit of unease adds to each head, and how many labels halve that.
_PER_UNEASE = np.array([[-0.6], [0.6], [0], [0.12], [0], [0.3], [0]])
_HALVING_LABELS = 30
# How far each head's weights are expected to differ from one collection to another.
HEAD_SPREAD = np.array([[1.0], [0.8], [0.02], [0.35], [0.04], [0.15], [0.2]])
FEATURE_SPREAD = np.array([1, 1, 0.6, 1, 0.6, 1, 1, 0.3])
PRESENCE_SPREAD = np.array([0.6, 0.2])

# The five places overlap each other and the whole, so each counts as a fraction of a photo.
_PLACE_IMPORTANCE = 0.25

_STRATUM_SHARES = np.array([0.002, 0.006, 0.015, 0.04, 0.1])
_STRATUM_LOGITS = np.array([-4, -3, -2, -0.5, 1])


@dataclass(frozen=True)
class CoveragePosterior:
    """`profiles` (places, strata) describes the photos that the weights are for; see prevalence.

    `wariness`, from 0 to 1, is how far to go by the detector's unease, for want of labels.
    """

    weights: Floats
    profiles: Floats
    wariness: float = 0

    def offsets(self, codes: Codes, photos: Floats, place: Place) -> Floats:
        """(heads, n): what the library as a whole adds for each of its groups of `photos`."""
        seen, reference = evidence.expand(codes), self.profiles[list(Place).index(place)]
        strata = _strata(seen, place)
        shift = log_odds_shift(strata, photos, reference)
        # A surplus of faint detections hides no more misses of any kind.
        surplus = np.minimum(shift, 0)
        uneasy = self.wariness * unease(seen, photos * (strata == CLEAR))
        offsets = _PER_UNEASE * uneasy * np.exp(surplus)
        offsets[ABSENT] -= shift
        offsets[FAR] += surplus
        return offsets

    def chance(self, codes: Codes, offsets: Floats, place: Place, truth: Truth) -> Floats:
        """For each code, the probability that the true count lies in the given range."""
        heads = self.weights @ _features(codes, place.size)
        return Mixture(heads + offsets, CountRanges.of(truth, place)).chance

    def profiled(self, codes: Mapping[Place, Codes], importance: Floats) -> "CoveragePosterior":
        strata = (_strata(evidence.expand(codes[place]), place) for place in Place)
        return replace(self, profiles=np.array([profile(each, importance) for each in strata]))

    def updated(
        self,
        codes: Mapping[Place, Codes],
        truths: Mapping[Place, Truth],
        importance: Floats,
    ) -> "CoveragePosterior":
        """Refitted to labelled photos."""
        wariness = self.wariness * _HALVING_LABELS / (_HALVING_LABELS + importance.sum())
        start = replace(self, wariness=float(wariness))
        features, offsets, ranges, photos = [], [], [], []
        for place in Place:
            kinds, truth, alike = _distinct(codes[place], truths[place], importance)
            features.append(_features(kinds, place.size))
            offsets.append(start.offsets(kinds, alike, place))
            ranges.append(CountRanges.of(truth, place))
            photos.append(alike * (1 if place is Place.WHOLE else _PLACE_IMPORTANCE))
        weights = most_probable_weights(
            np.hstack(features),
            partial(_log_likelihood, np.hstack(offsets), CountRanges.joined(ranges)),
            np.hstack(photos),
            self.weights,
            HEAD_SPREAD * FEATURE_SPREAD,
        )
        return replace(start, weights=weights)

    def for_other_collections(self) -> "CoveragePosterior":
        """Less trusting of what was fitted, as training sources that were left out in turn asked.

        Half of a fitted bias is the labellers' habit. And on unfamiliar photos gross errors are
        commoner and larger, while small ones follow the detector's own doubt more closely.
        """
        weights = self.weights.copy()
        weights[NEAR_CENTRE] = (weights[NEAR_CENTRE] + _AS_DETECTED) / 2
        weights[NEAR_SCALE] += [-0.2, 0, 0, 0, 0, 0.6, 0.6, 0]
        weights[[FAR, FAR_SCALE], 0] += [0.5, 0.4]
        return replace(self, weights=weights, wariness=1)


@dataclass(frozen=True)
class PresencePosterior:
    """Platt scaling of the detector's own probability. The true count is 0 or 1."""

    weights: Floats
    profile: Floats

    def offsets(self, codes: Codes, photos: Floats, place: Place) -> Floats:
        return log_odds_shift(_presence_strata(codes), photos, self.profile)

    def chance(self, codes: Codes, offsets: Floats, place: Place, truth: Truth) -> Floats:
        present = sigmoid(self.weights @ _presence_features(codes) + offsets)
        return ((truth.low == 0) * (1 - present) + truth.up * present) * (truth.low <= truth.up)

    def profiled(self, codes: Codes, importance: Floats) -> "PresencePosterior":
        return replace(self, profile=profile(_presence_strata(codes), importance))

    def updated(self, codes: Codes, truth: Truth, importance: Floats) -> "PresencePosterior":
        known = truth.settled
        offsets = self.offsets(codes, importance, Place.WHOLE)
        weights, _ = logistic_weights(
            _presence_features(codes[known]),
            offsets[known],
            importance[known],
            truth.low[known].astype(float),
            self.weights,
            PRESENCE_SPREAD,
        )
        return replace(self, weights=weights)


def _distinct(codes: Codes, truth: Truth, importance: Floats) -> tuple[Codes, Truth, Floats]:
    """Photos with the same evidence and the same truth, as one that counts for them all."""
    keys = (codes.astype(np.intp) * (PATCHES + 1) + truth.low) * (PATCHES + 1) + truth.up
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return codes[first], truth[first], np.bincount(kind, importance).astype(np.float64)


def _log_likelihood(offsets: Floats, ranges: CountRanges, heads: Floats) -> tuple[Floats, Floats]:
    mixture = Mixture(heads + offsets, ranges)
    chance = mixture.chance + 1e-5  # The floor keeps one wrong label from bending the whole model.
    return np.log(chance), mixture.slopes() / chance


def _strata(seen: evidence.Evidence, place: Place) -> NDArray[np.intp]:
    return np.searchsorted(_STRATUM_SHARES, seen.expected / place.size)


def _presence_strata(codes: Codes) -> NDArray[np.intp]:
    return np.searchsorted(_STRATUM_LOGITS, evidence.presence_logit(codes))


def _presence_features(codes: Codes) -> Floats:
    return np.array([np.ones(len(codes)), evidence.presence_logit(codes)])


def _features(codes: Codes, size: int) -> Floats:
    """(8, n), each of about unit range."""
    seen = evidence.expand(codes)
    expected = seen.expected
    centre = angle(expected / size)
    return np.array(
        [
            np.ones(len(codes)),
            centre,
            np.log(expected + 0.01) / 3,
            np.log(seen.maybe_missed + 0.02) / 3,
            4 * seen.maybe_false / (seen.detected + 0.5),
            6 * (angle((expected + seen.maybe_missed) / size) - centre),
            6 * (centre - angle((expected - seen.maybe_false) / size)),
            np.full(len(codes), size < PATCHES),
        ]
    )
