"""The Search page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django_htmx.http import push_url

from retrieval.access import Role, allow
from retrieval.concepts.page.gallery import Gallery, wants_more
from retrieval.concepts.page.screen import Screen
from retrieval.concepts.page.tiles import search_tiles
from retrieval.htmx import HtmxRequest
from retrieval.library.filters import Filters, scope
from retrieval.library.jobs import indexing_jobs


@allow(Role.VIEWER)
@require_GET
def search(request: HtmxRequest) -> HttpResponse:
    screen = Screen.of(request.GET)
    context: dict[str, Any] = {
        "screen": screen,
        "library": scope(),
        "demo": lambda: scope(Filters(demo=True)),
        "indexing": indexing_jobs().exists,
    }
    if outcome := screen.outcome:
        context["gallery"] = Gallery.of(
            request,
            len(outcome.results),
            lambda offset, limit: search_tiles(outcome.query, outcome.results.page(offset, limit)),
            screen.parameters,
        )
    if wants_more(request):
        return render(request, "concepts/_tiles.html", context)
    if not request.htmx:
        return render(request, "concepts/search.html", context)
    response = render(request, "concepts/_search.html", context)
    searched = outcome and outcome.searched
    return push_url(response, context["gallery"].address) if searched else response
