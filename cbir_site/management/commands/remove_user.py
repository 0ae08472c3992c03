from typing import Any

from django.core.management.base import CommandParser

from cbir_site import sign_in
from retrieval.library.commands import TesseraCommand


class Command(TesseraCommand):
    help = "End a user's sessions, links, password and tokens. Their labels stay."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def run(self, **options: Any) -> str:
        sign_in.shut_out(user := sign_in.user_named(options["name"]))
        return f"{user} can no longer sign in."
