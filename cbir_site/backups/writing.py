"""Writing a backup: a ZIP of a manifest, a file of rows per table, and the home's own photos."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, is_zipfile

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model, QuerySet

from cbir_site.backups import rows
from cbir_site.models import PasswordAttempt
from retrieval.library.errors import LibraryError
from retrieval.library.models import Feature, File, Job, Photo
from retrieval.library.pictures import thumbnail_path

MANIFEST = "tessera-backup.json"
OWN_FOLDERS = ("uploads", "demo", "kept")


@dataclass(frozen=True)
class Contents:
    rows: dict[str, int]  # By table, for those that have any.
    files: int


def table_entry(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def write_backup(path: Path) -> Contents:
    """The archive appears whole or not at all, and only its owner can read it."""
    if not path.parent.is_dir():
        raise LibraryError(f"There is no folder {path.parent}.")
    if path.exists() and not _is_backup(path):
        raise LibraryError(f"{path} exists and is not a backup, so it is not replaced.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tessera-") as scratch:
        draft = Path(scratch, "backup")
        draft.touch(0o600)
        with draft.open("wb") as file:
            with ZipFile(
                file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                contents = _fill(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return contents


def _is_backup(path: Path) -> bool:
    if not path.is_file() or not is_zipfile(path):
        return path.is_file() and not path.stat().st_size  # As `mktemp` leaves it.
    with ZipFile(path) as archive:
        return MANIFEST in archive.namelist()


def _fill(archive: ZipFile) -> Contents:
    counts = {}
    with _snapshot():
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        archive.writestr(MANIFEST, json.dumps({"migrations": migrations}))
        for model in rows.all_models():
            with archive.open(table_entry(model), "w", force_zip64=True) as entry:
                for count, line in enumerate(rows.dump(_underivable(model))):
                    entry.write(line)
                    if count:
                        counts[model._meta.label_lower] = count
        paths = list(map(thumbnail_path, _without_original().values_list("digest", flat=True)))
    # After the rows: a file is written before its row, so none that they name can be missed.
    paths += [path for name in OWN_FOLDERS for path in (settings.HOME / name).rglob("[!.]*")]
    files = 0
    for path in filter(Path.is_file, paths):
        with suppress(FileNotFoundError):
            archive.write(path, path.relative_to(settings.HOME), ZIP_STORED)
            files += 1
    return Contents(counts, files)


def _underivable(model: type[Model]) -> QuerySet[Any]:
    """Everything, so that a new model cannot be forgotten, but for what is named here."""
    if model is Feature:
        return Feature.objects.filter(photo__in=_without_original())
    if model is Job:
        return Job.objects.filter(priority=Job.Priority.INTERACTIVE)
    everything = model._base_manager.all()
    return everything.none() if model in (Session, PasswordAttempt) else everything


def _without_original() -> QuerySet[Photo]:
    """Imported records, and deleted or offline photos: nothing could extract them again."""
    readable = File.objects.filter(status=File.Status.READY, folder__offline=False)
    return Photo.objects.exclude(pk__in=readable.exclude(photo=None).values("photo"))


@contextmanager
def _snapshot() -> Iterator[None]:
    """All tables as of one moment, while others go on writing."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # `atomic` would begin by taking the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
