"""A backup from an earlier release, brought to today's schema by the release's own migrations."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler

from cbir_site.backups import rows
from cbir_site.backups.writing import table_entry

_ALIAS = "backup"


@contextmanager
def upgraded(archive: ZipFile, migrations: Collection[tuple[str, str]]) -> Iterator[rows.Tables]:
    """The archive's tables, after a stay in a scratch database that starts at `migrations`."""
    with scratch_database() as database:
        executor = MigrationExecutor(database)
        graph = executor.loader.graph
        # Naming a migration that a later target depends on would be read as a step back to it.
        latest = [key for key in migrations if not graph.node_map[key].children & {*migrations}]
        then = executor.migrate(sorted(latest)).apps
        with transaction.atomic(_ALIAS):
            for model in rows.all_models(then):
                with archive.open(table_entry(model)) as lines:
                    rows.load(model, lines, database)
        MigrationExecutor(database).migrate(graph.leaf_nodes())
        yield lambda model: rows.dump(model._base_manager.using(_ALIAS))


@contextmanager
def scratch_database() -> Iterator[BaseDatabaseWrapper]:
    with tempfile.TemporaryDirectory(dir=settings.HOME, prefix=".restore-") as folder:
        sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder, "rows.sqlite3")}
        with closing(ConnectionHandler({"default": {}, _ALIAS: sqlite})[_ALIAS]) as database:
            connections[_ALIAS] = database
            try:
                yield database
            finally:
                del connections[_ALIAS]
