"""Selected photos in order of probability, ranked only as far as they are read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.tally import Keys, Mask


class Match(NamedTuple):
    """One result. `coverages` follows the conditions, in per cent of each one's place."""

    photo_id: int
    probability: float
    coverages: list[int]
    labelled: bool


@dataclass(frozen=True)
class Ranking:
    """`keys` has one key per row; `photos` (selected ones only) and `probability` are per key.

    Of equally likely keys, those with the greater `depth` come first. `describe` gives some
    rows' coverages (rows, conditions), and whether labels decided them.
    """

    keys: Keys
    photos: Keys
    probability: Floats
    describe: Callable[[Keys], tuple[Keys, Mask]]
    depth: Keys | None = None

    def __len__(self) -> int:
        return int(self.photos.sum())

    def mask(self) -> Mask:
        return (self.photos > 0).take(self.keys)

    def page(self, offset: int, limit: int) -> list[Match]:
        return list(map(Match, *(column.tolist() for column in self.columns(offset, limit))))

    def columns(self, offset: int, limit: int) -> tuple[Keys, Floats, Keys, Mask]:
        """A page as one array for each field of `Match`, which is quicker for a long one."""
        rows = self._rows(offset, min(offset + limit, len(self)))
        return rows, self.probability[self.keys[rows]], *self.describe(rows)

    def _rows(self, start: int, stop: int) -> Keys:
        if start >= stop:
            return np.empty(0, np.intp)
        selected = np.flatnonzero(self.photos)
        if self.depth is not None:
            selected = selected[np.argsort(-self.depth[selected], kind="stable")]
        order = selected[np.argsort(-self.probability[selected], kind="stable")]
        ends = np.cumsum(self.photos[order])
        first, last = np.searchsorted(ends, [start, stop - 1], side="right")
        rank = np.zeros(len(self.photos), np.min_scalar_type(len(order)))  # Sorted by radix.
        rank[order[first : last + 1]] = np.arange(1, last - first + 2)
        rows = np.flatnonzero((rank > 0).take(self.keys))
        ranked = rows[np.argsort(rank[self.keys[rows]], kind="stable")]
        before = ends[first] - self.photos[order[first]]
        return ranked[start - before : stop - before]
