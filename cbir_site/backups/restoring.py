"""Reading a backup into this home. Until it has proved whole, nothing is changed."""

import json
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Exists, OuterRef, QuerySet

from cbir_site.backups import rows
from cbir_site.backups.upgrading import upgraded
from cbir_site.backups.writing import MANIFEST, OWN_FOLDERS, table_entry
from retrieval.concepts.models import Concept, Detector
from retrieval.library import catching_up, home, indexing, jobs, presence
from retrieval.library.errors import LibraryError
from retrieval.library.models import Feature, File, Folder, Job, Photo
from retrieval.library.paths import write_atomically
from retrieval.similarity.models import SavedMeasure


def restore_backup(path: Path, *, force: bool) -> Path | None:
    """Replace the library. Returns the copy of the database that was replaced, if one was made."""
    try:
        with ZipFile(path) as archive:
            migrations = _check(archive)
            if (use := _use_of_home()) and not force:
                raise LibraryError(f"This home is in use: {use}. Add --force to replace it.")
            with _tables(archive, migrations) as tables, _workers_at_rest():
                copy = home.copy_database("before-restore") if use else None
                _restore_files(archive)
                _restore_rows(tables)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise LibraryError(f"{path} is not a whole Tessera backup: {error.args[0]}.") from error
    emit_post_migrate_signal(0, False, DEFAULT_DB_ALIAS)  # The permissions of newer models.
    home.prepare()
    indexing.begin()
    return copy


def _check(archive: ZipFile) -> set[tuple[str, str]]:
    """Returns the migrations that its tables have had."""
    if MANIFEST not in archive.namelist():
        raise ValueError(f"it has no {MANIFEST}")
    if damaged := archive.testzip():
        raise ValueError(f"{damaged} is damaged")
    migrations = {(app, name) for app, name in json.loads(archive.read(MANIFEST))["migrations"]}
    home.refuse_newer(migrations, MigrationLoader(None), "The backup")
    return migrations


def _tables(
    archive: ZipFile, migrations: set[tuple[str, str]]
) -> AbstractContextManager[rows.Tables]:
    if migrations >= set(MigrationLoader(None).graph.leaf_nodes()):
        return nullcontext(lambda model: archive.open(table_entry(model)))
    return upgraded(archive, migrations)


def _use_of_home() -> str:
    if presence.live_workers():
        return "Tessera is running on it"
    shipped = Detector.objects.filter(digest="")
    made_by_users: list[QuerySet[Any]] = [
        Photo.objects.all(),
        Folder.objects.all(),
        User.objects.all(),
        SavedMeasure.objects.all(),
        Concept.objects.exclude(pk__in=shipped.values("concept")),
    ]  # Whatever else a library holds hangs on one of these.
    used = (each.model._meta.verbose_name_plural for each in made_by_users if each.exists())
    return next((f"it has {name}" for name in used), "")


@contextmanager
def _workers_at_rest() -> Iterator[None]:
    """A running job holds ids that are about to mean other things."""
    jobs.pause()
    try:
        while Job.objects.filter(state=Job.State.RUNNING, holder__in=presence.live_holders()):
            time.sleep(0.2)
        yield
    finally:
        jobs.resume()


def _restore_files(archive: ZipFile) -> None:
    for name in archive.namelist():
        parts = PurePosixPath(name).parts
        ours = len(parts) > 1 and parts[0] in (*OWN_FOLDERS, "thumbnails") and ".." not in parts
        if ours and not name.endswith("/"):
            write_atomically(settings.HOME.joinpath(*parts), archive.read(name))


def _restore_rows(tables: rows.Tables) -> None:
    models = rows.all_models()
    with transaction.atomic(), connection.cursor() as cursor:
        names = [model._meta.db_table for model in models]
        for statement in connection.ops.sql_flush(no_style(), names):
            cursor.execute(statement)
        for model in models:  # Both databases check foreign keys only at the end.
            rows.load(model, tables(model), connections[DEFAULT_DB_ALIAS])
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        extracted = Exists(Feature.objects.filter(photo=OuterRef("photo")))
        File.objects.filter(~extracted, status=File.Status.READY).update(status=File.Status.PENDING)
        # Before the commit, so that a crash leaves no index rather than a wrong one.
        for store in catching_up.stores():
            store.delete()
