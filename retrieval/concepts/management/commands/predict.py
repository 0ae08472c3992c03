from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from retrieval.concepts.query_form import PredictionForm
from retrieval.concepts.query_options import OPTION_NAMES, UNMET, add_goal_arguments, figures
from retrieval.concepts.search import predict
from retrieval.library.commands import TesseraCommand, validated


class Command(TesseraCommand):
    help = "The best system query for a detector with the given p and q, by the binomial model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--interval", nargs=2, metavar=("LOW", "UP"), required=True)
        add_goal_arguments(parser)
        parser.add_argument(
            "--concept", help="whose distribution to use, unless it is uniform (default: sky)"
        )

    def run(self, **options: Any) -> Any:
        low, up = (end.removesuffix("%") for end in options["interval"])
        form = validated(PredictionForm, options | {"low": low, "up": up}, OPTION_NAMES)
        return predict(form.to_query())

    def lines(self, answer: Any) -> Iterator[str]:
        low, up = answer["system_query"]
        yield f"System query {low}–{up}: {figures(answer)}."
        if answer["concept"]:
            yield f"For {answer['concept']} in this library; --concept names another."
        if not answer["minimums_met"]:
            yield UNMET
