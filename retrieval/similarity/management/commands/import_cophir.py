from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.folders import resolve
from retrieval.similarity import cophir


class Command(TesseraCommand):
    help = "Add photos that are known by their MPEG-7 descriptors: CoPhIR records or MPEG-7 XML."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", metavar="PATH", type=resolve, help="an XML file, or a folder")
        add(
            "--thumbnails",
            metavar="FOLDER",
            type=resolve,
            help="if not beside the records: a tree with the same names",
        )
        add("--remove-all", action="store_true", help="take imported records out of the library")

    def run(self, **options: Any) -> dict[str, Any]:
        paths, thumbnails = options["paths"], options["thumbnails"]
        if options["remove_all"] == bool(paths):
            raise LibraryError("Give either the records to import, or --remove-all.")
        if options["remove_all"]:
            return {"removed": cophir.remove_records()}
        if missing := [path for path in [*paths, thumbnails] if path and not path.exists()]:
            raise LibraryError(f"{missing[0]} does not exist.")

        def thumbnail_for(file: Path) -> Path:
            root = next((path for path in paths if path in file.parents), file.parent)
            return (thumbnails or root) / file.relative_to(root)

        files = tqdm(cophir.record_files(paths), "Importing", unit=" files", disable=None)
        tally = cophir.import_records(files, thumbnail_for)
        if not tally.imported + tally.updated:
            first = tally.failed and "{path}: {reason}".format(**tally.failed[0])
            raise LibraryError(first or f"There are no XML files in {paths[0]}.")
        return asdict(tally)

    def lines(self, answer: dict[str, Any]) -> Iterable[str]:
        yield from ("{path}: {reason}".format(**each) for each in answer.pop("failed", []))
        yield ", ".join(f"{count:,} {what}" for what, count in answer.items()) + "."
