import argparse
from typing import Any, cast

from django.conf import settings
from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress.server import BaseWSGIServer, create_server

from cbir_site.listening import Endpoint, add_endpoint_arguments
from cbir_site.spooling import Channel
from retrieval.library.commands import TesseraCommand
from retrieval.library.supervisor import end_with_parent


class Command(TesseraCommand):
    help = "Run the web server alone."
    reads_index = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_endpoint_arguments(parser)
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def run(self, **options: Any) -> None:
        if options["supervised"]:
            end_with_parent()
        endpoint = Endpoint(options["host"], options["port"])
        settings.ALLOWED_HOSTS.append(endpoint.name)
        server = create_server(
            get_wsgi_application(),
            sockets=[endpoint.listen()],
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,  # `select` fails once a descriptor is numbered above 1023.
            url_scheme="https" if settings.BEHIND_TLS else "http",
            max_request_body_size=settings.MAX_UPLOAD_BYTES + 1_000_000,
            ident="Tessera",
        )
        cast(BaseWSGIServer, server).channel_class = Channel  # As it has one socket.
        server.run()
