"""A signed-in client of a running web server, which times what it asks."""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from tests.product import Product, eventually

_CSRF = "c" * 32  # Any will do that the cookie and the header agree on.
_QUEUES = ("/admin/label/", "/admin/category/")


@dataclass(frozen=True)
class Body:
    kind: str
    content: bytes
    method: str = "POST"

    @classmethod
    def form(cls, fields: dict[str, Any]) -> "Body":
        return cls("application/x-www-form-urlencoded", urlencode(fields, doseq=True).encode())

    @classmethod
    def json(cls, value: dict[str, Any], method: str = "POST") -> "Body":
        return cls("application/json", json.dumps(value).encode(), method)

    @classmethod
    def upload(cls, field: str, file: Path) -> "Body":
        head = f'--X\r\nContent-Disposition: form-data; name="{field}"; filename="a.jpg"\r\n\r\n'
        content = head.encode() + file.read_bytes() + b"\r\n--X--\r\n"
        return cls("multipart/form-data; boundary=X", content)


@dataclass
class Client:
    port: int
    headers: dict[str, str]
    server_pid: int
    home: Path

    def __post_init__(self) -> None:
        self.connection = HTTPConnection("127.0.0.1", self.port, timeout=600)
        self.onward = ""  # Where the last answer redirected to.

    def milliseconds(self, url: str, body: Body | None = None) -> float:
        start = time.perf_counter()
        self.ask(url, body)
        return 1000 * (time.perf_counter() - start)

    def ask(self, url: str, body: Body | None = None) -> bytes:
        """A redirect is not followed."""
        method, content, headers = "GET", None, self.headers
        if body:
            method, content = body.method, body.content
            headers = headers | {"Content-Type": body.kind, "X-CSRFToken": _CSRF}
        self.connection.request(method, quote(url, safe="/?&=:,"), content, headers)
        response = self.connection.getresponse()
        answer, self.onward = response.read(), response.getheader("Location", "")
        goes_on = self.onward.startswith(_QUEUES) or (body and "sign-in" not in self.onward)
        form_again = body and "text/html" in response.getheader("Content-Type", "") and answer
        done = goes_on if response.status == 302 else response.status < 300 and not form_again
        assert done, (url, response.status, answer[:300])
        return answer


@contextmanager
def serving(product: Product) -> Iterator[Client]:
    with socket.create_server(("127.0.0.1", 0)) as trial:
        port = trial.getsockname()[1]
    token, link = (product.run(name).stdout.strip() for name in ("token", "login_link"))
    server = product.spawn("serve", "--port", port)
    try:
        cookie = eventually(lambda: _session_cookie(port, urlsplit(link).path))
        cookie += f"; tessera_csrf={_CSRF}"
        headers = {"Cookie": cookie, "Authorization": f"Bearer {token}"}
        yield Client(port, headers, server.pid, product.home)
    finally:
        server.kill()
        server.communicate()


def _session_cookie(port: int, link: str) -> str:
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", link)
    except ConnectionRefusedError:
        return ""
    cookies = connection.getresponse().headers.get_all("Set-Cookie", [])
    return "; ".join(cookie.partition(";")[0] for cookie in cookies)
