"""Ground-truth marking. The conditions' results are pooled, so judges cannot tell them apart."""

import random
from collections import defaultdict
from collections.abc import Collection, Set
from dataclasses import dataclass

from django.db.models import Count

from evaluation.models import Judgement, Participant, Picture, Query, Study
from retrieval.batches import batched

SHEET = 60


@dataclass(frozen=True)
class Sheet:
    """Some results of one query, put before one judge."""

    query: int
    example: Picture
    pictures: list[Picture]
    ticked: Set[int] = frozenset()  # Photo ids, if it was saved before.
    queries_left: int = 0  # With this one.


@dataclass(frozen=True)
class SavedSheet:
    query: int
    example: Picture
    said: dict[int, bool]  # By photo id.

    @property
    def ticked(self) -> set[int]:
        return {photo for photo, relevant in self.said.items() if relevant}

    def reopened(self, study: Study) -> Sheet:
        return Sheet(self.query, self.example, study.pictures_of(list(self.said)), self.ticked)


def pools(study: Study) -> dict[int, set[int]]:
    """By query, the photos that any condition shows."""
    pooled = defaultdict(set)
    for query, photos in study.lists.values_list("query", "photos"):
        pooled[query].update(photos)
    return pooled


def next_sheet(
    study: Study, judge: Participant, hidden: Set[int] = frozenset(), skip: int = 0
) -> Sheet | None:
    """Finish a query that was begun, else take the least judged, so that judges spread out."""
    pooled = pools(study)
    unjudged = {query: pool - hidden for query, pool in pooled.items()}
    begun = set()
    for query, photo in judge.judgements.values_list("query", "photo"):
        unjudged[query].discard(photo)
        begun.add(query)
    photo_of = dict(study.queries.values_list("pk", "photo"))
    queue = sorted(query for query in pooled if unjudged[query] and photo_of[query] not in hidden)
    if not queue:
        return None
    votes = dict(study.judgements.values_list("query").annotate(Count("pk")))
    random.Random(judge.key).shuffle(queue)
    queue.sort(key=lambda query: (query not in begun, votes.get(query, 0) / len(pooled[query])))
    query = queue[skip % len(queue)]
    photos = _shuffled(unjudged[query], judge, query)[:SHEET]
    example, *pictures = study.pictures_of([photo_of[query], *photos])
    return Sheet(query, example, pictures, queries_left=len(queue))


def saved_sheets(
    study: Study, judge: Participant, hidden: Set[int] = frozenset()
) -> list[SavedSheet]:
    """All that a judge has said, with the queries in the order in which they were begun."""
    said: dict[int, dict[int, bool]] = defaultdict(dict)
    rows = judge.judgements.order_by("pk").values_list("query", "photo", "relevant")
    for query, photo, relevant in rows:
        said[query][photo] = relevant
    photo_of = dict(study.queries.values_list("pk", "photo"))
    sheets = []
    for query, example in zip(said, study.pictures_of([photo_of[q] for q in said]), strict=True):
        photos = [] if example.photo_id in hidden else said[query].keys() - hidden
        photos = _shuffled(photos, judge, query)
        sheets += [
            SavedSheet(query, example, {id: said[query][id] for id in some})
            for some in batched(photos, SHEET)
        ]
    return sheets


def record(
    judge: Participant, query: Query, shown: Collection[int], similar: Collection[int]
) -> None:
    """What was shown and not ticked is not relevant. A judge's last word on a pair stands."""
    Judgement.objects.bulk_create(
        [
            Judgement(judge=judge, query=query, photo_id=id, relevant=id in similar)
            for id in sorted(shown)
        ],
        update_conflicts=True,
        unique_fields=["judge", "query", "photo"],
        update_fields=["relevant", "judged_at"],
    )


def _shuffled(photos: Collection[int], judge: Participant, query: int) -> list[int]:
    return random.Random(f"{judge.key} {query}").sample(sorted(photos), len(photos))
