"""ANMRR of several measures on a categorised folder, with every photo as a query."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from evaluation.scoring.anmrr import adapted_nmrr, precision, standard_nmrrs
from evaluation.studies.ground_truth import same_group
from evaluation.studies.naming import photo_files
from evaluation.studies.searching import shuffled_photos
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters
from retrieval.similarity.measures import Measure
from retrieval.similarity.neighbours import raw_distances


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
    if not (counts := {query: len(relevant) for query, relevant in groups.items() if relevant}):
        raise LibraryError("No two photos have the same category.")
    ranks: dict[str, dict[int, list[int]]] = defaultdict(dict)
    for query in counts:
        others = photos[photos != query]
        raw, relevant = raw_distances(query, others.tolist()), np.isin(others, list(groups[query]))
        for name, measure in measures.items():
            order = measure.combine(raw).argsort(kind="stable")
            ranks[name][query] = (np.flatnonzero(relevant[order]) + 1).tolist()
    return [
        Accuracy(
            name,
            len(photos),
            len(counts),
            adapted=fmean(adapted_nmrr(each, k) for each in found.values()),
            standard=fmean(standard_nmrrs(found, counts).values()),
            precision=fmean(precision(each, k) for each in found.values()),
        )
        for name, found in ranks.items()
    ]
