from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from retrieval.library import indexing
from retrieval.library.backbone import fetch_model
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.supervisor import Supervisor


class Command(TesseraCommand):
    help = "Run Celery workers alone, and rescan the folders on schedule."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--processes", type=int, default=settings.WORKERS, metavar="N")

    def run(self, **options: Any) -> None:
        if options["processes"] < 1:
            raise LibraryError("processes: At least one is needed.")
        fetch_model()
        indexing.begin()
        with Supervisor(options["processes"]) as supervisor:
            supervisor.run_forever(indexing.Upkeep())
