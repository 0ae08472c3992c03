import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from cbir_site.inventory import Entries, describe_in_batches
from retrieval.library.commands import TesseraCommand, json_array
from retrieval.library.models import File


class Command(TesseraCommand):
    help = "List every file with its status, its labels and what was detected in it."

    def run(self, **options: Any) -> Iterator[Entries]:
        return describe_in_batches(File.objects.order_by("path"))

    def json_parts(self, answer: Iterator[Entries]) -> Iterator[str]:
        return json_array(map(json.dumps, answer))

    def lines(self, answer: Iterator[Entries]) -> Iterator[str]:
        for entry in chain.from_iterable(answer):
            shown = ((name, digits) for name, digits in entry["patches"].items() if "1" in digits)
            found = ", ".join([f"{name} {digits.count('1')} %" for name, digits in shown])
            yield f"{entry['status']:<8} {entry['path']}  {entry['reason'] or found}"
