import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from django.core.management.base import CommandParser

from evaluation.studies.all_queries import score_measures
from evaluation.studies.ground_truth import parent_folder
from retrieval.library.commands import TesseraCommand, validated
from retrieval.library.errors import LibraryError
from retrieval.library.folders import resolve
from retrieval.library.forms import FilterForm
from retrieval.similarity.saved_measures import measure_named, measure_names


class Command(TesseraCommand):
    help = "ANMRR of each measure on an indexed folder whose photos are sorted into categories."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", type=resolve)
        parser.add_argument(
            "--category",
            metavar="REGEX",
            help="what it matches in a file's name is the category (default: the file's folder)",
        )
        parser.add_argument("--measure", action="append", metavar="M", help="default: all")
        parser.add_argument("-k", type=int, default=30, metavar="N", help="default: 30")
        parser.add_argument(
            "--queries", type=int, default=3000, metavar="N", help="at most; default: 3000"
        )

    def run(self, **options: Any) -> list[dict[str, Any]]:
        if min(options["k"], options["queries"]) < 1:
            raise LibraryError("-k and --queries must be 1 or more.")
        validated(FilterForm, {"folder": str(options["folder"])})
        measures = {name: measure_named(name) for name in options["measure"] or measure_names()}
        category_of = _by_name(options["category"]) if options["category"] else parent_folder
        rows = score_measures(
            measures, options["folder"], category_of, options["k"], options["queries"]
        )
        return [asdict(row) for row in rows]

    def lines(self, answer: list[dict[str, Any]]) -> Iterator[str]:
        yield "{queries:,} queries on {photos:,} photos. A lower ANMRR is better.".format(
            **answer[0]
        )
        yield "adapted  standard  precision  measure"
        for row in answer:
            yield "{adapted:7.3f}  {standard:8.3f}  {precision:9.3f}  {measure}".format(**row)


def _by_name(pattern: str) -> Callable[[str], str | None]:
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise LibraryError(f"--category is not a regular expression: {error}.") from error
    return lambda path: found[0] if (found := search(PurePath(path).name)) else None
