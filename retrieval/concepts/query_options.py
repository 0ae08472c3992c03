"""What the commands `query` and `predict` share."""

from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser

from retrieval.concepts.prediction.binomial import Distribution
from retrieval.concepts.prediction.candidates import Goal

# Form fields that the command line knows by another name.
OPTION_NAMES = {"q": "query", "rate_p": "p", "rate_q": "q", "low": "interval", "up": "interval"}
UNMET = "Nothing meets the minimums; this is the nearest."


def add_goal_arguments(parser: CommandParser) -> None:
    parser.add_argument("--goal", choices=[goal.value for goal in Goal], help="default: joint")
    parser.add_argument("--min-precision", metavar="X")
    parser.add_argument("--min-recall", metavar="X")
    parser.add_argument("-p", dest="rate_p", metavar="P", help="chance of detecting a true patch")
    parser.add_argument("-q", dest="rate_q", metavar="Q", help="chance of rejecting a false one")
    parser.add_argument("--distribution", choices=[each.value for each in Distribution])


def figures(answer: Mapping[str, Any]) -> str:
    def one(name: str) -> str:
        span = answer.get(f"{name}_interval")
        likely = f" ({100 * span[0]:.0f}–{100 * span[1]:.0f})" if span else ""
        return f"{name} {100 * answer[name]:.{0 if span else 2}f} %{likely}"

    return f"{one('precision')}, {one('recall')}"
