"""Detectors put to the test on labelled photos, and which of two is the better."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.teaching.learning import shows
from retrieval.concepts.teaching.quality import Confusion

# Representative photos with the concept that are needed before they alone compare two detectors.
_FEWEST_TO_COMPARE = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """Labelled photos by ascending id, with a detector's decisions on them."""

    photos: NDArray[np.int64]
    labels: NDArray[np.int8]
    decisions: NDArray[np.bool_]
    representative: NDArray[np.bool_]

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Trial":
        return Trial(
            self.photos[rows], self.labels[rows], self.decisions[rows], self.representative[rows]
        )

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(self.labels, self.decisions)

    @property
    def fair(self) -> "Trial":
        """The representative photos alone, once there are any."""
        return self[self.representative] if self.representative.any() else self


@dataclass(frozen=True)
class Comparison:
    """Two detectors' IoU on the same photos."""

    old: float
    new: float

    @classmethod
    def of(cls, before: Trial, after: Trial) -> "Comparison | None":
        """None if no photo tests both."""
        before, after = (
            before[np.isin(before.photos, after.photos)],
            after[np.isin(after.photos, before.photos)],
        )
        if not len(after.photos):
            return None
        if shows(after.fair.labels).sum() >= _FEWEST_TO_COMPARE:
            before, after = before.fair, after.fair
        return cls(before.confusion.iou, after.confusion.iou)


def new_one_wins(comparison: Comparison | None) -> bool:
    """The detector in use stays only if it is shown to be better."""
    return comparison is None or comparison.new >= comparison.old
