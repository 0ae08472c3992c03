from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from retrieval.concepts.labelling.exporting import export
from retrieval.concepts.labelling.importing import library_names
from retrieval.concepts.models import Concept, Label
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.folders import resolve
from retrieval.library.paths import write_atomically


class Command(TesseraCommand):
    help = "Write the labels as masks and a classes file, which import_labels reads back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder")
        parser.add_argument("--concept", action="append", default=[], help="only this; repeatable")

    def run(self, **options: Any) -> dict[str, Any]:
        folder = resolve(options["folder"])
        if folder.exists() and any(folder.iterdir()):
            raise LibraryError(f"{folder} is not empty.")
        names = set(library_names(options["concept"]).values())
        if lacking := names - set(Concept.objects.values_list("name", flat=True)):
            raise LibraryError(f"There is no concept called “{min(lacking)}”.")
        labels = Label.objects.filter(concept__name__in=names) if names else Label.objects.all()
        for name, content in export(labels):
            write_atomically(folder / name, content)
        return {
            "photos": labels.values("photo").distinct().count(),
            "labels": labels.count(),
            "masks": str(folder / "masks"),
            "classes": str(folder / "classes.csv"),
        }

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        yield "{labels:,} labels on {photos:,} photos are in {masks} and {classes}.".format(
            **answer
        )
