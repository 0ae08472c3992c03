from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from evaluation.experiments import running
from evaluation.experiments.table import Table
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.supervisor import wait_for
from retrieval.spreadsheets import csv_parts


class Command(TesseraCommand):
    help = "Run the experiments of Vogel and Schiele on the labelled photos."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        parser.add_argument("--csv", type=Path, metavar="FOLDER", help="write each table there")

    def run(self, **options: Any) -> Any:
        if options["seed"] < 0:
            raise LibraryError("seed: It cannot be negative.")
        if folder := options["csv"]:
            folder.mkdir(parents=True, exist_ok=True)
        job = wait_for(running.begin(options["seed"]), "Experiments")
        for table in running.tables_of(job) if folder else ():
            text = "".join(csv_parts(table.columns, table.rows))
            (folder / f"{table.name}.csv").write_text(text, "utf-8-sig", newline="")
        return job.result

    def lines(self, answer: Any) -> Iterator[str]:
        for table in (Table(**fields) for fields in answer["tables"]):
            yield from (table.title, table.reading)
            yield from [f"({len(table.rows)} rows: use --csv)"] if table.is_long else table.lines()
            yield ""
