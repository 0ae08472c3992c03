"""One query's results under every condition (Batko et al., Figure 4)."""

from dataclasses import dataclass

from evaluation.models import Condition, Query
from evaluation.scoring.anmrr import adapted_nmrr, relevant_ranks
from evaluation.studies.ground_truth import verdicts_on
from retrieval.library.models import Photo


@dataclass(frozen=True)
class MarkedList:
    condition: Condition
    results: list[tuple[Photo, bool | None]]  # None: not judged.
    relevant: int
    nmrr: float | None  # Only if all are judged.


def marked_lists(query: Query) -> list[MarkedList]:
    verdicts = verdicts_on(query)
    lists = query.lists.defer("deeper").select_related("condition").order_by("condition")
    photos = Photo.objects.only("digest", "name").in_bulk(
        {id for row in lists for id in row.photos}
    )
    marked = []
    for row in lists:
        ranks = relevant_ranks(row.photos, verdicts.relevant)
        results = [(photos[photo], verdicts.of(photo)) for photo in row.photos]
        score = adapted_nmrr(ranks, query.study.k) if verdicts.cover(row.photos) else None
        marked.append(MarkedList(row.condition, results, len(ranks), score))
    return marked
