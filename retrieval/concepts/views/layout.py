"""The page on which a layout is painted."""

from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.concepts import holdings
from retrieval.concepts.layout_search import LayoutForm, run_layout
from retrieval.concepts.page.gallery import Gallery, page_or_more
from retrieval.concepts.page.tiles import layout_tiles
from retrieval.htmx import HtmxRequest


@allow(Role.VIEWER)
@require_GET
def layout(request: HtmxRequest) -> HttpResponse:
    form = LayoutForm(request.GET)
    context: dict[str, Any] = {"form": form, "concepts": holdings.vocabulary().aliases}
    if form.is_valid():
        query = form.to_query()
        results = run_layout(query).results
        context["gallery"] = Gallery.of(
            request,
            len(results),
            lambda offset, limit: layout_tiles(list(query.painted), results.page(offset, limit)),
        )
    return page_or_more(request, "concepts/layout.html", context)
