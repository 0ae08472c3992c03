"""Making the index and the features whole again: after a crash, damage, a restore or an upgrade."""

from functools import reduce
from operator import or_

import numpy as np
from django.db.models import Exists, Min, OuterRef, QuerySet

from retrieval.batches import batched
from retrieval.library import catalogue, pipeline, renewing, segments, thumbnails
from retrieval.library.columns import Store
from retrieval.library.extraction import enqueue_files
from retrieval.library.id_lists import among
from retrieval.library.jobs import Run, task
from retrieval.library.models import Feature, File, Job, Photo
from retrieval.library.pipeline import Extractor

_FILL_JOB = 2048


@task(Job.Priority.PLANNING)
def catch_up(run: Run) -> None:
    with thumbnails.mending_recent():
        _mend_index_and_features(run)
    switch_versions.enqueue()


def _mend_index_and_features(run: Run) -> None:
    for store in stores():
        run.beat()
        store.damaged_blocks(repair=True)
    reconcile_catalogue()
    run.beat()
    segments.catch_up(catalogue.open_catalogue().rows)
    for table in pipeline.tables():
        fill.enqueue_many(
            {"table": table.name, "photos": some} for some in batched(table.lacking(), _FILL_JOB)
        )
    enqueue_files(orphans().filter(folder__offline=False).values_list("pk", flat=True))
    for extractor in pipeline.extractors():
        enqueue_files(files_lacking(extractor))
        renewing.begin(extractor)
    run.beat()


@task(Job.Priority.BULK)
def fill(run: Run, table: str, photos: list[int]) -> None:
    for each in pipeline.tables():
        if each.name == table:
            each.fill(each.store.open().lacking(photos).tolist())


@task(Job.Priority.LAST)
def switch_versions(run: Run) -> None:
    """Once everything current is complete, let it serve and drop what it replaces."""
    tables, extractors = pipeline.tables(), pipeline.extractors()
    unread = reduce(or_, map(_lacking, extractors))
    if unread.filter(folder__offline=False).exists() or any(table.lacking() for table in tables):
        return
    for contribution in pipeline.contributions.values():
        contribution.caught_up()
    for table in tables:
        for store in table.older_stores:
            store.delete()
    for extractor in extractors:
        replaced = extractor.stored.filter(photo=OuterRef("photo"))
        # Without the subquery, SQLite would pass over its index and read every feature.
        Feature.objects.filter(pk__in=extractor.outdated.filter(Exists(replaced))).delete()
    # Any still left in an offline folder count as not searched, until it is back.
    unread.update(status=File.Status.PENDING)


def has_gaps() -> bool:
    """Whether the index has fewer rows than the database calls for."""
    photos = Photo.objects.count()
    wanted = [(catalogue.store(), photos), (segments.store(), photos)]
    wanted += [(table.store, table.source.stored.count()) for table in pipeline.tables()]
    return any(np.count_nonzero(store.open().present) < rows for store, rows in wanted)


def rebuild_if_lost() -> None:
    """For commands that search: a deleted index must not pass for an empty library."""
    if not catalogue.open_catalogue().rows and Photo.objects.exists():
        reconcile_catalogue()
    for table in pipeline.tables():
        if not table.open().rows and table.source.stored.exists():
            table.fill(table.lacking())


def stores() -> list[Store]:
    return [Store(path) for path in sorted(pipeline.index_folder().glob("[!.]*/[!.]*"))]


def orphans() -> QuerySet[File]:
    return File.objects.filter(status=File.Status.READY, photo=None)


def _lacking(extractor: Extractor) -> QuerySet[File]:
    # Ordered, the two lists are merged, which is several times quicker than looking each file up.
    unseen = File.objects.values_list("photo").difference(extractor.stored.values_list("photo"))
    photos = among(photo for (photo,) in unseen.order_by("photo") if photo)
    return File.objects.filter(photo__in=photos, status=File.Status.READY)


def files_lacking(extractor: Extractor) -> list[int]:
    """One readable file for each photo that this extractor has not seen."""
    files = _lacking(extractor).filter(folder__offline=False)
    return list(files.values("photo").annotate(first=Min("pk")).values_list("first", flat=True))


def reconcile_catalogue() -> None:
    differences = catalogue.differences()
    for store in stores():
        store.clear(differences.foreign)
    catalogue.refresh(differences.outdated)
