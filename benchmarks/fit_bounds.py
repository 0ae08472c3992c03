"""Fit the two shipped tables that make bounds tight: `python -m benchmarks.fit_bounds`.

They decide how fast a search is. Libraries rebuild their columns when either changes.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from benchmarks.described_photos import described
from benchmarks.plausible_photos import SOURCES
from retrieval.similarity import sketches, vectors
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.records import Records

_PAIRS = 4000
_NEAREST_OF = 20
_CLIPPED_PERCENT = 0.5


def fit_rotation(pooled: NDArray[np.float64]) -> NDArray[np.float16]:
    """All the principal axes as columns, the widest first."""
    _, axes = np.linalg.eigh(np.cov(pooled, rowvar=False))
    return axes[:, ::-1].astype(np.float16)


def fit_grouping(records: Records) -> sketches.Grouping:
    values = sketches.coordinates(records) * sketches.COSTS
    cophir = BUILT_IN["cophir"]
    weighted = values * (cophir.factors / cophir.divisors)[sketches.OWNERS]
    differences = _near_differences(weighted.astype(np.float32))
    ends = [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT]
    columns = []
    for descriptor, octets in Counter(sketches.OCTET_OWNERS).items():
        own = np.flatnonzero((sketches.COSTS > 0) & (descriptor == sketches.OWNERS))
        groups = np.zeros((sketches.FINE_WIDTH, 8 * octets), np.int8)
        groups[own] = _merged(differences[:, own].T.copy(), 8 * octets).T
        spans = np.ptp(np.percentile(values @ groups, ends, axis=0), axis=0)
        columns.append(groups[:, spans.argsort()])  # Sums of like size share a step.
    signs = np.hstack(columns)
    low, high = np.percentile(values @ signs, ends, axis=0)
    steps = (high - low).reshape(-1, 8).max(axis=1).clip(min=1e-3) / 255
    return sketches.Grouping(signs, (low + high - 255 * steps.repeat(8)) / 2, steps)


def _merged(sums: NDArray[np.float32], wanted: int) -> NDArray[np.int8]:
    """Start from one sum per coordinate, and keep merging the two that cancel each other least."""
    signs, alive = np.eye(len(sums), dtype=np.int8), np.ones(len(sums), bool)

    def losses(group: int) -> NDArray[np.float64]:
        """(2, groups): what adding and subtracting each other group would take off the bound."""
        apart = np.abs(sums).mean(axis=1) + np.abs(sums[group]).mean()
        together = [np.abs(sums[group] + sign * sums).mean(axis=1) for sign in (1, -1)]
        return np.where(alive & (np.arange(len(sums)) != group), apart - together, np.inf)

    table = np.stack([losses(group) for group in range(len(sums))], axis=1)
    while alive.sum() > wanted:
        subtract, kept, merged = map(int, np.unravel_index(table.argmin(), table.shape))
        for each in (sums, signs):
            each[kept] += -each[merged] if subtract else each[merged]
        alive[merged] = False
        table[:, merged] = table[:, :, merged] = np.inf
        table[:, kept] = table[:, :, kept] = losses(kept)
    return signs[alive]


def _near_differences(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of fairly near pairs, since distant ones are ruled out by any grouping."""
    random = np.random.default_rng(0)
    chosen = []
    for first in random.integers(len(rows), size=_PAIRS):
        differences = rows[random.integers(len(rows), size=_NEAREST_OF)] - rows[first]
        chosen.append(differences[np.abs(differences).sum(axis=1).argmin()])
    return np.array(chosen)


if __name__ == "__main__":
    photos = described(SOURCES)
    np.savez_compressed(sketches.GROUPING_FILE, **vars(fit_grouping(photos.records)))
    np.save(
        vectors.ROTATION_FILE, fit_rotation(vectors.pooled(photos.class_token, photos.mean_token))
    )
