"""The pictures themselves: thumbnails, previews and originals."""

from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.templatetags.static import static
from django.views.decorators.http import require_GET, require_POST

from retrieval.access import Role, allow
from retrieval.fields import ids
from retrieval.library import pictures
from retrieval.library.archives import zipped
from retrieval.library.models import Photo
from retrieval.spreadsheets import download


def _jpeg(content: bytes) -> HttpResponse:
    """The address holds the picture's digest, so a browser may keep it for good."""
    forever = {"Cache-Control": "private, max-age=31536000, immutable"}
    return HttpResponse(content, content_type="image/jpeg", headers=forever)


@allow(Role.VIEWER, Role.LABELLER)
@require_GET
def thumbnail(request: HttpRequest, digest: str) -> HttpResponse:
    content = pictures.thumbnail(digest)
    return _jpeg(content) if content else redirect(static("img/no-picture.svg"))


@allow(Role.VIEWER, Role.LABELLER)
@require_GET
def preview(request: HttpRequest, digest: str) -> HttpResponse:
    photo = get_object_or_404(Photo, digest=digest)
    content = pictures.preview(photo)
    return _jpeg(content) if content else redirect(photo.thumbnail_url)


@allow(Role.VIEWER)
@require_GET
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    file = pictures.original(get_object_or_404(Photo, pk=pk))
    if file is None:
        raise Http404("The original cannot be read now. Its folder may be offline.")
    name = "".join(letter if letter.isprintable() else "_" for letter in file.name)
    return FileResponse(Path(file.path).open("rb"), as_attachment=True, filename=name)


@allow(Role.VIEWER)
@require_POST
def originals(request: HttpRequest) -> HttpResponseBase:
    photos = Photo.objects.filter(pk__in=ids(request.POST.getlist("photo")))
    return download("photos.zip", "application/zip", zipped(photos.prefetch_related("files")))
