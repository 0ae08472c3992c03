"""A signed-in client of a running web server, which times what it asks."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

from tests.product import Product, eventually


@dataclass
class Client:
    port: int
    headers: dict[str, str]
    server_pid: int

    def __post_init__(self) -> None:
        self.connection = HTTPConnection("127.0.0.1", self.port, timeout=120)

    def milliseconds(self, url: str, upload: Path | None = None) -> float:
        method, body, headers = "GET", None, self.headers
        if upload:
            head = b'--X\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
            method, body = "POST", head + upload.read_bytes() + b"\r\n--X--\r\n"
            headers = headers | {"Content-Type": "multipart/form-data; boundary=X"}
        start = time.perf_counter()
        self.connection.request(method, quote(url, safe="/?&=:"), body, headers)
        response = self.connection.getresponse()
        content = response.read()
        to_next_photo = response.getheader("Location", "").startswith("/admin/label/")
        assert response.status == 200 or to_next_photo, (url, response.status, content[:300])
        return 1000 * (time.perf_counter() - start)


@contextmanager
def serving(product: Product) -> Iterator[Client]:
    with socket.create_server(("127.0.0.1", 0)) as trial:
        port = trial.getsockname()[1]
    token, link = (product.run(name).stdout.strip() for name in ("token", "login_link"))
    server = product.spawn("serve", "--port", port)
    try:
        cookie = eventually(lambda: _session_cookie(port, urlsplit(link).path))
        yield Client(port, {"Cookie": cookie, "Authorization": f"Bearer {token}"}, server.pid)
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
