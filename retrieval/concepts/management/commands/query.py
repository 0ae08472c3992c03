import gc
import json
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from retrieval.concepts.listing import Listing
from retrieval.concepts.query import Model
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.query_options import OPTION_NAMES, UNMET, add_goal_arguments, figures
from retrieval.concepts.search import run_query, summary
from retrieval.library.commands import TesseraCommand, add_filter_arguments, json_array, validated

_FIGURES = {"predicted": "Predicted", "calibrated": "Calibrated model", "measured": "Measured"}


class Command(TesseraCommand):
    help = "Search by concept, and predict how good the results are."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("q", metavar="TEXT", nargs="+", help="such as 'sky 20-40, no people'")
        add_goal_arguments(parser)
        parser.add_argument(
            "--model",
            choices=[model.value for model in Model],
            help="default: calibrated, or simulation if -p or -q is given",
        )
        parser.add_argument("--seed", metavar="N", help="of the simulation")
        parser.add_argument("--rule", help="run this threshold (p0.8) or system query (18-34)")
        add_filter_arguments(parser)

    def run(self, **options: Any) -> Any:
        gc.set_threshold(100_000)  # Every result is a dict and a list, in no cycle.
        form = validated(QueryForm, options | {"q": " ".join(options["q"])}, OPTION_NAMES)
        outcome = run_query(form.to_query())
        return summary(outcome) | {"results": Listing.of(outcome)}

    def json_parts(self, answer: Any) -> Iterator[str]:
        yield json.dumps(answer | {"results": []}, allow_nan=False).removesuffix("[]}")
        yield from json_array(answer["results"].json_arrays())
        yield "}"

    def lines(self, answer: Any) -> Iterator[str]:
        yield from answer["results"].lines()
        others = f" ({answer['not_searched']:,} not searched)" if answer["not_searched"] else ""
        yield f"{answer['count']:,} of {answer['searched']:,} photos{others}: {answer['reading']}."
        if not answer["minimums_met"]:
            yield UNMET
        for name, title in _FIGURES.items():
            if answer[name] and answer["searched"]:
                yield f"{title}: {figures(answer[name])}."
        yield answer["basis"]
