from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from cbir_site import sign_in
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError


class Command(TesseraCommand):
    help = "Print a sign-in link, good for 15 minutes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", metavar="NAME", help="default: the owner")

    def run(self, **options: Any) -> str:
        name = options["name"]
        user = User.objects.filter(username=name).first() if name else sign_in.owner()
        if user is None:
            raise LibraryError(f"There is no user {name}; `add_user` makes one.")
        return sign_in.link_for(user)
