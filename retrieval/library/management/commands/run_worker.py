import os
import warnings
from typing import Any

from celery import current_app
from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand, CommandParser

from retrieval.library import presence
from retrieval.library.supervisor import end_with_parent


class Command(BaseCommand):
    help = "One Celery worker process, for a supervisor to start. Use `worker` instead."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        end_with_parent()
        presence.announce(options["name"])
        os.nice(5)  # Pages come first.
        # Celery objects to root, as in any container, on every start. No message here is pickled.
        warnings.simplefilter("ignore", SecurityWarning)
        current_app.Worker(
            hostname=f"tessera@{options['name']}",
            pool_cls="solo",  # No fork: the supervisor makes the processes, and replaces them.
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
