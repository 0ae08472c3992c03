"""Searching for a study's result lists. Once it has opened, only their depth can still change."""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from numpy.typing import NDArray

from evaluation.models import Condition, Picture, Query, ResultList, Study
from evaluation.scoring.anmrr import cutoffs
from evaluation.studies.ground_truth import same_group
from evaluation.studies.naming import photo_files
from evaluation.studies.searching import Searcher, shuffled_photos, still_listed
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters
from retrieval.library.id_lists import among
from retrieval.library.jobs import Run, task
from retrieval.library.models import Job, Photo
from retrieval.similarity.measures import Measure
from retrieval.similarity.suggestion import suggest_for_photo

MAX_RELEVANT = 10_000


def request_preparation(study: Study) -> None:
    """Call it in the transaction that makes the change."""
    row = Study.objects.filter(pk=study.pk)
    row.update(revision=F("revision") + 1, job=prepare.enqueue(study=study.pk))
    study.refresh_from_db()


def remaining_photos(study: Study) -> NDArray[np.integer]:
    """The collection, less what the owner excluded before the study opened."""
    return study.collection.without(_excluded(study) if study.is_draft else ())


@task(Job.Priority.INTERACTIVE)
def prepare(run: Run, study: int) -> None:
    if (found := Study.objects.filter(pk=study).first()) and not found.is_prepared:
        _prepare(found, run.report)


def _prepare(study: Study, report: Callable[[float], None]) -> None:
    conditions = list(study.conditions.all())
    if not study.collection.photos:
        measures = [Measure.from_json(condition.measure) for condition in conditions]
        filters = Filters(folder=Path(study.folder) if study.folder else None)
        study.collection.photos = shuffled_photos(measures, filters, study.seed)
    elif study.is_draft:
        study.collection.photos = still_listed(study.collection.photos)
    photos = remaining_photos(study).tolist()
    queries = _queries(study, photos) if study.is_draft else list(study.queries.all())
    _set_relevant(study, queries, set(photos))
    lists = []
    for done, condition in enumerate(conditions):
        report(done / len(conditions))
        lists += search(condition, queries, photos, study.k)

    with transaction.atomic():
        unchanged = Study.objects.filter(pk=study.pk, revision=study.revision)
        if not unchanged.exclude(prepared_revision=study.revision).update(
            prepared_revision=study.revision
        ):
            return  # Edited meanwhile, which has queued another job.
        for query in queries:
            query.save()
        if study.is_draft:
            study.collection.save(update_fields=["packed_photos"])
            study.queries.exclude(pk__in=[query.pk for query in queries]).delete()
            Condition.objects.bulk_update(conditions, ["searched"])
            study.lists.delete()
            ResultList.objects.bulk_create(lists)
            update_pictures(study)
        else:
            ResultList.objects.bulk_update(lists, ["deeper", "relevant_count"], batch_size=100)


def search(
    condition: Condition, queries: Sequence[Query], photos: Sequence[int], k: int
) -> list[ResultList]:
    """Unsaved lists, as deep as the ground truth asks. A frozen list keeps its first k."""
    searcher = Searcher.of(condition, photos)
    condition.searched = len(photos[: condition.size])
    counts = {query.photo_id: searcher.count(query.relevant or []) for query in queries}
    depths = cutoffs(counts)
    is_frozen = condition.pk and not condition.study.is_draft
    frozen = {row.query_id: row for row in condition.lists.all()} if is_frozen else {}
    lists = []
    for query in queries:
        ranking = searcher.ranking(query, max(k, depths.get(query.photo_id, 0)))
        row = frozen.get(query.pk) or ResultList(
            condition=condition, query=query, photos=ranking[:k]
        )
        shown = set(row.photos)
        row.deeper = [photo for photo in ranking if photo not in shown]
        row.relevant_count = counts[query.photo_id]
        lists.append(row)
    return lists


def update_pictures(study: Study) -> None:
    """List the photos that the study shows. They are shuffled, so their numbers tell nothing."""
    rows = study.lists.values_list("query__photo", "photos")
    shown = {photo for query, results in rows for photo in [query, *results]}
    known = set(study.pictures.values_list("photo", flat=True))
    if study.is_draft:
        study.pictures.filter(state=Picture.State.NEW, photo__in=among(known - shown)).delete()
    batch = study.pictures.aggregate(last=Max("batch", default=0))["last"] + 1
    added = random.sample(sorted(shown - known), len(shown - known))
    Picture.objects.bulk_create(Picture(study=study, photo_id=id, batch=batch) for id in added)


def _excluded(study: Study) -> set[int]:
    return set(study.pictures.filter(state=Picture.State.EXCLUDED).values_list("photo", flat=True))


def _queries(study: Study, photos: Sequence[int]) -> list[Query]:
    """Random ones come from the far end of the collection, where the subsets begin last."""
    if study.chosen:
        excluded = _excluded(study)
        wanted = [photo for photo in study.chosen if photo not in excluded]
    else:
        in_qrels = set(map(int, study.collection.qrels))
        by_qrels = study.truth == Study.Truth.QRELS
        wanted = [photo for photo in reversed(photos) if not by_qrels or photo in in_qrels]
        del wanted[study.query_count :]
    if not wanted:
        raise LibraryError("No query is left. Choose other queries, or exclude fewer pictures.")
    known = {query.photo_id: query for query in study.queries.all()}
    return [known.get(photo) or _new_query(study, Photo.objects.get(pk=photo)) for photo in wanted]


def _new_query(study: Study, photo: Photo) -> Query:
    suggestion = suggest_for_photo(photo)
    return Query(study=study, photo=photo, category=suggestion.category if suggestion else "")


def _set_relevant(study: Study, queries: Sequence[Query], photos: set[int]) -> None:
    relevant: Mapping[int, Collection[int]] = {}
    if study.truth == Study.Truth.FOLDERS:
        relevant = same_group([query.photo_id for query in queries], photo_files(study.folder))
    elif study.truth == Study.Truth.QRELS:
        relevant = {int(photo): ids for photo, ids in study.collection.qrels.items()}
    for query in queries:
        ids = relevant.get(query.photo_id)
        query.relevant = (
            None if ids is None else sorted(photos.intersection(ids) - {query.photo_id})
        )
        if len(query.relevant or []) > MAX_RELEVANT:
            raise LibraryError(
                f"{query} has more than {MAX_RELEVANT:,} relevant photos. Use finer categories."
            )
