"""A list of photos that is loaded page by page as one scrolls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe

from retrieval.access import Role, role_of
from retrieval.concepts.page.tiles import Tile
from retrieval.fields import whole_number
from retrieval.htmx import HtmxRequest

PAGE = 24


@dataclass(frozen=True)
class Gallery:
    """The `tiles` from `offset` on, of the `total` that `address` finds."""

    tiles: list[Tile]
    offset: int
    total: int
    address: str
    may_fix: bool

    @classmethod
    def of(
        cls,
        request: HtmxRequest,
        total: int,
        tiles: Callable[[int, int], list[Tile]],
        parameters: str | None = None,
    ) -> Self:
        """`tiles` takes an offset and a limit. `parameters` stand in for the request's own."""
        if parameters is None:
            own = request.GET.copy()
            own.pop("offset", None)
            parameters = own.urlencode()
        offset = _offset(request)
        if offset >= total and not request.htmx:  # The list has shrunk since the link was made.
            offset = 0
        address, may_fix = f"{request.path}?{parameters}", role_of(request.user) == Role.OWNER
        return cls(tiles(offset, PAGE), offset, total, address, may_fix)

    @property
    def more(self) -> str:
        following = self.offset + PAGE
        return f"{self.address}&offset={following}" if following < self.total else ""

    @property
    def items(self) -> SafeString:
        back = f"{self.address}&offset={self.offset}#results" if self.offset else self.address
        return mark_safe("".join(tile.item(back if self.may_fix else "") for tile in self.tiles))


def wants_more(request: HtmxRequest) -> bool:
    return bool(request.htmx and _offset(request))


def page_or_more(request: HtmxRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, "concepts/_tiles.html" if wants_more(request) else template, context)


def _offset(request: HttpRequest) -> int:
    return whole_number(request.GET.get("offset"))
