"""Making a home ready for use, whether it is new or from an earlier release."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from retrieval.library import pipeline


def prepare() -> None:
    with FileLock(settings.HOME / ".prepare.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        for contribution in pipeline.contributions.values():
            contribution.set_up()
