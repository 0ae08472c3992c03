"""Making a home ready for use, whether it is new or from an earlier release."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from filelock import FileLock

from retrieval.library import folders, pipeline
from retrieval.library.errors import LibraryError


def prepare() -> None:
    with FileLock(settings.HOME / ".prepare.lock"):
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        refuse_newer(applied, executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if applied:
                copy_database("before-upgrade")
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        folders.follow_home()
        for contribution in pipeline.contributions.values():
            contribution.set_up()


def refuse_newer(applied: Collection[tuple[str, str]], loader: MigrationLoader, what: str) -> None:
    replaced = {key for each in loader.replacements.values() for key in each.replaces}
    if unknown := sorted(set(applied) - set(loader.disk_migrations) - replaced):
        raise LibraryError(
            f"{what} is from a newer release of Tessera (it has {'.'.join(unknown[-1])}). "
            "Upgrade Tessera to use it."
        )


def copy_database(occasion: str) -> Path | None:
    """Keep an SQLite database as it is now. PostgreSQL's copies are its administrator's."""
    if connection.vendor != "sqlite":
        return None
    path = settings.HOME / "copies" / f"{timezone.now():%Y-%m-%d-%H%M%S}-{occasion}.sqlite3"
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name("unfinished")
    connection.ensure_connection()
    try:
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
        return draft.replace(path)
    except sqlite3.Error as error:
        raise LibraryError(f"The database cannot be copied to {path.parent}: {error}") from error
    finally:
        draft.unlink(missing_ok=True)
