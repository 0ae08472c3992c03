"""Exact nearest-neighbour and range search that reads little.

1. One pass over the coarse columns scores every row.
2. The exact distances of the most promising rows give a limit that the answer lies within.
3. Rows whose coarse score allows that limit get the fine bound.
4. Those that remain get their exact distance, lowest bound first, until no other can get in.

Bounds only ever rule rows out. Every distance returned comes from `distances` and `Measure`.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.index import Index, Mask, Rows, Signatures
from retrieval.similarity.measures import DESCRIPTORS, Measure

_SEEDS_PER_RESULT = 16
_SPARSE = 1 / 32  # Below this share of eligible rows, the pass over all costs more than it saves.
_LARGEST_BATCH = 8192


@dataclass(frozen=True, eq=False)
class Ranking:
    """Photos by rising distance and then id, with the raw distances (n, 6) that made it."""

    ids: Rows
    distances: NDArray[np.float64]
    raw: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.ids)


def nearest(
    index: Index,
    example: Signatures,
    measure: Measure,
    eligible: Mask,
    k: int | None = None,
    radius: float = math.inf,
    threads: int = 1,
) -> Ranking:
    """The `k` nearest rows within `radius`, or all of them. See `Index.searchable`."""
    from retrieval.similarity.bounds import Bounds  # Numba is slow to import.

    if not example.supports(measure):
        raise ValueError("The example lacks a descriptor that the measure uses.")
    example = example.needed_by(measure)
    count = int(np.count_nonzero(eligible))
    k = count if k is None else min(k, count)
    if k <= 0:
        return _joined([], 0)
    bounds = Bounds(index, example, measure, threads)

    def best_of(rows: Rows, limit: float, *, hurried: bool = False) -> Ranking:
        lower = bounds.fine(rows)
        order = np.flatnonzero(lower <= limit)
        order = order[lower[order].argsort()][: 2 * k if hurried else None]
        return _verified(index, example, measure, rows[order], lower[order], k, limit)

    seeds = k * _SEEDS_PER_RESULT
    if count <= max(seeds, _SPARSE * len(eligible)):
        return best_of(np.flatnonzero(eligible), radius)
    scores = bounds.coarse(eligible)
    first = best_of(_lowest(scores, seeds), radius, hurried=True)
    limit = first.distances[-1] if len(first) == k else radius
    return best_of(np.flatnonzero(scores <= bounds.coarse_limit(limit)), limit)


def _lowest(scores: NDArray[np.float32], count: int) -> Rows:
    """Roughly the `count` rows of lowest finite score, far sooner than by partitioning them all."""
    stride = max(1, count // 12) | 1
    sample = scores[::stride]
    place = min(count // stride, len(sample) - 1)
    ceiling = min(np.partition(sample, place)[place], np.finfo(np.float32).max)
    return np.flatnonzero(scores <= ceiling)


def _verified(
    index: Index,
    example: Signatures,
    measure: Measure,
    rows: Rows,
    lower: NDArray[np.float64],
    k: int,
    limit: float,
) -> Ranking:
    """The true best of rows that come in the order of their lower bounds."""
    found: list[Ranking] = []
    start, size = 0, min(3 * k, _LARGEST_BATCH)
    while start < (stop := min(start + size, int(lower.searchsorted(limit, side="right")))):
        batch = rows[start:stop]
        raw = index.distances(example, batch)
        distances = measure.combine(raw)
        within = distances <= limit
        found.append(Ranking(batch[within], distances[within], raw[within]))
        if sum(map(len, found)) >= k:
            found = [_joined(found, k)]
            limit = found[0].distances[-1]
        start, size = stop, min(2 * size, _LARGEST_BATCH)
    return _joined(found, k)


def _joined(parts: list[Ranking], k: int) -> Ranking:
    if not parts:
        return Ranking(np.zeros(0, np.intp), np.zeros(0), np.zeros((0, len(DESCRIPTORS))))
    ids = np.concatenate([part.ids for part in parts])
    distances = np.concatenate([part.distances for part in parts])
    order = np.lexsort((ids, distances))[:k]
    return Ranking(ids[order], distances[order], np.vstack([part.raw for part in parts])[order])
