"""Making the index and the features whole again: after a crash, damage, a restore or an upgrade."""

import numpy as np
from django.db.models import Exists, Min, OuterRef

from retrieval.library import catalogue, pipeline
from retrieval.library.columns import Store, resized
from retrieval.library.extraction import enqueue_files
from retrieval.library.jobs import Run, task
from retrieval.library.models import Feature, File, Job, Photo
from retrieval.library.pipeline import Extractor

_FILL_JOB = 2048


@task(Job.Priority.PLANNING)
def catch_up(run: Run) -> None:
    for store in stores():
        run.beat()
        store.damaged_blocks(repair=True)
    _reconcile_catalogue()
    for table in pipeline.tables():
        ids = table.lacking()
        fill.enqueue_many(
            {"table": table.name, "photos": ids[start : start + _FILL_JOB]}
            for start in range(0, len(ids), _FILL_JOB)
        )
    for extractor in pipeline.extractors():
        enqueue_files(_files_lacking(extractor))
    switch_versions.enqueue()


@task(Job.Priority.BULK)
def fill(run: Run, table: str, photos: list[int]) -> None:
    for each in pipeline.tables():
        if each.name == table:
            each.fill(each.store.open().lacking(photos).tolist())


@task(Job.Priority.LAST)
def switch_versions(run: Run) -> None:
    """Once everything current is complete, let it serve and drop what it replaces."""
    tables, extractors = pipeline.tables(), pipeline.extractors()
    if any(map(_files_lacking, extractors)) or any(table.lacking() for table in tables):
        return
    for contribution in pipeline.contributions.values():
        contribution.caught_up()
    for table in tables:
        for store in table.older_stores:
            store.delete()
    for extractor in extractors:
        replaced = extractor.stored.filter(photo=OuterRef("photo"))
        older = Feature.objects.filter(name=extractor.name).exclude(version=extractor.version)
        older.filter(Exists(replaced)).delete()


def stores() -> list[Store]:
    return [Store(path) for path in sorted(pipeline.index_folder().glob("[!.]*/[!.]*"))]


def _files_lacking(extractor: Extractor) -> list[int]:
    """One readable file for each photo that this extractor has not seen."""
    files = File.objects.filter(status=File.Status.READY, folder__offline=False)
    files = files.filter(~Exists(extractor.stored.filter(photo=OuterRef("photo"))))
    return list(files.values("photo").annotate(first=Min("pk")).values_list("first", flat=True))


def _reconcile_catalogue() -> None:
    columns = catalogue.open_catalogue()
    present = columns.present.copy()  # Read first: rows that arrive later are not ours to judge.
    rows = Photo.objects.values_list("pk", "digest", "listed").iterator(chunk_size=50_000)
    photos = np.fromiter(
        ((pk, catalogue.fingerprint(digest), listed) for pk, digest, listed in rows),
        [("id", np.int64), ("fingerprint", np.uint32), ("listed", bool)],
    )
    indexed = resized(present, int(photos["id"].max(initial=0)) + 1)[photos["id"]]
    outdated = photos["id"][~indexed].tolist()
    if columns.rows:
        known = photos[indexed]
        same = columns["fingerprint"][known["id"]] == known["fingerprint"]
        present[known["id"][same]] = False
        for store in stores():  # These rows are of photos that this database does not have.
            store.clear(np.flatnonzero(present))
        listed = columns["origin"][known["id"]] != catalogue.UNLISTED
        outdated += known["id"][~same | (listed != known["listed"])].tolist()
    catalogue.refresh(outdated)
