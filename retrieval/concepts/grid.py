"""The 10×10 grid of patches, the places on it, and intervals of coverage."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

SIDE = 10
PATCHES = SIDE * SIDE

# A photo's labels for one concept are 100 of these, row by row from the top left.
POSITIVE, NEGATIVE, UNKNOWN = 1, 0, -1


class Place(StrEnum):
    """A part of the picture that a condition speaks of."""

    WHOLE = "whole"
    TOP = "top"
    BOTTOM = "bottom"
    LEFT = "left"
    RIGHT = "right"
    CENTRE = "centre"

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """Which of the 100 patches lie in this place."""
        mask = np.zeros((SIDE, SIDE), bool)
        mask[_EXTENTS[self]] = True
        mask.flags.writeable = False
        return mask.ravel()

    @cached_property
    def size(self) -> int:
        """The paper's N: how many patches this place has."""
        return int(self.mask.sum())

    @cached_property
    def width(self) -> int:
        """How many patches one of its rows has."""
        return int(self.mask.reshape(SIDE, SIDE).sum(axis=1).max())


_EXTENTS = {
    Place.WHOLE: np.s_[:, :],
    Place.TOP: np.s_[:5, :],
    Place.BOTTOM: np.s_[5:, :],
    Place.LEFT: np.s_[:, :5],
    Place.RIGHT: np.s_[:, 5:],
    Place.CENTRE: np.s_[2:8, 2:8],
}


@dataclass(frozen=True)
class Interval:
    """Whole numbers from `low` to `up`, both included."""

    low: int
    up: int

    def holds(self, counts: NDArray[np.integer]) -> NDArray[np.bool_]:
        return (counts >= self.low) & (counts <= self.up)
