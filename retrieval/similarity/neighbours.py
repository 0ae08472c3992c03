"""Plain nearest neighbours of a library photo, for callers that work with ids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.similarity.index import Mask, Rows
from retrieval.similarity.measures import Measure
from retrieval.similarity.search import Ranking, nearest
from retrieval.similarity.tables import open_index
from retrieval.similarity.threads import CORES

_BATCH = 1024  # Each row takes 5 KB on the way.


def neighbours(photo_id: int, measure: Measure, k: int, mask: Mask | None = None) -> Ranking:
    """The k nearest other photos within a mask by id, by default the whole library."""
    index = open_index()
    example = index.signatures(np.array([photo_id]))
    if not example.supports(measure):
        raise LibraryError(f"Photo {photo_id} lacks a descriptor that this measure uses.")
    eligible = index.searchable(measure, scope().mask if mask is None else mask)
    eligible[photo_id : photo_id + 1] = False
    return nearest(index, example, measure, eligible, k, threads=CORES)


def raw_distances(photo_id: int, others: Sequence[int] | Rows) -> NDArray[np.float64]:
    """(n, 6), NaN where either photo lacks the descriptor. `Measure.combine` takes these."""
    index = open_index()
    example = index.signatures(np.array([photo_id]))
    batches = np.array_split(np.array(others, np.intp), 1 + len(others) // _BATCH)
    return np.vstack([index.distances(example, batch) for batch in batches])
