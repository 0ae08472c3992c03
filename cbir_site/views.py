"""Pages that span the apps."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.concepts.page.tiles import concept_tiles
from retrieval.library.models import File, Photo


@allow(Role.VIEWER)
@require_GET
def photo(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Photo, pk=pk)
    context = {
        "photo": shown,
        "concepts": concept_tiles(shown),
        "files": shown.files.exclude(status=File.Status.MISSING).order_by("pk"),
        "labelled": shown.labels.order_by("concept").values_list("concept__name", flat=True),
    }
    return render(request, "site/photo.html", context)


@allow(Role.VIEWER)
@require_GET
def insights(request: HttpRequest) -> HttpResponse:
    return render(request, "site/insights.html")
