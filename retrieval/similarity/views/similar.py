"""The Similar page. htmx asks for the whole page and takes its part, so every search is a URL."""

from typing import Any
from urllib.parse import quote

import numpy as np
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from retrieval.access import Role, allow
from retrieval.fields import whole_number
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.models import File, Photo
from retrieval.similarity import examples, query_pictures
from retrieval.similarity.finding import Findings, applied_measure, find_similar
from retrieval.similarity.measures import BUILT_IN, DESCRIPTORS, Measure
from retrieval.similarity.saved_measures import save_measure
from retrieval.similarity.suggestion import suggest
from retrieval.similarity.tables import MPEG7
from retrieval.similarity.views.panel import (
    MOST_SHOWN,
    OF_THE_MEASURE,
    OF_THE_PICTURE,
    PageForm,
    kept_digest,
    tiles,
    without,
)
from retrieval.spreadsheets import download
from retrieval.vision.mpeg7 import xml
from retrieval.vision.mpeg7.descriptors import Descriptors

_OFFERED = 24


def _back(request: HttpRequest, dropped: tuple[str, ...] = (), **changes: str) -> HttpResponse:
    """To the search whose parameters this request carries."""
    parameters = without(request.GET, (*dropped, *changes))
    parameters.update(changes)
    return redirect(reverse("similarity:similar", query=parameters))


@allow(Role.VIEWER)
@require_GET
def page(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"upload_limit": settings.MAX_UPLOAD_BYTES}
    try:
        if request.GET.get("file"):
            return _from_file(request)
        if request.GET.get("photo") or request.GET.get("upload"):
            return render(request, "similarity/similar.html", context | _search(request.GET))
    except LibraryError as error:
        context["problem"] = str(error)
    ids = np.flatnonzero(scope().mask)
    offered = np.random.default_rng().choice(ids, min(len(ids), _OFFERED), replace=False)
    context["offered"] = Photo.objects.filter(pk__in=offered.tolist()).order_by("digest")
    return render(request, "similarity/choose.html", context)


def _from_file(request: HttpRequest) -> HttpResponse:
    readable = File.objects.filter(status__in=[File.Status.PENDING, File.Status.READY])
    if (file := readable.filter(pk=whole_number(request.GET.get("file"))).first()) is None:
        raise LibraryError("The library has no such file, or cannot read it.")
    return _back(request, OF_THE_PICTURE, upload=kept_digest(file))


def _search(parameters: QueryDict) -> dict[str, Any]:
    form = PageForm(parameters)
    valid, example = form.is_valid(), form.example()
    named = form.cleaned_data.get("measure") or BUILT_IN[example.richest_measure]
    suggestion, onward = suggest(example), without(parameters, OF_THE_PICTURE).urlencode()
    context: dict[str, Any] = {
        "form": form,
        "example": example,
        "picture_url": form.picture_url(example),
        "measure": named,
        "suggestion": suggestion,
        "offers_weights": suggestion and named.for_category(suggestion.category) != named,
        "liked": Photo.objects.filter(pk__in=form.cleaned_data.get("like", ())),
        "disliked": Photo.objects.filter(pk__in=form.cleaned_data.get("dislike", ())),
        "plain_weights": without(parameters, DESCRIPTORS),
        "onward": onward and f"{onward}&",
    }
    if valid:
        try:
            context |= _results(find_similar(example, form.to_query()), named)
        except LibraryError as error:
            context["problem"] = str(error)
    return context | {"weight_rows": form.weight_rows(context["measure"])}


def _results(findings: Findings, named: Measure) -> dict[str, Any]:
    shown = len(findings.ranking)
    cut_short = shown == findings.query.k and shown < min(findings.searched, MOST_SHOWN)
    return {
        "findings": findings,
        "measure": findings.measure,
        "category_changes": named.for_category(findings.category) != named,
        "tiles": tiles(findings),
        "more": cut_short and min(shown + 60, MOST_SHOWN),
    }


@allow(Role.VIEWER)
@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    try:
        if "picture" not in request.FILES:
            raise LibraryError("Choose a picture first.")
        digest = examples.keep_upload(request.FILES["picture"])  # type: ignore[arg-type]
    except LibraryError as error:
        messages.error(request, str(error))
        return _back(request)
    return _back(request, OF_THE_PICTURE, upload=digest)


@allow(Role.VIEWER)
@require_GET
def picture(request: HttpRequest, digest: str) -> HttpResponseBase:
    try:
        file = query_pictures.path_of(digest, large=True).open("rb")
    except FileNotFoundError as error:
        raise Http404("That picture is no longer kept.") from error
    return FileResponse(file, headers={"Cache-Control": "private, max-age=86400"})


@require_POST
def save(request: HttpRequest) -> HttpResponse:
    """Keep the measure of the search in the query string under a name."""
    form, name = PageForm(request.GET), request.POST.get("name", "").strip()
    try:
        if not form.is_valid():
            raise LibraryError("Mend the search before saving its measure.")
        measure, _ = applied_measure(form.example(), form.to_query())
        save_measure(name, measure, replace="replace" in request.POST)
    except (LibraryError, ValidationError) as error:
        messages.error(request, " ".join(getattr(error, "messages", [str(error)])))
        return _back(request)
    messages.success(request, f"Saved the measure “{name}”.")
    return _back(request, OF_THE_MEASURE, measure=name)


@allow(Role.VIEWER)
@require_GET
def descriptors(request: HttpRequest, pk: int) -> HttpResponseBase:
    photo = get_object_or_404(Photo, pk=pk)
    if (stored := MPEG7.load([pk]).get(pk)) is None:
        raise Http404("This photo has no descriptors yet.")
    document = xml.write(
        [xml.Record(Descriptors.from_bytes(stored), photo.link or quote(photo.name))]
    )
    return download(f"photo-{pk}.xml", "application/xml", [document.encode()])
