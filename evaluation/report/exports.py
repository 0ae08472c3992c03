"""A study's raw material, for other tools."""

from collections.abc import Iterator

from django.utils.text import slugify

from evaluation.models import Condition, Study
from evaluation.scoring.trec import write_qrels, write_run
from evaluation.studies.ground_truth import verdicts_of
from evaluation.studies.naming import names_of
from retrieval.spreadsheets import Row


def answers(study: Study) -> Iterator[Row]:
    """The header, then every rating. A skip has no grade."""
    yield "participant", "position", "query", "category", "condition", "grade", "time"
    trials = study.trials.exclude(answered_at=None).order_by("participant", "position")
    names = names_of(study.queries.values_list("photo", flat=True))
    for participant, position, photo, category, condition, grade, time in trials.values_list(
        "participant",
        "position",
        "results__query__photo",
        "results__query__category",
        "results__condition__name",
        "grade",
        "answered_at",
    ):
        yield participant, position, names[photo], category, condition, grade, time


def judgements(study: Study) -> Iterator[Row]:
    """The header, then every judge's word on every pair."""
    yield "judge", "query", "photo", "relevant", "time"
    names = names_of(study.pictures.values_list("photo", flat=True))
    for judge, query, photo, relevant, time in study.judgements.order_by("pk").values_list(
        "judge", "query__photo", "photo", "relevant", "judged_at"
    ):
        yield judge, names[query], names[photo], int(relevant), time


def qrels(study: Study, condition: Condition | None = None) -> str:
    """The merged ground truth. For a condition, what its scores in the report rest on.

    TREC tools take a photo that is not listed as not relevant, so a condition's file leaves out the
    queries that are not judged in full, and the photos outside its subset.
    """
    verdicts, photo_of = verdicts_of(study), dict(study.queries.values_list("pk", "photo"))
    shown: dict[int, set[int]] = {query: set() for query in verdicts}
    for row in condition.lists.defer("deeper") if condition else study.lists:
        shown[row.query_id].update(row.photos)
    searched = set().union(*shown.values(), *(each.relevant for each in verdicts.values()))
    if condition and condition.size:
        searched = study.collection.in_subset(condition.size, searched)
    said = {
        photo_of[query]: {
            photo: relevant
            for photo in sorted((photos | verdicts[query].relevant) & searched)
            if (relevant := verdicts[query].of(photo)) is not None
        }
        for query, photos in shown.items()
        if not condition or verdicts[query].cover(photos)
    }
    names = names_of(set(said).union(*said.values()))
    return write_qrels(
        {names[query]: {names[id]: row[id] for id in row} for query, row in said.items()}
    )


def run(condition: Condition) -> str:
    lists = condition.lists.order_by("query").values_list("query__photo", "photos", "deeper")
    rankings = {query: shown + deeper for query, shown, deeper in lists}
    names = names_of(set(rankings).union(*rankings.values()))
    return write_run(
        {names[query]: [names[photo] for photo in photos] for query, photos in rankings.items()},
        slugify(condition.name) or "run",
    )
