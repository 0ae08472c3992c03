"""Where the web server listens."""

import errno
import ipaddress
import socket
from dataclasses import dataclass

from django.core.management.base import CommandParser

from retrieval.library.errors import LibraryError


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family, backlog=1024)
        except (OSError, OverflowError) as error:
            if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
                raise LibraryError(
                    f"Port {self.port} is in use. If that is Tessera, `login_link` "
                    f"prints a way in; otherwise choose another, as with --port {self.port + 1}."
                ) from error
            raise LibraryError(
                f"Cannot listen on {self.host}, port {self.port}: {error}"
            ) from error

    @property
    def everywhere(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_unspecified
        except ValueError:
            return False

    @property
    def name(self) -> str:
        """The host as a browser should ask for it."""
        if self.everywhere:
            return socket.gethostname().lower()
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def url(self) -> str:
        return f"http://{self.name}:{self.port}"


def add_endpoint_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
