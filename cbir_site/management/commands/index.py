import gc
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from retrieval.concepts.demo import add_demo
from retrieval.library import indexing
from retrieval.library.backbone import fetch_model
from retrieval.library.commands import TesseraCommand
from retrieval.library.folders import resolve
from retrieval.library.models import File, Folder
from retrieval.library.supervisor import finish_indexing


class Command(TesseraCommand):
    help = "Add folders to the library and index what is new or changed in them."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folders", nargs="*", metavar="FOLDER", help="default: all known ones")
        parser.add_argument("--demo", action="store_true", help="add 200 generated landscapes")

    def run(self, **options: Any) -> dict[str, Any]:
        gc.set_threshold(100_000)  # A scan makes a few tuples for every file, and no cycles.
        paths = [resolve(folder) for folder in options["folders"]]
        self.warn_of_set_up()
        started = timezone.now()
        indexing.begin(paths)
        if options["demo"]:
            add_demo()
        fetch_model()
        finish_indexing("Indexing")
        for folder in Folder.objects.all():
            if folder.offline:
                remedy = "If it has moved, use `folders --move`."
                self.stderr.write(f"{folder} is offline. {folder.outlook()} {remedy}")
            else:
                for problem in folder.problem.splitlines():
                    self.stderr.write(f"Could not read {problem}")
        files = indexing.files_in(paths)
        ready = files.filter(status=File.Status.READY)
        indexed = ready.filter(read_at__gte=started).count()
        failed = files.filter(status__in=indexing.UNUSABLE).order_by("path")
        return {
            "indexed": indexed,
            "unchanged": ready.count() - indexed,
            "missing": files.filter(status=File.Status.MISSING).count(),
            "failed": list(failed.values("path", "reason")),
        }

    def lines(self, answer: dict[str, Any]) -> Iterator[str]:
        for failure in answer["failed"]:
            yield f"{failure['path']}: {failure['reason']}"
        yield (
            f"{answer['indexed']} indexed, {answer['unchanged']} unchanged, "
            f"{answer['missing']} missing, {len(answer['failed'])} failed."
        )
