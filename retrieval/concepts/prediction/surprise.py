"""How wrong one query's probabilities may be in this library, and the ranges that follow.

Sampling noise is only half of the story: a library is never quite like the photos that a model
was calibrated on. So the odds of every photo may be off together, in two ways: all too high or
low (a shift), or all too sure or unsure (a tilt). And its owner may draw the line of a concept
elsewhere, which turns even the surest photos. Labelled photos of the library narrow all three.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.conditions import Condition
from retrieval.concepts.prediction.candidates import Floats, Performance, share
from retrieval.concepts.prediction.fitting import logistic_weights, logit, sigmoid

# Standard deviations before any label of the library is seen, chosen on training collections that
# were left out in turn: of shift and tilt, in log odds, and of the share of disputed photos.
SPREAD = np.array([0.55, 0.6, 0.03])
# Counts that are all too high move photos into an interval at one end and out at the other, but
# into an open-ended one only. And collections differ most on whether a sliver counts.
OPEN_ENDED_SPREAD = np.array([0.75, 0.3, 0.05])
FROM_A_SLIVER_SPREAD = np.array([1, 0.8, 0.03])
ALL_OR_NOTHING_SPREAD = np.array([1.5, 0.5, 0.05])
FRESHLY_TAUGHT_SPREAD = np.array([1, 0.7, 0.07])
# The calibration has been fitted to the labels too; this many take half of that variance away.
_HALVING_LABELS = 100
_LEAST_LEFT = 0.18
# Where a smaller share of the labelled photos is likely to be relevant, they count for fewer.
_USUAL_SHARE = 0.05
# What no label removes: the model's form, and one folder's difference from the next.
LASTING_SPREAD = np.array([0.1, 0.1])

_DRAWS = 400
_LOGIT_LIMIT = 6


@dataclass(frozen=True)
class Ranges:
    """90 % ranges for the precision and the recall that this very search has."""

    precision: tuple[float, float]
    recall: tuple[float, float]

    def holding(self, expected: Performance) -> "Ranges":
        """Stretched to the prediction, which with a handful of photos can lie outside."""
        precision, recall = (*self.precision, expected.precision), (*self.recall, expected.recall)
        return Ranges((min(precision), max(precision)), (min(recall), max(recall)))


@dataclass(frozen=True)
class Surprise:
    """A Gaussian belief about shift and tilt, and the deviation of the share that is disputed."""

    mean: Floats
    covariance: Floats
    disputed: float

    @classmethod
    def expected(cls, conditions: Sequence[Condition], scale: float = 1) -> "Surprise":
        return cls._spread_around(np.zeros(2), scale * _spread(conditions))

    @classmethod
    def freshly_taught(cls, conditions: Sequence[Condition]) -> "Surprise":
        """Half of the photos picked to teach a concept show it, and few of the library's do."""
        spread = np.maximum(FRESHLY_TAUGHT_SPREAD, _spread(conditions))
        return cls._spread_around(np.array([-0.5, -0.2]), spread)

    @classmethod
    def _spread_around(cls, mean: Floats, spread: Floats) -> "Surprise":
        return cls(mean, np.diag(spread[:2] ** 2), float(spread[2]))

    def after(self, probability: Floats, photos: Floats, relevant: Floats) -> "Surprise":
        """Having seen how many were relevant in some groups of representative photos."""
        telling = float(min(photos.sum(), np.sum(photos * probability) / _USUAL_SHARE))
        left = np.sqrt(max(_HALVING_LABELS / (_HALVING_LABELS + telling), _LEAST_LEFT))
        prior, spread = left**2 * self.mean, left * np.sqrt(np.diag(self.covariance))
        mean, covariance = logistic_weights(
            _features(probability), logit(probability), photos, relevant / photos, prior, spread
        )
        return Surprise(mean, covariance + np.diag(LASTING_SPREAD**2), left * self.disputed)

    def corrected(self, probability: Floats) -> Floats:
        return _shifted(probability, self.mean) if self.mean.any() else probability

    def ranges(self, probability: Floats, photos: Floats, selected: NDArray[np.bool_]) -> Ranges:
        """For groups of `photos` with corrected probabilities, of which some are selected."""
        random = np.random.default_rng(0)
        errors = random.standard_normal((_DRAWS, 2)) @ np.linalg.cholesky(self.covariance).T

        def relevant_among(groups: NDArray[np.bool_]) -> Floats:
            chances, sizes = _binned(probability[groups], photos[groups])
            return random.binomial(sizes, _shifted(chances, errors)).sum(axis=1).astype(float)

        hits, missed = relevant_among(selected), relevant_among(~selected)
        figures = np.array([share(hits, photos[selected].sum()), share(hits, hits + missed)])
        disputes = random.standard_normal(figures.shape) * self.disputed
        return Ranges(*map(_central, figures + disputes * _disputable(probability, photos)))


def _spread(conditions: Sequence[Condition]) -> Floats:
    if all(each.all_or_nothing for each in conditions):
        return ALL_OR_NOTHING_SPREAD
    if any(each.user_query.low == 1 and not each.all_or_nothing for each in conditions):
        return FROM_A_SLIVER_SPREAD
    return OPEN_ENDED_SPREAD if all(each.open_ended for each in conditions) else SPREAD


def _disputable(probability: Floats, photos: Floats) -> float:
    """The unlabelled photos on the rarer side of the query, per relevant photo.

    For "no X" those are the photos with X: a library without any has nothing to dispute.
    """
    unlabelled = photos * (probability % 1 > 0)
    rarer = min(unlabelled @ probability, unlabelled @ (1 - probability))
    return float(share(rarer, photos @ probability))


def _features(probability: Floats) -> Floats:
    return np.array([np.ones(len(probability)), 2 * probability - 1])


def _shifted(probability: Floats, errors: Floats) -> Floats:
    """Certainty comes from labels, and stays."""
    shifted = sigmoid(logit(probability) + errors @ _features(probability))
    return np.where((probability == 0) | (probability == 1), probability, shifted)


def _binned(probability: Floats, photos: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Groups merged by whole log odds, the certain ones apart: their mean chances and sizes."""
    steps = np.rint(np.clip(logit(probability), -_LOGIT_LIMIT, _LOGIT_LIMIT)).astype(np.intp)
    bins = steps + _LOGIT_LIMIT + (probability > 0) + (probability == 1)
    sizes, relevant = np.bincount(bins, photos), np.bincount(bins, photos * probability)
    filled = sizes > 0
    return np.minimum(relevant[filled] / sizes[filled], 1.0), sizes[filled].astype(np.intp)


def _central(draws: Floats) -> tuple[float, float]:
    ordered = np.sort(draws).clip(0, 1)
    return float(ordered[_DRAWS // 20]), float(ordered[-1 - _DRAWS // 20])
