"""The Library page."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib import messages
from django.core.cache import cache
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from retrieval.access import Role, allow
from retrieval.htmx import HtmxRequest
from retrieval.library import indexing, jobs, removing
from retrieval.library.errors import LibraryError
from retrieval.library.folder_forms import FolderForm
from retrieval.library.models import File, Folder, Job, Photo
from retrieval.library.uploads import store_upload


@allow(Role.VIEWER)
@require_GET
def library(request: HtmxRequest) -> HttpResponse:
    return _page(request, FolderForm())


def _page(request: HtmxRequest, form: FolderForm) -> HttpResponse:
    failed = File.objects.filter(status__in=indexing.UNUSABLE).order_by("status", "pk")
    now = indexing.progress()
    context = {
        "form": form,
        "upload_limit": settings.MAX_UPLOAD_BYTES,
        "progress": now,
        "read_again": max(0, now.ready - now.queued),
        "folders": _with_sizes(Folder.objects.order_by("kind", "path")),
        "failed": Paginator(failed, 50).get_page(request.GET.get("page")),
        "newest": Photo.objects.filter(listed=True).order_by("-pk")[:18],
    }
    template = "library/_state.html" if request.htmx else "library/library.html"
    return render(request, template, context)


def _with_sizes(listed: Iterable[Folder]) -> list[tuple[Folder, int]]:
    """A large folder is not counted anew at every poll; a scan that ends renews its figure."""

    def size(folder: Folder) -> int:
        key = f"size-{folder.pk}-{folder.scanned_at and folder.scanned_at.timestamp()}"
        if (count := cache.get(key)) is None and (count := folder.files.count()) > 10_000:
            cache.set(key, count, timeout=60)
        return count

    return [(folder, size(folder)) for folder in listed]


@allow(Role.VIEWER)
@require_GET
def progress(request: HttpRequest) -> HttpResponse:
    return render(request, "library/_progress.html", {"progress": indexing.progress()})


@require_POST
def add_folder(request: HtmxRequest) -> HttpResponse:
    form = FolderForm(request.POST)
    return redirect("library:library") if form.add() else _page(request, form)


@require_http_methods(["GET", "POST"])
def move_folder(request: HttpRequest, pk: int) -> HttpResponse:
    folder = get_object_or_404(Folder, pk=pk, kind=Folder.Kind.ORIGINALS)
    form = FolderForm(request.POST or None)
    if form.relocate(folder):
        return redirect("library:library")
    return render(request, "library/move_folder.html", {"folder": folder, "form": form})


@require_http_methods(["GET", "POST"])
def remove_folder(request: HttpRequest, pk: int) -> HttpResponse:
    folder = get_object_or_404(Folder, pk=pk)
    if request.method == "GET":
        context = {"folder": folder, "consequences": removing.removal(folder)}
        return render(request, "library/remove_folder.html", context)
    removing.remove_folder(folder)
    messages.success(request, f"{folder} was removed.")
    return redirect("library:library")


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    try:
        for file in request.FILES.getlist("photos"):
            store_upload(file)
    except LibraryError as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    return HttpResponse(status=204)


@require_POST
def control(request: HttpRequest, action: str) -> HttpResponse:
    actions = {"pause": jobs.pause, "resume": jobs.resume, "rescan": indexing.begin}
    actions[action]()
    return redirect("library:library")


@require_POST
def retry(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    indexing.retry(File.objects.filter(pk=pk) if pk else File.objects.all())
    return redirect("library:library")


@allow(Role.VIEWER, Role.LABELLER)
@require_GET
def job(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by `library/_job.html`; reloads the page that waits once the job has ended."""
    watched = get_object_or_404(Job, pk=pk)
    if not watched.active:
        return HttpResponseClientRefresh()
    return render(request, "library/_job.html", {"job": watched})
