from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from cbir_site.backups.restoring import restore_backup
from retrieval.library.commands import TesseraCommand
from retrieval.library.folders import resolve
from retrieval.library.models import Photo


class Command(TesseraCommand):
    help = "Read a backup into this home. The next `index` or `start` rebuilds the rest."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE")
        parser.add_argument("--force", action="store_true", help="replace a library that is in use")

    def run(self, **options: Any) -> dict[str, Any]:
        copy = restore_backup(resolve(options["file"]), force=options["force"])
        return {"photos": Photo.objects.count(), "replaced": copy and str(copy)}

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        yield f"Restored {answer['photos']:,} photos. `index` or `start` makes them searchable."
        if answer["replaced"]:
            yield f"The database that was here is kept as {answer['replaced']}."
