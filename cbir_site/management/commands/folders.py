from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Count

from retrieval.library import folders, removing
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError
from retrieval.library.models import Folder
from retrieval.library.supervisor import finish_indexing


class Command(TesseraCommand):
    help = "List the library's folders, point one at its new place, or remove one."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        change = parser.add_mutually_exclusive_group()
        change.add_argument("--move", nargs=2, metavar=("OLD", "NEW"), help="no file is moved")
        change.add_argument("--remove", metavar="FOLDER", help="says what would go, unless --yes")
        parser.add_argument("--yes", action="store_true")

    def run(self, **options: Any) -> list[dict[str, Any]]:
        if options["move"]:
            folders.relocate(_known(options["move"][0]), options["move"][1])
            finish_indexing("Checking")
        elif options["remove"]:
            folder = _known(options["remove"])
            if not options["yes"]:
                raise LibraryError(f"{' '.join(removing.removal(folder))} Add --yes to go ahead.")
            removing.remove_folder(folder)
        listed = Folder.objects.annotate(file_count=Count("files")).order_by("path")
        return [*listed.values("path", "kind", "file_count", "offline", "problem")]

    def lines(self, answer: list[dict[str, Any]]) -> Iterator[str]:
        for folder in answer:
            offline = ", offline" if folder["offline"] else ""
            yield f"{folder['path']}  ({folder['file_count']:,} files{offline})"
            yield from (f"    {line}" for line in folder["problem"].splitlines())


def _known(path: str) -> Folder:
    if folder := Folder.objects.filter(path=folders.resolve(path)).first():
        return folder
    raise LibraryError(f"{path} is not one of the library's folders; `folders` lists them.")
