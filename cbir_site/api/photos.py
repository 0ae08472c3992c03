from datetime import datetime
from typing import Any, Literal

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import File as Uploaded
from ninja import Router, Status, UploadedFile
from pydantic import BaseModel

from cbir_site.api.auth import EVERY_ROLE, VIEWERS
from cbir_site.api.parameters import (
    PageForm,
    Window,
    blaming,
    demand_one_file,
    documented,
    from_query,
)
from cbir_site.api.shapes import FilePath, Id, Page, answers
from cbir_site.inventory import describe_files, detections
from retrieval.concepts.detectors import active_columns
from retrieval.library import indexing, picture_views, pictures
from retrieval.library.models import File, Photo
from retrieval.library.uploads import store_upload

router = Router()


class ListingForm(forms.Form):
    status = forms.ChoiceField(
        required=False, choices=[(each, each) for each in ("ready", "pending", "failed", "missing")]
    )
    path = forms.CharField(required=False, strip=False, help_text="One file, such as an upload")


class Entry(BaseModel):
    id: int | None
    path: FilePath
    status: Literal["ready", "pending", "failed", "missing"]
    reason: str | None
    width: int | None
    height: int | None
    labelled: list[str]
    patches: dict[str, str]


class Details(BaseModel):
    id: int
    paths: list[FilePath]
    width: int
    height: int
    taken: datetime | None
    camera: str
    latitude: float | None
    longitude: float | None
    title: str
    keywords: list[str]
    link: str
    coverage: dict[str, int]


@router.get(
    "/photos",
    auth=VIEWERS,
    response=answers(Page[Entry]),
    openapi_extra=documented(ListingForm, PageForm),
)
def photos(request: HttpRequest) -> dict[str, Any]:
    """Every file, as the `photos` command lists it. `id` is its photo's, once it has been read."""
    wanted = from_query(request, ListingForm).cleaned_data
    files = File.objects.order_by("pk")
    if status := wanted["status"]:
        files = files.filter(status__in=indexing.UNUSABLE if status == "failed" else [status])
    if wanted["path"]:
        files = files.filter(path=wanted["path"])
    return Window.of(request).page(files.values_list("pk", flat=True), describe_files)


@router.post("/photos", response=answers(Entry, 202))
def upload(request: HttpRequest, file: Uploaded[UploadedFile]) -> Status[dict[str, Any]]:
    """Add a photo. It is `pending` until a worker has indexed it."""
    demand_one_file(request)
    with blaming("file"):
        return Status(202, describe_files([store_upload(file).pk])[0])


@router.get("/photos/{id}", auth=VIEWERS, response=answers(Details))
def photo(request: HttpRequest, id: Id) -> dict[str, Any]:
    """A photo's paths, metadata and detected coverage."""
    found = get_object_or_404(Photo, pk=id)
    files = found.files.exclude(status=File.Status.MISSING).order_by("pk")
    patches = detections([id], active_columns())[id]
    return vars(found) | {
        "paths": list(files.values_list("path", flat=True)),
        "taken": found.taken and found.taken.replace(tzinfo=None),  # The camera's clock has none.
        "coverage": {name: digits.count("1") for name, digits in patches.items()},
    }


@router.get("/photos/{id}/thumbnail", auth=EVERY_ROLE, response=answers(None))
def thumbnail(request: HttpRequest, id: Id) -> HttpResponse:
    """A small JPEG."""
    if content := pictures.thumbnail(get_object_or_404(Photo, pk=id).digest):
        return HttpResponse(content, content_type="image/jpeg")
    raise Http404("This photo has no thumbnail.")


@router.get("/photos/{id}/original", auth=VIEWERS, response=answers(None))
def original(request: HttpRequest, id: Id) -> HttpResponseBase:
    """The file itself."""
    return picture_views.original(request, id)
