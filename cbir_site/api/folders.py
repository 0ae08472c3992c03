from dataclasses import fields
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import create_model

from cbir_site.api.auth import VIEWERS
from cbir_site.api.parameters import PageForm, documented, plain_list
from cbir_site.api.shapes import FilePath, Id, Page, answers
from retrieval.library import indexing
from retrieval.library.folder_forms import FolderForm
from retrieval.library.models import Folder
from retrieval.library.removing import remove_folder

router = Router()


class NewFolder(Schema):
    path: str


class KnownFolder(Schema):
    id: int
    path: FilePath
    kind: Folder.Kind
    offline: bool
    problem: str
    scanned_at: datetime | None


_AS_THEY_ARE: dict[str, Any] = {
    field.name: field.type for field in fields(indexing.Progress) if field.name != "time_left"
}
Progress = create_model("Progress", **_AS_THEY_ARE, seconds_left=(float | None, ...))


@router.get(
    "/folders",
    auth=VIEWERS,
    response=answers(Page[KnownFolder]),
    openapi_extra=documented(PageForm),
)
def folders(request: HttpRequest) -> dict[str, Any]:
    """Every folder, and whether it is offline."""
    return plain_list(request, Folder.objects.order_by("pk"))


@router.post("/folders", response=answers(KnownFolder, 202))
def add_folder(request: HttpRequest, body: NewFolder) -> Status[Folder]:
    """Add a folder of the server, or scan a known one again."""
    form = FolderForm(body.dict())
    if folder := form.add():
        return Status(202, folder)
    raise ValidationError(form.errors.as_data())


@router.delete("/folders/{id}", response=answers(None, 204))
def delete_folder(request: HttpRequest, id: Id) -> Status[None]:
    """Take its photos out of the results. Labels stay, and originals other than uploads."""
    remove_folder(get_object_or_404(Folder, pk=id))
    return Status(204, None)


@router.get("/progress", auth=VIEWERS, response=answers(Progress))
def progress(request: HttpRequest) -> dict[str, Any]:
    """How indexing stands, in files."""
    now = indexing.progress()
    return vars(now) | {"seconds_left": now.time_left and now.time_left.total_seconds()}
