from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from retrieval.concepts.teaching.forms import TeachForm
from retrieval.concepts.teaching.tasks import begin_teaching
from retrieval.library.commands import TesseraCommand, validated
from retrieval.library.supervisor import wait_for

_FIGURES = {
    "p": "p, its patches that are found",
    "q": "q, other patches left alone",
    "iou": "IoU, overlap with the labels",
    "count_error": "Count error, patches per photo",
}


class Command(TesseraCommand):
    help = "Train a concept's detector on its labels, and apply it to the whole library."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("concept")
        parser.add_argument(
            "--force", action="store_true", help="use it even if it measures worse than the old one"
        )

    def run(self, **options: Any) -> Any:
        job = begin_teaching(**validated(TeachForm, options).cleaned_data)
        return wait_for(job, "Teaching").result

    def lines(self, answer: Any) -> Iterator[str]:
        if answer["in_use"]:
            yield f"“{answer['concept']}” is now searched with the new detector."
        else:
            yield (
                "The new detector measures worse (IoU {new:.3f} against {old:.3f}), so the old one "
                "stays. Add --force to use it anyway.".format(**answer["compared_iou"])
            )
        yield f"Measured on {answer['tested']:,} of {answer['labels']:,} labelled photos:"
        for name, meaning in _FIGURES.items():
            if answer[name] is not None:
                ends = answer[f"{name}_interval"]
                spread = " ({:.3f} to {:.3f})".format(*ends) if ends else ""
                yield f"  {meaning}: {answer[name]:.3f}{spread}"
        if answer["provisional"]:
            yield "Provisional: label a random sample with the “Check the accuracy” queue."
