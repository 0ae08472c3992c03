"""Similarity search: the function that the page, the command and the API call."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from retrieval.concepts.search import matching
from retrieval.library.columns import resized
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters, scope, unread_files
from retrieval.library.locations import locations
from retrieval.similarity.categories import SUGGESTED
from retrieval.similarity.examples import Example
from retrieval.similarity.feedback import refined
from retrieval.similarity.index import Index, Signatures, selects
from retrieval.similarity.measures import BUILT_IN, DESCRIPTORS, Adjustments, Measure
from retrieval.similarity.search import Ranking, nearest
from retrieval.similarity.suggestion import suggest
from retrieval.similarity.threads import CORES


@dataclass(frozen=True)
class SimilarityQuery:
    k: int | None = 30  # None asks for all within the radius.
    radius: float = math.inf
    measure: Measure | None = None  # None is `default`, or `cophir` for an imported record.
    category: str = ""  # One of the eleven, or SUGGESTED.
    adjustments: Adjustments = field(default_factory=Adjustments)
    where: str = ""
    filters: Filters = field(default_factory=Filters)
    liked: tuple[int, ...] = ()
    disliked: tuple[int, ...] = ()

    @property
    def may_use_learned(self) -> bool:
        weighted = (self.measure or BUILT_IN["default"]).uses_learned
        return bool(weighted or self.category or self.adjustments.weights.get("learned"))


@dataclass(frozen=True)
class Findings:
    query: SimilarityQuery
    measure: Measure  # As it was applied.
    category: str  # Whose weights were applied, if any.
    ranking: Ranking
    searched: int
    not_searched: int


def applied_measure(example: Example, query: SimilarityQuery) -> tuple[Measure, str]:
    """The measure after its category and the adjustments, and that category."""
    category = query.category
    if category == SUGGESTED:
        category = suggestion.category if (suggestion := suggest(example)) else ""
    measure = (query.measure or BUILT_IN[example.richest_measure]).for_category(category)
    try:
        return query.adjustments.apply(measure), category
    except ValueError as error:
        raise LibraryError(str(error)) from error


def find_similar(example: Example, query: SimilarityQuery) -> Findings:
    """Photos that have a thumb are left out, like the example itself."""
    measure, category = applied_measure(example, query)
    if not example.signatures.supports(measure):
        raise LibraryError("Only the query’s MPEG-7 descriptors are known: use a cophir measure.")

    index, within = example.open_index(), scope(query.filters)
    eligible = index.searchable(measure, within.mask)
    if query.where:  # Concepts are known of just those photos that the backbone has seen.
        eligible = index.searchable(BUILT_IN["learned"], eligible)
    not_searched = within.count - int(np.count_nonzero(eligible)) + unread_files(query.filters)
    if query.where:
        eligible &= resized(matching(query.where, query.filters), len(eligible))
    left_out = np.array([*query.liked, *query.disliked, example.photo.pk if example.photo else 0])
    eligible[left_out[left_out < len(eligible)]] = False

    signatures = example.signatures
    if query.liked or query.disliked:
        marked = (_signatures(index, measure, ids) for ids in (query.liked, query.disliked))
        signatures = refined(signatures, *marked)
    ranking = nearest(index, signatures, measure, eligible, query.k, query.radius, CORES)
    return Findings(
        query, measure, category, ranking, int(np.count_nonzero(eligible)), not_searched
    )


def _signatures(index: Index, measure: Measure, ids: tuple[int, ...]) -> Signatures:
    rows = np.array(ids, np.intp)
    return index.signatures(rows[selects(index.searchable(measure), rows)])


def as_json(findings: Findings, offset: int = 0, limit: int | None = None) -> dict[str, Any]:
    """The public shape of an answer, with all its results or a page of them."""
    ranking, measure = findings.ranking, findings.measure
    page = slice(offset, None if limit is None else offset + limit)
    ids, terms = ranking.ids[page].tolist(), measure.terms(ranking.raw[page]).tolist()
    paths = locations(ids, findings.query.filters.folder)
    return {
        "category": findings.category or None,
        "weights": measure.weights._asdict(),
        "searched": findings.searched,
        "not_searched": findings.not_searched,
        "count": len(ranking),
        "results": [
            {
                "id": pk,
                "path": path,
                "distance": distance,
                "terms": dict(zip(DESCRIPTORS, parts, strict=True)),
            }
            for pk, path, distance, parts in zip(
                ids, paths, ranking.distances[page].tolist(), terms, strict=True
            )
            if path
        ],
    }
