"""Results and ticked photos as a table or as a list of paths."""

import json
import os
from collections.abc import Iterable

from django.http import HttpRequest, HttpResponseBadRequest
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.batches import batched
from retrieval.concepts.listing import Listing
from retrieval.concepts.page import ticks
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.search import run_query
from retrieval.library.locations import locations
from retrieval.spreadsheets import LINES_PER_CHUNK, csv_response, download


@allow(Role.VIEWER)
@require_GET
def results(request: HttpRequest, kind: str) -> HttpResponseBase:
    form = QueryForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain; charset=utf-8")
    query = form.to_query()
    listing = Listing.of(run_query(query))
    if kind == "txt":
        return _path_list("results.txt", listing.paths)
    header = ["path", "probability", "labelled", *(each.text for each in query.conditions)]
    return csv_response("results.csv", header, listing.rows())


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


def _path_list(name: str, paths: Iterable[str]) -> HttpResponseBase:
    """A name that holds a line break is written as a JSON string, so that it stays one line."""
    lines = (json.dumps(path) if "\n" in path or "\r" in path else path for path in paths)
    chunks = (os.fsencode("\n".join(some) + "\n") for some in batched(lines, LINES_PER_CHUNK))
    return download(name, "text/plain", chunks)
