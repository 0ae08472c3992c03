"""The stylesheet in one response, which a browser keeps until it changes.

Linked as it is, tessera.css would hold up every page for a request per part.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django import template
from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

_PATH = "/static/css/all.css"  # Beside the parts, so that their relative addresses hold.

register = template.Library()


@cache
def _joined() -> bytes:
    folder = Path(settings.ASSETS, "static", "css")
    parts = re.findall(r'@import "(.+)";', (folder / "tessera.css").read_text("utf-8"))
    return b"".join((folder / name).read_bytes() for name in parts)


@register.simple_tag
@cache
def stylesheet_url() -> str:
    return f"{_PATH}?v={hashlib.sha256(_joined()).hexdigest()[:12]}"


def middleware(get_response: Handler) -> Handler:
    """Not a view, which would read the session and so vary with the cookies."""

    def handle(request: HttpRequest) -> HttpResponse:
        if request.path != _PATH:
            return get_response(request)
        forever = {"Cache-Control": "public, max-age=31536000, immutable"}
        return HttpResponse(_joined(), "text/css; charset=utf-8", headers=forever)

    return handle
