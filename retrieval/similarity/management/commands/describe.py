from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.folders import resolve
from retrieval.similarity.describing import describe_image
from retrieval.similarity.examples import decoded, opened
from retrieval.vision.mpeg7 import xml
from retrieval.vision.mpeg7.descriptors import Descriptors


def _describe(path: Path) -> Descriptors:
    try:
        with opened(path) as file:
            return describe_image(decoded(file).image)
    except LibraryError as error:
        raise LibraryError(f"{path}: {error}") from error


class Command(TesseraCommand):
    help = "Print the five MPEG-7 descriptors of each picture, as indexing computes them."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", type=resolve)
        parser.add_argument("--xml", action="store_true", help="answer with one MPEG-7 document")

    def run(self, **options: Any) -> list[dict[str, Any]] | str:
        described = [(path, _describe(path)) for path in options["files"]]
        if options["xml"]:
            return xml.write(xml.Record(each, path.as_uri()) for path, each in described)
        return [
            {"path": str(path), **{name: codes.tolist() for name, codes in vars(each).items()}}
            for path, each in described
        ]

    def lines(self, answer: list[dict[str, Any]] | str) -> Iterable[str]:
        if isinstance(answer, str):
            yield answer
            return
        for each in answer:
            yield each.pop("path")
            yield from (f"  {name}: {' '.join(map(str, codes))}" for name, codes in each.items())
