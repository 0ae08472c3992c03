"""Photos without a search: those that pass the filters, and those that were ticked."""

import numpy as np
from django.http import HttpResponse
from django.views.decorators.http import require_GET
from numpy.typing import ArrayLike

from retrieval.access import Role, allow
from retrieval.concepts.page import ticks
from retrieval.concepts.page.gallery import Gallery, page_or_more
from retrieval.concepts.page.tiles import named_tiles
from retrieval.htmx import HtmxRequest
from retrieval.library.filters import scope
from retrieval.library.forms import FilterForm


@allow(Role.VIEWER)
@require_GET
def browse(request: HtmxRequest) -> HttpResponse:
    """Newest first."""
    form = FilterForm(request.GET)
    found = np.flatnonzero(scope(form.to_filters()).mask if form.is_valid() else [])[::-1]
    context = {"form": form, "gallery": _gallery(request, found)}
    return page_or_more(request, "concepts/browse.html", context)


@allow(Role.VIEWER)
@require_GET
def ticked(request: HtmxRequest) -> HttpResponse:
    gallery = _gallery(request, [photo.pk for photo in ticks.photos(request)])
    return page_or_more(request, "concepts/ticked.html", {"gallery": gallery})


def _gallery(request: HtmxRequest, photo_ids: ArrayLike) -> Gallery:
    ids = np.asarray(photo_ids)
    return Gallery.of(
        request, len(ids), lambda offset, limit: named_tiles(ids[offset:][:limit].tolist())
    )
