from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from cbir_site.backups.writing import write_backup
from retrieval.library.commands import TesseraCommand
from retrieval.library.folders import resolve


class Command(TesseraCommand):
    help = "Write one archive of all that cannot be derived. Tessera may keep running."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE")

    def run(self, **options: Any) -> dict[str, Any]:
        path = resolve(options["file"])
        return {"path": str(path), **asdict(write_backup(path)), "bytes": path.stat().st_size}

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        yield (
            f"Wrote {answer['path']}: {sum(answer['rows'].values()):,} rows and "
            f"{answer['files']:,} files, {answer['bytes'] / 1e6:,.1f} MB. "
            "The photos in your own folders are not in it."
        )
