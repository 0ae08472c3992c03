from argparse import ArgumentTypeError
from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandParser

from retrieval.library.commands import TesseraCommand, add_filter_arguments, validated
from retrieval.library.folders import resolve
from retrieval.similarity import examples
from retrieval.similarity.finding import as_json, find_similar
from retrieval.similarity.forms import SimilarityForm
from retrieval.similarity.measures import DESCRIPTORS


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    name = name.strip().lower().replace("-", "_")
    if name not in DESCRIPTORS or not value:
        raise ArgumentTypeError(f"write NAME=NUMBER, with one of {', '.join(DESCRIPTORS)}")
    return name, value


class Command(TesseraCommand):
    help = "Find the library's photos that are most like each file."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE", type=resolve, help="a picture, or MPEG-7 XML")
        add("-k", metavar="N", help="how many (default: 30, or all within the radius)")
        add("--radius", metavar="R", help="the largest distance")
        add("--measure", metavar="M", help="default, learned, cophir, cophir-log or a saved one")
        add("--where", metavar="TEXT", help="a concept query, such as 'no people'")
        add("--category", metavar="C", help="use its weights; 'auto' takes the suggested one")
        for option in ("--weight", "--base"):
            add(option, metavar="DESCRIPTOR=X", type=_assignment, action="append", default=[])
        add("--aggregation", metavar="sum|log")
        add("--normalisation", metavar="basic|equal")
        add("--crop", metavar="L,T,R,B", help="in per cent of the picture")
        for option in ("--like", "--dislike"):
            add(option, metavar="ID", action="append", help="a result's id; may be repeated")
        add_filter_arguments(parser)

    def run(self, **options: Any) -> list[dict[str, Any]]:
        bases = {f"{name}_base": value for name, value in options["base"]}
        form = validated(SimilarityForm, options | dict(options["weight"]) | bases)
        query, crop = form.to_query(), form.cleaned_data["crop"]
        found = (
            (path, examples.of_path(path, crop, learned=query.may_use_learned))
            for path in options["files"]
        )
        return [{"query": str(path), **as_json(find_similar(each, query))} for path, each in found]

    def lines(self, answer: list[dict[str, Any]]) -> Iterable[str]:
        for each in answer:
            note = f", {each['not_searched']:,} not searched" if each["not_searched"] else ""
            note += f", weights for {each['category']}" if each["category"] else ""
            yield f"{each['query']}: {each['count']:,} of {each['searched']:,} photos{note}"
            yield from (
                f"{result['distance']:10.4f}  {result['path']}" for result in each["results"]
            )
