from typing import Any

from django.core.management.base import CommandParser

from cbir_site import sign_in
from retrieval.library.commands import TesseraCommand


class Command(TesseraCommand):
    help = "Print a sign-in link, good for 15 minutes."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", metavar="NAME", help="default: the owner")

    def run(self, **options: Any) -> str:
        return sign_in.link_for(sign_in.user_named(options["name"]))
