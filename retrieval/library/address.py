"""Addresses: the one that links in messages and invitations begin with, and those of photos."""

from functools import cache

from django.conf import settings
from django.urls import reverse

from retrieval.library.paths import write_atomically

DEFAULT = "http://127.0.0.1:8000"


def remember(url: str) -> None:
    """Note where the server listens, for commands that print links."""
    write_atomically(settings.HOME / "address", url.encode())


def site_url() -> str:
    noted = settings.HOME / "address"
    return settings.PUBLIC_URL or (noted.read_text() if noted.exists() else DEFAULT)


def url_of(view: str, key: int | str) -> str:
    """`reverse` for a photo's id or digest, at a speed that suits a gallery."""
    return _url_pattern(view).format(key)


@cache
def _url_pattern(view: str) -> str:
    either = "7" * 64
    return reverse(view, args=[either]).replace(either, "{}")
