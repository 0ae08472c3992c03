from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandParser

from cbir_site import sign_in
from cbir_site.models import ApiToken
from cbir_site.tokens import issue_token
from retrieval.library.commands import TesseraCommand
from retrieval.library.errors import LibraryError


class Command(TesseraCommand):
    help = "Print a new API token, or list or revoke tokens."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="whose role it has; default: the owner")
        parser.add_argument("--name", default="", help="a note of what it is for")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--list", action="store_true", help="list the tokens")
        instead.add_argument("--revoke", type=int, metavar="ID", help="an id that --list shows")

    def run(self, **options: Any) -> str | list[dict[str, Any]]:
        if options["revoke"] is not None:
            if not ApiToken.objects.filter(pk=options["revoke"]).delete()[0]:
                raise LibraryError(f"There is no token {options['revoke']}; --list shows them.")
        elif not options["list"]:
            return issue_token(sign_in.user_named(options["user"]), options["name"])
        return [
            {
                "id": token.pk,
                "user": token.user.username,
                "created": token.created_at.date().isoformat(),
                "name": token.name,
            }
            for token in ApiToken.objects.select_related("user").order_by("pk")
        ]

    def lines(self, answer: str | list[dict[str, Any]]) -> Iterable[str]:
        if isinstance(answer, str):
            return [answer]
        return ["  ".join(map(str, token.values())) for token in answer] or ["There are no tokens."]
