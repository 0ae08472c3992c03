"""Results and ticked photos as a table or as a list of paths."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpRequest, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.concepts.listing import Listing
from retrieval.concepts.page import ticks
from retrieval.concepts.query import Outcome
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.search import run_query
from retrieval.library.locations import locations
from retrieval.spreadsheets import csv_response, download, in_chunks

_BATCH = 20_000


@allow(Role.VIEWER)
@require_GET
def results(request: HttpRequest, kind: str) -> HttpResponseBase:
    form = QueryForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain; charset=utf-8")
    query = form.to_query()
    found = _in_batches(run_query(query))
    if kind == "txt":
        return _path_list("results.txt", (each["path"] for each in found))
    header = ["path", "probability", "labelled", *(each.text for each in query.conditions)]
    rows = ([r["path"], round(r["probability"], 4), r["labelled"], *r["coverage"]] for r in found)
    return csv_response("results.csv", header, rows)


@allow(Role.VIEWER)
@require_GET
def ticked(request: HttpRequest, kind: str) -> HttpResponseBase:
    photos = ticks.photos(request)
    paths = locations([photo.pk for photo in photos])
    if kind == "txt":
        return _path_list("ticked.txt", paths)
    header = ["path", "title", "width", "height", "taken", "keywords"]
    rows = (
        [
            path,
            photo.title,
            photo.width,
            photo.height,
            photo.taken and f"{photo.taken:%Y-%m-%d %H:%M:%S}",
            ", ".join(photo.keywords),
        ]
        for photo, path in zip(photos, paths, strict=True)
    )
    return csv_response("ticked.csv", header, rows)


def _in_batches(outcome: Outcome) -> Iterator[dict[str, Any]]:
    for offset in range(0, len(outcome.results), _BATCH):
        yield from Listing.of(outcome, offset, _BATCH).records()


def _path_list(name: str, paths: Iterable[str]) -> HttpResponseBase:
    """A name that holds a line break is written as a JSON string, so that it stays one line."""
    lines = (json.dumps(path) if "\n" in path or "\r" in path else path for path in paths)
    return download(name, "text/plain", in_chunks(os.fsencode(line) + b"\n" for line in lines))
