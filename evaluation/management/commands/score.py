from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from django.core.management.base import CommandParser

from evaluation.scoring import trec
from evaluation.scoring.runs import score_run
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError

Content = TypeVar("Content")


class Command(TesseraCommand):
    help = "Score a TREC run against TREC qrels by ANMRR: 0 is best, 1 is worst."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("qrels", metavar="QRELS", type=Path)
        parser.add_argument("run", metavar="RUN", type=Path)
        parser.add_argument(
            "--adapted", metavar="K", type=int, help="assume K relevant photos for every query"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        if options["adapted"] is not None and not 1 <= options["adapted"] <= 10**9:
            raise LibraryError("--adapted takes a number of results from 1 to 1,000,000,000.")
        qrels, run = _read(options["qrels"], trec.read_qrels), _read(options["run"], trec.read_run)
        try:
            score = score_run(qrels, run, options["adapted"])
        except trec.TrecError as error:
            raise LibraryError(error) from error
        for warning in score.warnings:
            self.stderr.write(warning)
        return {"anmrr": score.anmrr, "per_query": score.per_query}

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        for query, value in answer["per_query"].items():
            yield f"{value:.4f}  {query}"
        yield f"{answer['anmrr']:.4f}  ANMRR of {len(answer['per_query'])} queries"


def _read(path: Path, reader: Callable[[bytes], Content]) -> Content:
    with path.open("rb") as file:
        try:
            return reader(file.read(trec.MAX_BYTES + 1))
        except trec.TrecError as error:
            raise LibraryError(f"{path}: {error}") from error
