"""How good a detector's decisions are on labelled photos, and how sure that is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import NEGATIVE, POSITIVE

_RESAMPLES = 400
_FEWEST_FOR_A_RANGE = 3


@dataclass(frozen=True)
class Estimate:
    """A measured value and its 90 % range, if enough photos bear on it to give one."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Quality:
    """A figure is None where no patch tests it. `count_error` is in patches per photo."""

    p: Estimate | None
    q: Estimate | None
    iou: Estimate | None
    count_error: Estimate | None


@dataclass(frozen=True, eq=False)
class Confusion:
    """Per photo, how many known patches were found, missed, falsely found and rightly left."""

    found: NDArray[np.int64]
    missed: NDArray[np.int64]
    false: NDArray[np.int64]
    left: NDArray[np.int64]

    @classmethod
    def of(cls, labels: NDArray[np.int8], decisions: NDArray[np.bool_]) -> "Confusion":
        positive, negative = labels == POSITIVE, labels == NEGATIVE
        return cls(
            found=(positive & decisions).sum(axis=1),
            missed=(positive & ~decisions).sum(axis=1),
            false=(negative & decisions).sum(axis=1),
            left=(negative & ~decisions).sum(axis=1),
        )

    @property
    def wrong(self) -> NDArray[np.int64]:
        return self.missed + self.false

    @property
    def iou(self) -> float:
        """Intersection over union of all the patches together; 1 if both are empty."""
        union = (self.found + self.wrong).sum()
        return float(self.found.sum() / union) if union else 1.0

    def quality(self) -> Quality:
        known = self.found + self.wrong + self.left > 0
        return Quality(
            p=_ratio(self.found, self.found + self.missed),
            q=_ratio(self.left, self.left + self.false),
            iou=_ratio(self.found, self.found + self.wrong),
            count_error=_ratio(abs(self.false - self.missed), known.astype(np.int64)),
        )


def _ratio(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> Estimate | None:
    """A Bayesian bootstrap over photos, because the patches of one photo err together."""
    parts, wholes = parts[wholes > 0], wholes[wholes > 0]
    if not len(wholes):
        return None
    value = float(parts.sum() / wholes.sum())
    if len(wholes) < _FEWEST_FOR_A_RANGE:
        return Estimate(value, None, None)
    # Photos with the same counts share one draw, which bounds the work for any number of labels.
    pairs, photos = np.unique(np.c_[parts, wholes], axis=0, return_counts=True)
    sums = np.random.default_rng(0).gamma(photos, size=(_RESAMPLES, len(photos))) @ pairs
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.05, 0.95])
    return Estimate(value, float(low), float(high))
