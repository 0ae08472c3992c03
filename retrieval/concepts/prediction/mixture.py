"""The distribution of a photo's true count, given the seven numbers ("heads") that shape it.

A real detector errs by regions. So the concept may be absent altogether; otherwise its share of
the place is either close to what was detected or far from it. Each of the two is a logistic
distribution on the arcsine scale, where errors are about as large at every coverage. And a level
horizon fills whole rows, so counts such as 20 and 40, the very ends of usual queries, are far more
common than their neighbours.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import Place
from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.fitting import sigmoid
from retrieval.concepts.prediction.truth import Truth

# The odds of being absent and of being far off, the centre and the log scale of either
# distribution, and the pull of whole rows.
ABSENT, FAR, NEAR_CENTRE, NEAR_SCALE, FAR_CENTRE, FAR_SCALE, SNAP = range(7)
_FARTHEST = np.array([[300], [300], [600]])  # For the three edges, so that nothing overflows.


def angle(share: Floats) -> Floats:
    return np.arcsin(np.sqrt(np.clip(share, 0, 1)))


class CountRanges(NamedTuple):
    """Ranges of counts, by three edges each: above 0, below the range, and above it.

    An edge is where one count gives way to the next. As a share of the place it lies at
    `fixed + moving * whole`, `whole` being the share of a row's room that its last count takes.
    """

    fixed: Floats
    moving: Floats
    inside: NDArray[np.bool_]  # There is no edge above the greatest count.
    row: NDArray[np.intp]
    has_zero: NDArray[np.bool_]

    @classmethod
    def of(cls, truth: Truth, place: Place) -> "CountRanges":
        low, row = truth.low, place.width
        counts = np.array([0 * low, np.maximum(low - 1, 0), truth.up])
        inside = counts < place.size
        rest = counts % row / (row - 1)
        fixed, moving = (counts + rest) * inside / place.size, (0.5 - rest) * (row / place.size)
        return cls(fixed, moving, inside, np.full(len(low), row), low == 0)

    @classmethod
    def joined(cls, parts: "list[CountRanges]") -> "CountRanges":
        return cls(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


class Mixture:
    """`chance` is that of each range, given its column of `heads`."""

    def __init__(self, heads: Floats, ranges: CountRanges) -> None:
        snap = np.clip(heads[SNAP], -3, 3)
        self._ranges, self._snaps = ranges, snap == heads[SNAP]
        # A whole number of rows takes up about exp(snap) times the room of another count.
        self._whole = 1 / (1 + (ranges.row - 1) * np.exp(-snap))
        self._shares = ranges.fixed + ranges.moving * self._whole
        edges = np.where(ranges.inside, angle(self._shares), np.inf)
        self._near = _Logistic(heads[NEAR_CENTRE], heads[NEAR_SCALE], edges)
        self._far = _Logistic(heads[FAR_CENTRE], heads[FAR_SCALE], edges)
        self._absent, self._far_off = sigmoid(heads[[ABSENT, FAR]])
        self._if_present = self._near.mass + self._far_off * (self._far.mass - self._near.mass)
        self.chance = self._absent * ranges.has_zero + (1 - self._absent) * self._if_present

    def slopes(self) -> Floats:
        """(heads, n): the derivatives of `chance`."""
        absent, far, whole, shares = self._absent, self._far_off, self._whole, self._shares
        edge_by_snap = self._ranges.moving * (whole * (1 - whole) * self._snaps)
        edge_by_snap /= 2 * np.sqrt(shares * (1 - shares))
        near, distant = self._near.slopes(edge_by_snap), self._far.slopes(edge_by_snap)
        near, distant = (1 - far) * near, far * distant
        by_absent = absent * (self._ranges.has_zero - self._if_present)
        by_far = far * (1 - far) * (self._far.mass - self._near.mass)
        slopes = [by_absent, by_far, *near[:2], *distant[:2], near[2] + distant[2]]
        return (1 - absent) * np.array(slopes)


class _Logistic:
    """Cut off below the first of three edges. `mass` is its share between the other two."""

    def __init__(self, centre: Floats, log_scale: Floats, edges: Floats) -> None:
        bounded = np.clip(log_scale, -6, 2)
        self._steepness, self._scales = np.exp(-bounded), bounded == log_scale
        self._distances = np.minimum((edges - centre) * self._steepness, _FARTHEST)
        self._beyond = first, low, up = 1 / (1 + np.exp(self._distances))
        self.mass = np.maximum(low - up, 0) / first

    def slopes(self, edge_by_snap: Floats) -> Floats:
        """Of `mass`: along the centre, the log scale and the pull of whole rows."""
        first, low, up = self._beyond
        by_distance = np.array([self.mass, -low / first, up / first]) * (1 - self._beyond)
        by_distance *= self._distances < _FARTHEST
        return np.array(
            [
                -self._steepness * by_distance.sum(axis=0),
                -(by_distance * self._distances).sum(axis=0) * self._scales,
                self._steepness * (by_distance * edge_by_snap).sum(axis=0),
            ]
        )
