"""ANMRR of several measures on a categorised folder, with every photo as a query."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evaluation.scoring.anmrr import adapted_nmrr, cutoffs, nmrr, precision, relevant_ranks
from evaluation.studies.ground_truth import same_group
from evaluation.studies.naming import photo_files
from evaluation.studies.searching import shuffled_photos
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters
from retrieval.similarity.index import Rows
from retrieval.similarity.measures import Measure
from retrieval.similarity.neighbours import neighbours, raw_distances

_SEARCHED_FROM = 50  # Photos for each result that is needed.


@dataclass(frozen=True)
class Accuracy:
    measure: str
    photos: int
    queries: int
    adapted: float
    standard: float
    precision: float


def score_measures(
    measures: Mapping[str, Measure],
    folder: Path,
    category_of: Callable[[str], str | None],
    k: int,
    most_queries: int,
) -> list[Accuracy]:
    """A query is left out of its own results and of its relevant photos."""
    shuffled = shuffled_photos(list(measures.values()), Filters(folder), seed=1)
    photos, searched = np.sort(shuffled), set(shuffled)
    files = [(photo, path) for photo, path in photo_files(str(folder)) if photo in searched]
    groups = same_group(shuffled[:most_queries], files, category_of)
    counts = {query: len(group) - 1 for query, group in groups.items()}
    if not (depths := cutoffs(counts)):
        raise LibraryError("No two photos have the same category.")
    scores = defaultdict(list)
    for query, depth in depths.items():
        for name, ranking in _rankings(query, measures, photos, max(k, depth)):
            ranks = relevant_ranks(ranking, groups[query])
            scores[name].append(
                (adapted_nmrr(ranks, k), nmrr(ranks, counts[query], depth), precision(ranks, k))
            )
    return [
        Accuracy(name, len(photos), len(depths), *np.mean(rows, axis=0).tolist())
        for name, rows in scores.items()
    ]


def _rankings(
    query: int, measures: Mapping[str, Measure], photos: Rows, depth: int
) -> Iterator[tuple[str, list[int]]]:
    """The two ways give the same. One scan serves all measures, but a search reads far less."""
    if len(photos) > _SEARCHED_FROM * depth:
        mask = np.bincount(photos).astype(bool)
        for name, measure in measures.items():
            yield name, neighbours(query, measure, depth, mask).ids.tolist()
    else:
        others = photos[photos != query]
        raw = raw_distances(query, others)
        for name, measure in measures.items():
            yield name, others[measure.combine(raw).argsort(kind="stable")[:depth]].tolist()
