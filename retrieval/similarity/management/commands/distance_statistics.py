from collections.abc import Iterable
from typing import Any

from retrieval.library.commands import TesseraCommand
from retrieval.library.supervisor import wait_for
from retrieval.similarity import reports
from retrieval.similarity.insights import measure_distances
from retrieval.similarity.statistics_tables import tables


class Command(TesseraCommand):
    help = "Intrinsic dimensionality, correlation and share of each descriptor in this library."

    def run(self, **options: Any) -> Any:
        return wait_for(reports.begin(measure_distances), "Measuring").result

    def lines(self, answer: dict[str, Any]) -> Iterable[str]:
        yield f"{answer['pairs']:,} pairs of {answer['photos']:,} photos"
        for name in ("dimensionality", "correlations", "shares"):
            table = tables(answer)[name]
            yield "\n" + "  ".join(
                [f"{name.capitalize():19}", *(f"{h:>6}" for h in table.header[1:])]
            )
            for title, *values in table.rows:
                texts = ("–" if value is None else f"{value:.3f}" for value in values)
                cells = (
                    text.rjust(max(6, len(h)))
                    for text, h in zip(texts, table.header[1:], strict=True)
                )
                yield "  ".join([f"{title:19}", *cells])
