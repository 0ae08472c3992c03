"""Pages that span the apps."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from retrieval.access import Role, allow
from retrieval.library.models import Photo


@allow(Role.VIEWER)
@require_GET
def photo(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "site/photo.html", {"photo": get_object_or_404(Photo, pk=pk)})


@allow(Role.VIEWER)
@require_GET
def insights(request: HttpRequest) -> HttpResponse:
    return render(request, "site/insights.html")
