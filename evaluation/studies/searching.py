"""Similarity search as a study needs it: on a fixed set of photos, by a fixed measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from evaluation.models import Condition, Query
from retrieval.library.catalogue import open_catalogue
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters, scope
from retrieval.similarity.index import Mask, selects
from retrieval.similarity.measures import Measure
from retrieval.similarity.neighbours import neighbours
from retrieval.similarity.tables import open_index


def shuffled_photos(measures: Sequence[Measure], filters: Filters, seed: int) -> list[int]:
    """Those that every measure can search, in an order that depends on content and seed alone."""
    index, mask = open_index(), scope(filters).mask
    for measure in measures:
        mask = index.searchable(measure, mask)
    ids = np.flatnonzero(mask)
    if len(ids) < 2:
        raise LibraryError(
            "A study needs at least two indexed photos that its measures can search."
        )
    by_content = ids[open_catalogue()["fingerprint"][ids].argsort(kind="stable")]
    return np.random.default_rng(seed).permutation(by_content).tolist()


def still_listed(photos: Sequence[int]) -> list[int]:
    ids = np.array(photos, np.intp)
    listed = selects(scope().mask, ids) | selects(scope(Filters(demo=True)).mask, ids)
    return ids[listed].tolist()


@dataclass(frozen=True, eq=False)
class Searcher:
    measure: Measure
    by_category: bool
    subset: Mask

    @classmethod
    def of(cls, condition: Condition, photos: Sequence[int]) -> Self:
        subset = np.zeros(max(photos, default=0) + 1, bool)
        subset[photos[: condition.size]] = True
        return cls(Measure.from_json(condition.measure), condition.by_category, subset)

    def count(self, photos: Sequence[int]) -> int:
        """How many of them are in the subset."""
        return int(self.subset[list(photos)].sum())

    def ranking(self, query: Query, depth: int) -> list[int]:
        """Without the query's own photo."""
        measure = self.measure.for_category(query.category) if self.by_category else self.measure
        return neighbours(query.photo_id, measure, depth, self.subset).ids.tolist()
