"""The distribution of a photo's true count, given its evidence code.

A real detector errs by regions. So the concept may be absent altogether; otherwise its share of
the place is either close to what was detected or far from it. Each of the two is a logistic
distribution on the arcsine scale, where errors are about as large at every coverage. And a level
horizon fills whole rows, so counts such as 20 and 40, the very ends of usual queries, are far more
common than their neighbours. The seven numbers that shape all this ("heads") are linear in a few
features of the evidence.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.grid import PATCHES, SIDE, Place
from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.fitting import logistic_weights, most_probable_weights, sigmoid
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
# The rows of the weights: the odds of being absent and of being far off, the centre and the log
# scale of either distribution, and the pull of whole rows.
_ABSENT, _FAR, _NEAR_CENTRE, _NEAR_SCALE, _FAR_CENTRE, _FAR_SCALE, _SNAP = range(7)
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
        offsets[_ABSENT] -= shift
        offsets[_FAR] += surplus
        return offsets

    def chance(self, codes: Codes, offsets: Floats, place: Place, truth: Truth) -> Floats:
        """For each code, the probability that the true count lies in the given range."""
        heads = self.weights @ _features(codes, place.size)
        return _chance(heads + offsets, _Range.of(truth, place))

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
        features = np.hstack([_features(codes[place], place.size) for place in Place])
        offsets = np.hstack([start.offsets(codes[place], importance, place) for place in Place])
        ranges = [_Range.of(truths[place], place) for place in Place]
        observed = _Range(*(np.concatenate(column) for column in zip(*ranges, strict=True)))
        shares = [1 if place is Place.WHOLE else _PLACE_IMPORTANCE for place in Place]
        weights = most_probable_weights(
            features,
            # The floor keeps one wrong label from bending the whole model.
            lambda heads: np.log(_chance(heads + offsets, observed) + 1e-5),
            np.outer(shares, importance).ravel(),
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
        weights[_NEAR_CENTRE] = (weights[_NEAR_CENTRE] + _AS_DETECTED) / 2
        weights[_NEAR_SCALE] += [-0.2, 0, 0, 0, 0, 0.6, 0.6, 0]
        weights[[_FAR, _FAR_SCALE], 0] += [0.5, 0.4]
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
    centre = _angle(expected / size)
    return np.array(
        [
            np.ones(len(codes)),
            centre,
            np.log(expected + 0.01) / 3,
            np.log(seen.maybe_missed + 0.02) / 3,
            4 * seen.maybe_false / (seen.detected + 0.5),
            6 * (_angle((expected + seen.maybe_missed) / size) - centre),
            6 * (centre - _angle((expected - seen.maybe_false) / size)),
            np.full(len(codes), size < PATCHES),
        ]
    )


def _angle(share: Floats) -> Floats:
    return np.arcsin(np.sqrt(np.clip(share, 0, 1)))


class _Range(NamedTuple):
    """Ranges of counts, each with the size of its place and the length of a row there."""

    low: NDArray[np.intp]
    up: NDArray[np.intp]
    size: NDArray[np.intp]
    row: NDArray[np.intp]

    @classmethod
    def of(cls, truth: Truth, place: Place) -> "_Range":
        row = place.mask.reshape(SIDE, SIDE).sum(axis=1).max()
        return cls(*np.broadcast_arrays(truth.low, truth.up, place.size, row))

    def edge_above(self, count: NDArray[np.intp], snap: Floats) -> Floats:
        """Where `count` gives way to the next, on the arcsine scale.

        A whole number of rows takes up about exp(snap) times the room of another count.
        """
        whole = self.row / (1 + (self.row - 1) * np.exp(-np.clip(snap, -3, 3)))
        rest = count % self.row
        edge = count - rest + whole / 2 + rest * (self.row - whole) / (self.row - 1)
        return np.where(count < self.size, _angle(edge / self.size), np.inf)


def _chance(heads: Floats, counts: _Range) -> Floats:
    absent, far = sigmoid(heads[_ABSENT]), sigmoid(heads[_FAR])
    ends = np.array([0 * counts.low, np.maximum(counts.low - 1, 0), counts.up])
    edges = counts.edge_above(ends, heads[_SNAP])
    present = (1 - far) * _mass(heads[_NEAR_CENTRE], heads[_NEAR_SCALE], edges)
    present += far * _mass(heads[_FAR_CENTRE], heads[_FAR_SCALE], edges)
    return absent * (counts.low == 0) + (1 - absent) * present


def _mass(centre: Floats, log_scale: Floats, edges: Floats) -> Floats:
    """Of a logistic distribution cut off below the first edge, the share between the other two."""
    beyond = (edges - centre) * np.exp(-np.clip(log_scale, -6, 2))
    first, low, up = 1 / (1 + np.exp(np.minimum(beyond, [[300], [300], [600]])))
    return np.maximum(low - up, 0) / first
