"""Which photos are relevant to each query, from judges, folders or qrels."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Count, Q, QuerySet

from evaluation.models import Judgement, Query, Study
from evaluation.scoring.agreement import Tally, majority
from evaluation.scoring.trec import Qrels
from evaluation.studies.naming import photos_named
from retrieval.library.errors import LibraryError

Tallies = dict[int, dict[int, Tally]]  # By query and photo.


@dataclass(frozen=True)
class Verdicts:
    """On the photos of one query."""

    relevant: frozenset[int] = frozenset()
    judged: frozenset[int] | None = frozenset()  # None: every photo is.

    @classmethod
    def by_majority(cls, tallies: Mapping[int, Tally]) -> "Verdicts":
        relevant = [photo for photo, tally in tallies.items() if majority(*tally)]
        return cls(frozenset(relevant), frozenset(tallies))

    @classmethod
    def listed(cls, relevant: list[int] | None) -> "Verdicts":
        """From `Query.relevant`."""
        return cls() if relevant is None else cls(frozenset(relevant), None)

    def of(self, photo: int) -> bool | None:
        """None if nobody has said."""
        return photo in self.relevant if self.judged is None or photo in self.judged else None

    def cover(self, photos: Iterable[int]) -> bool:
        return self.judged is None or self.judged.issuperset(photos)

    def count_judged(self, photos: Collection[int]) -> int:
        return len(photos if self.judged is None else self.judged.intersection(photos))


@dataclass(frozen=True)
class MatchedQrels:
    relevant: dict[str, list[int]]  # By the query's photo id, as JSON has it.
    unknown: list[str]


def tallies_of(judgements: QuerySet[Judgement]) -> Tallies:
    tallies: Tallies = defaultdict(dict)
    for query, photo, yes, votes in judgements.values_list("query", "photo").annotate(
        yes=Count("pk", filter=Q(relevant=True)), votes=Count("pk")
    ):
        tallies[query][photo] = yes, votes
    return tallies


def verdicts_of(study: Study, tallies: Tallies | None = None) -> dict[int, Verdicts]:
    """By query. Pass the study's tallies if they are at hand."""
    if not study.is_judged:
        listed = study.queries.values_list("pk", "relevant")
        return {query: Verdicts.listed(relevant) for query, relevant in listed}
    tallies = tallies_of(study.judgements) if tallies is None else tallies
    queries = study.queries.values_list("pk", flat=True)
    return {query: Verdicts.by_majority(tallies[query]) for query in queries}


def verdicts_on(query: Query) -> Verdicts:
    if query.study.is_judged:
        return Verdicts.by_majority(tallies_of(query.judgements.all())[query.pk])
    return Verdicts.listed(query.relevant)


def match_qrels(qrels: Qrels, folder: str | None) -> MatchedQrels:
    relevant = {query: [name for name in row if row[name]] for query, row in qrels.items()}
    names = set(qrels).union(*relevant.values())
    photos = photos_named(names, folder)
    if not qrels.keys() & photos.keys():
        raise LibraryError(
            f"None of its queries names a photo of the library (the first is “{min(qrels)[:80]}”). "
            "Name queries and documents by their files, such as beach.jpg."
        )
    matched: dict[str, set[int]] = defaultdict(set)
    for query in qrels.keys() & photos.keys():
        matched[str(photos[query])].update(photos[n] for n in relevant[query] if n in photos)
    return MatchedQrels(
        {query: sorted(ids) for query, ids in matched.items()}, sorted(names - photos.keys())
    )


def parent_folder(path: str) -> str:
    return path.rpartition(os.sep)[0]


def same_group(
    queries: Iterable[int],
    files: Iterable[tuple[int, str]],
    group_of: Callable[[str], str | None] = parent_folder,
) -> Mapping[int, Set[int]]:
    """For each query photo that has a group, all with a file in one of its groups, itself too."""
    wanted, members, groups = set(queries), defaultdict(set), defaultdict(set)
    for photo, path in files:
        if (group := group_of(path)) is not None:
            members[group].add(photo)
            if photo in wanted:
                groups[photo].add(group)
    # The queries of one group share its set, which may be most of the library.
    return {photo: reduce(or_, [members[each] for each in own]) for photo, own in groups.items()}
