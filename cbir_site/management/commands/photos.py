from collections.abc import Iterator
from itertools import islice
from typing import Any

from cbir_site.inventory import describe_files
from retrieval.library.commands import TesseraCommand
from retrieval.library.models import File


class Command(TesseraCommand):
    help = "List every file with its status, its labels and what was detected in it."

    def run(self, **options: Any) -> list[dict[str, Any]]:
        files = File.objects.select_related("photo").order_by("path").iterator()
        batches = iter(lambda: list(islice(files, 5000)), [])
        return [entry for batch in batches for entry in describe_files(batch)]

    def lines(self, answer: list[dict[str, Any]]) -> Iterator[str]:
        for entry in answer:
            coverage = {name: digits.count("1") for name, digits in entry["patches"].items()}
            found = ", ".join(f"{name} {share} %" for name, share in coverage.items() if share)
            yield f"{entry['status']:<8} {entry['path']}  {entry['reason'] or found}"
