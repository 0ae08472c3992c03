from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from cbir_site import sign_in
from retrieval.access import Role
from retrieval.library.commands import TesseraCommand


class Command(TesseraCommand):
    help = "Add a user, or change one's role, and print a sign-in link."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--role", choices=[role.value for role in Role], default="viewer")

    def run(self, **options: Any) -> str:
        name = User._meta.get_field("username").clean(options["name"], None)
        return sign_in.link_for(sign_in.ensure_user(name, Role(options["role"])))
