"""Ground-truth marking. The conditions' results are pooled, so judges cannot tell them apart."""

import random
from collections import defaultdict
from collections.abc import Collection, Set
from dataclasses import dataclass

from django.db.models import Count

from evaluation.models import Judgement, Participant, Picture, Query, Study

SHEET = 60


@dataclass(frozen=True)
class Sheet:
    """Some results of one query that one judge has not judged."""

    query: int
    example: Picture
    pictures: list[Picture]
    queries_left: int  # With this one.
    skipped: int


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
    photos = sorted(unjudged[query])
    random.Random(f"{judge.key} {query}").shuffle(photos)
    example, *pictures = study.pictures_of([photo_of[query], *photos[:SHEET]])
    return Sheet(query, example, pictures, len(queue), skip)


def record(
    judge: Participant, query: Query, shown: Collection[int], similar: Collection[int]
) -> None:
    """What was shown and not ticked is not relevant. A judge's first word on a pair stands."""
    Judgement.objects.bulk_create(
        [Judgement(judge=judge, query=query, photo_id=id, relevant=id in similar) for id in shown],
        ignore_conflicts=True,
    )
