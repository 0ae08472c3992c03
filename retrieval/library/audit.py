"""Checking the database, the index, the thumbnails and the uploads against each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db import IntegrityError, connection
from django.db.models import Exists, OuterRef

from retrieval.library import catalogue, catching_up, indexing, pipeline, thumbnails
from retrieval.library.extraction import relist
from retrieval.library.models import File, Folder, Photo


@dataclass(frozen=True)
class Problem:
    part: str
    text: str
    repairable: bool = True


def problems() -> list[Problem]:
    if damage := list(_database()):
        return damage  # Nothing can be compared with a database that is not sound.
    return [*_records(), *_index(), *_files()]


def begin_repair() -> None:
    """Queue whatever makes the derived data whole again."""
    relist(photos := _wrongly_listed())
    catalogue.refresh(photos)
    catching_up.orphans().update(status=File.Status.PENDING)
    thumbnails.mend(thumbnails.broken())
    indexing.begin()


def _database() -> Iterator[Problem]:
    if connection.vendor == "sqlite":  # PostgreSQL checks its pages and keys as it goes.
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA integrity_check(1)").fetchone()
        try:
            connection.check_constraints()
        except IntegrityError as error:
            verdict = str(error)
        if verdict != "ok":
            text = f"It is damaged; restore a backup. {' '.join(verdict.split())}"
            yield Problem("database", text, repairable=False)


def _records() -> Iterator[Problem]:
    orphans = catching_up.orphans().count()
    yield from _counted("database", "Indexed files without a photo", orphans)
    yield from _counted("database", "Photos listed wrongly", len(_wrongly_listed()))
    for extractor in pipeline.extractors():
        lacking = len(catching_up.files_lacking(extractor))
        yield from _counted("database", f"Photos without {extractor.name} features", lacking)


def _wrongly_listed() -> list[int]:
    files = Exists(File.objects.filter(photo=OuterRef("pk")).exclude(status=File.Status.MISSING))
    photos = Photo.objects.exclude(origin=Photo.Origin.RECORD).exclude(listed=files)
    return list(photos.values_list("pk", flat=True))


def _index() -> Iterator[Problem]:
    for store in catching_up.stores():
        what = f"Damaged blocks in {store.folder.parent.name}"
        yield from _counted("index", what, len(store.damaged_blocks()))
    differences = catalogue.differences()
    yield from _counted("index", "Photos missing from the catalogue", len(differences.outdated))
    yield from _counted("index", "Rows of photos that do not exist", len(differences.foreign))
    for table in pipeline.tables():
        yield from _counted("index", f"Photos missing from {table.name}", len(table.lacking()))


def _files() -> Iterator[Problem]:
    yield from _counted("thumbnails", "Lost or damaged", len(thumbnails.broken()))
    uploads = File.objects.filter(folder__kind=Folder.Kind.UPLOADS, status=File.Status.READY)
    lost = sum(not Path(path).is_file() for path in uploads.values_list("path", flat=True))
    if lost:
        yield Problem("uploads", f"Lost, and only in a backup: {lost:,}.", repairable=False)


def _counted(part: str, what: str, count: int) -> Iterator[Problem]:
    if count:
        yield Problem(part, f"{what}: {count:,}.")
