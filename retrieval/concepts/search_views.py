"""The Search page, and the pages that it leads to."""

import json
import os
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import push_url

from retrieval.access import Role, allow, role_of
from retrieval.concepts import holdings
from retrieval.concepts.demo import add_demo
from retrieval.concepts.layout_search import LayoutForm, run_layout
from retrieval.concepts.page.screen import GOALS, Screen
from retrieval.concepts.page.tiles import (
    PAGE,
    Tile,
    gallery_items,
    likelihood,
    likeness,
    photos_by_id,
    result_tiles,
)
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.search import as_json, run_query
from retrieval.fields import whole_number
from retrieval.htmx import HtmxRequest
from retrieval.library.filters import Filters, scope
from retrieval.library.forms import FilterForm
from retrieval.library.jobs import indexing_jobs
from retrieval.spreadsheets import csv_response, download


def _offset(request: HttpRequest) -> int:
    return whole_number(request.GET.get("offset"))


def _gallery(
    request: HttpRequest, tiles: list[Tile], total: int, parameters: str
) -> dict[str, Any]:
    here, following = f"{request.path}?{parameters}", _offset(request) + PAGE
    more = f"{here}&offset={following}" if following < total else ""
    items = gallery_items(tiles, here if role_of(request.user) == Role.OWNER else None)
    return {"tiles": tiles, "items": items, "total": total, "more": more}


def _wants_more(request: HtmxRequest) -> bool:
    return bool(request.htmx and _offset(request))


@allow(Role.VIEWER)
@require_GET
def search(request: HtmxRequest) -> HttpResponse:
    screen = Screen.of(request.GET)
    context: dict[str, Any] = {
        "screen": screen,
        "goals": GOALS,
        "library": scope(),
        "demo": lambda: scope(Filters(demo=True)),
        "indexing": indexing_jobs().exists,
    }
    if outcome := screen.outcome:
        matches = outcome.results.page(_offset(request), PAGE)
        tiles = result_tiles(matches, outcome.query.conditions, likelihood)
        context |= _gallery(request, tiles, len(outcome.results), screen.parameters)
    if _wants_more(request):
        return render(request, "concepts/_tiles.html", context)
    if not request.htmx:
        return render(request, "concepts/search.html", context)
    response = render(request, "concepts/_search.html", context)
    address = f"{reverse('concepts:search')}?{screen.parameters}"
    return push_url(response, address) if outcome and outcome.searched else response


@allow(Role.VIEWER)
@require_GET
def export(request: HttpRequest, kind: str) -> HttpResponseBase:
    form = QueryForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain; charset=utf-8")
    query = form.to_query()
    results = as_json(run_query(query))["results"]
    if kind == "txt":
        return download("results.txt", "text/plain", (_line(each["path"]) for each in results))
    header = ["path", "probability", "labelled", *(each.text for each in query.conditions)]
    rows = ([r["path"], round(r["probability"], 4), r["labelled"], *r["coverage"]] for r in results)
    return csv_response("results.csv", header, rows)


def _line(path: str) -> bytes:
    """A name that holds a line break is written as a JSON string, so that it stays one line."""
    return os.fsencode(json.dumps(path) if "\n" in path or "\r" in path else path) + b"\n"


@allow(Role.VIEWER)
@require_GET
def browse(request: HtmxRequest) -> HttpResponse:
    """The photos that pass the filters alone, newest first."""
    form = FilterForm(request.GET)
    found = np.flatnonzero(scope(form.to_filters()).mask)[::-1] if form.is_valid() else np.empty(0)
    ids = found[_offset(request) :][:PAGE].tolist()
    photos = photos_by_id(ids)
    tiles = [Tile(photos[pk], caption=str(photos[pk])) for pk in ids if pk in photos]
    context = {"form": form} | _gallery(request, tiles, len(found), _parameters(request))
    template = "concepts/_tiles.html" if _wants_more(request) else "concepts/browse.html"
    return render(request, template, context)


@allow(Role.VIEWER)
@require_GET
def layout(request: HtmxRequest) -> HttpResponse:
    form = LayoutForm(request.GET)
    context: dict[str, Any] = {"form": form, "concepts": holdings.vocabulary().aliases}
    if form.is_valid():
        outcome = run_layout(form.to_query())
        matches = outcome.results.page(_offset(request), PAGE)
        tiles = result_tiles(matches, list(outcome.query.painted), likeness)
        context |= _gallery(request, tiles, len(outcome.results), _parameters(request))
    template = "concepts/_tiles.html" if _wants_more(request) else "concepts/layout.html"
    return render(request, template, context)


def _parameters(request: HttpRequest) -> str:
    parameters = request.GET.copy()
    parameters.pop("offset", None)
    return parameters.urlencode()


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    add_demo()
    return redirect("library:library")
