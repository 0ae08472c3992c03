from collections.abc import Iterable
from typing import Any

from retrieval.library.commands import TesseraCommand
from retrieval.library.supervisor import wait_for
from retrieval.similarity import reports
from retrieval.similarity.duplicates import copies_in, find_duplicates


class Command(TesseraCommand):
    help = "List the groups of exact and near copies, the largest file first. Deletes nothing."

    def run(self, **options: Any) -> list[list[dict[str, Any]]]:
        groups = wait_for(reports.begin(find_duplicates), "Comparing").result
        return [[each.as_json() for each in group] for group in copies_in(groups or [])]

    def lines(self, answer: list[list[dict[str, Any]]]) -> Iterable[str]:
        for group in answer:
            yield from ("{width:>6} × {height:<6} {path}".format(**each) for each in group)
            yield ""
        yield f"Groups of copies: {len(answer):,}."
