"""Importing and exporting labels in the admin."""

import tempfile
import zipfile
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from retrieval.concepts.labelling.exporting import export
from retrieval.concepts.labelling.importing import ImportForm, import_masks, once_indexed, summary
from retrieval.concepts.models import Label
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job

_FAILURES_SHOWN = 500


@require_http_methods(["GET", "POST"])
def import_labels(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            form.begin(cast(User, request.user))
            return redirect("admin:import_labels")
        except LibraryError as error:
            form.add_error("folder", str(error))
    waiting = once_indexed.jobs.filter(state__in=Job.ACTIVE).exists()
    context = {"form": form, "waiting": waiting, "job": (job := import_masks.jobs.first())}
    if job and job.result:
        context |= {
            "summary": summary(job.result),
            "failed": job.result["failed"][:_FAILURES_SHOWN],
        }
    return render(request, "labelling/import.html", context)


@require_GET
def export_labels(request: HttpRequest) -> HttpResponseBase:
    return exported(request, Label.objects.all())


def exported(request: HttpRequest, labels: QuerySet[Label]) -> HttpResponseBase:
    """One ZIP, finished before it is sent, so that a failure cannot pass for a whole export."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in export(labels):
                archive.writestr(name, content)
    except LibraryError as error:
        file.close()
        messages.error(request, str(error))
        return redirect("admin:import_labels")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="labels.zip")
