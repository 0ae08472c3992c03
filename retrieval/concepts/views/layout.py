"""The page on which a layout is painted."""

from typing import Any

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.concepts import holdings
from retrieval.concepts.grid import SIDE
from retrieval.concepts.layout_search import LayoutForm, run_layout
from retrieval.concepts.page.gallery import Gallery, page_or_more
from retrieval.concepts.page.tiles import layout_tiles
from retrieval.htmx import HtmxRequest

# Layouts to start from, as the concept of each row from the top.
_EXAMPLES = {
    "Room for a title": ["sky"] * 5 + [""] * 5,
    "A sea horizon": ["sky"] * 4 + [""] + ["water"] * 5,
    "Hills beyond a meadow": ["sky"] * 2 + ["mountain"] * 4 + [""] + ["grass"] * 3,
}


@allow(Role.VIEWER)
@require_GET
def layout(request: HtmxRequest) -> HttpResponse:
    form = LayoutForm(request.GET)
    concepts = holdings.vocabulary().aliases
    examples = {
        title: _address(rows) for title, rows in _EXAMPLES.items() if set(rows) <= {"", *concepts}
    }
    context: dict[str, Any] = {"form": form, "concepts": concepts, "examples": examples}
    if form.is_valid():
        query = form.to_query()
        results = run_layout(query).results
        context["gallery"] = Gallery.of(
            request,
            len(results),
            lambda offset, limit: layout_tiles(list(query.painted), results.page(offset, limit)),
        )
    return page_or_more(request, "concepts/layout.html", context)


def _address(rows: list[str]) -> str:
    names = dict.fromkeys(filter(None, rows))
    paint = [f"{name}:{''.join(str(int(row == name)) * SIDE for row in rows)}" for name in names]
    return reverse("concepts:layout", query={"paint": paint})
