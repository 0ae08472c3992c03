"""Which photos are relevant to each query, from judges, folders or qrels."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from evaluation.models import Study
from evaluation.scoring.agreement import majority
from evaluation.scoring.trec import Qrels
from evaluation.studies.naming import photos_named
from retrieval.library.errors import LibraryError

Votes = dict[tuple[int, int], list[bool]]


@dataclass(frozen=True)
class Verdicts:
    """On the photos of one query."""

    relevant: frozenset[int] = frozenset()
    judged: frozenset[int] | None = frozenset()  # None: every photo is.

    def of(self, photo: int) -> bool | None:
        """None if nobody has said."""
        return photo in self.relevant if self.judged is None or photo in self.judged else None

    def cover(self, photos: Iterable[int]) -> bool:
        return self.judged is None or self.judged.issuperset(photos)


@dataclass(frozen=True)
class MatchedQrels:
    relevant: dict[str, list[int]]  # By the query's photo id, as JSON has it.
    unknown: list[str]


def votes_of(study: Study) -> Votes:
    """By query and photo."""
    votes = defaultdict(list)
    for query, photo, relevant in study.judgements.values_list("query", "photo", "relevant"):
        votes[query, photo].append(relevant)
    return dict(votes)


def verdicts_of(study: Study) -> dict[int, Verdicts]:
    """By query."""
    if not study.is_judged:
        return {
            query: Verdicts() if relevant is None else Verdicts(frozenset(relevant), None)
            for query, relevant in study.queries.values_list("pk", "relevant")
        }
    merged: dict[int, dict[int, bool]] = {
        pk: {} for pk in study.queries.values_list("pk", flat=True)
    }
    for (query, photo), votes in votes_of(study).items():
        merged[query][photo] = majority(votes)
    return {
        query: Verdicts(frozenset(photo for photo in said if said[photo]), frozenset(said))
        for query, said in merged.items()
    }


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
    return str(PurePath(path).parent)


def same_group(
    queries: Collection[int],
    files: Iterable[tuple[int, str]],
    group_of: Callable[[str], str | None] = parent_folder,
) -> Mapping[int, set[int]]:
    """For each query photo that has a group, the others with a file in one of its groups."""
    members, groups = defaultdict(set), defaultdict(set)
    for photo, path in files:
        if (group := group_of(path)) is not None:
            members[group].add(photo)
            groups[photo].add(group)
    return {
        photo: set().union(*(members[group] for group in groups[photo])) - {photo}
        for photo in queries
        if photo in groups
    }
