from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandError, CommandParser

from retrieval.library import audit, indexing, jobs
from retrieval.library.commands import TesseraCommand
from retrieval.library.supervisor import finish_indexing


class Command(TesseraCommand):
    help = "Audit the database, the index and the thumbnails. Fails if something is wrong."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repair", action="store_true", help="rebuild what can be derived")

    def run(self, **options: Any) -> dict[str, Any]:
        self.warn_of_set_up()
        found = remaining = audit.problems()
        if options["repair"] and any(problem.repairable for problem in found):
            audit.begin_repair()
            finish_indexing("Repairing")
            remaining = audit.problems()
        elif found and jobs.indexing_jobs().exists() and not indexing.failure():
            self.stderr.write("Indexing is not finished, and may yet put this right.")
        return {
            "problems": [asdict(problem) for problem in remaining],
            "repaired": [asdict(problem) for problem in found if problem not in remaining],
        }

    def answer(self, answer: dict[str, Any], as_json: bool) -> None:
        super().answer(answer, as_json)
        if any(problem["repairable"] for problem in answer["problems"]):
            raise CommandError("Something is wrong; `verify --repair` rebuilds what is derived.")
        if answer["problems"]:
            raise CommandError("Something is wrong that cannot be rebuilt.")

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        yield from (f"{each['part']}: {each['text']} Repaired." for each in answer["repaired"])
        yield from (f"{each['part']}: {each['text']}" for each in answer["problems"])
        if not answer["problems"]:
            yield "The database, the index and the thumbnails are sound."
