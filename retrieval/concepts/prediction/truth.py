"""What labels say of a photo's true count. Unknown patches leave a range."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import NEGATIVE, POSITIVE, UNKNOWN, Interval, Place

# Up to this share of unknown patches, mostly slivers between regions, the positives are the count.
NEARLY_NONE = 0.1


@dataclass(frozen=True)
class Truth:
    """Each photo's true count is from `low` to `up`."""

    low: NDArray[np.intp]
    up: NDArray[np.intp]

    @classmethod
    def of_patches(cls, labels: NDArray[np.int8], place: Place) -> "Truth":
        inside = labels[:, place.mask]
        positive, unknown = (inside == POSITIVE).sum(axis=1), (inside == UNKNOWN).sum(axis=1)
        return cls(positive, positive + unknown * (unknown > NEARLY_NONE * place.size))

    @classmethod
    def of_presence(cls, present: NDArray[np.int8]) -> "Truth":
        return cls((present == POSITIVE).astype(np.intp), (present != NEGATIVE).astype(np.intp))

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Truth":
        return Truth(self.low[rows], self.up[rows])

    @property
    def settled(self) -> NDArray[np.bool_]:
        return self.low == self.up

    def within(self, interval: Interval) -> NDArray[np.bool_]:
        return (self.low >= interval.low) & (self.up <= interval.up)

    def outside(self, interval: Interval) -> NDArray[np.bool_]:
        return (self.up < interval.low) | (self.low > interval.up)

    def narrowed(self, interval: Interval) -> "Truth":
        """The counts that the interval holds too; `low` exceeds `up` where there are none."""
        return Truth(np.maximum(self.low, interval.low), np.minimum(self.up, interval.up))
