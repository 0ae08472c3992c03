from datetime import datetime
from functools import lru_cache

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.views.decorators.http import require_GET, require_POST

from evaluation.experiments import running
from evaluation.experiments.charts import charts_of
from retrieval.access import Role, allow
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job
from retrieval.spreadsheets import csv_response


@allow(Role.VIEWER)
@require_GET
def report(request: HttpRequest) -> HttpResponse:
    done = running.latest()
    context = {
        "job": running.run_experiments.jobs.defer("result").first(),
        "done": done,
        "sections": done and _sections(done, done.finished_at),
    }
    return render(request, "experiments/report.html", context)


@lru_cache(maxsize=1)  # A finished job never changes, and its charts have thousands of points.
def _sections(job: Job, finished_at: datetime | None) -> SafeString:
    sections = [(table, charts_of(table)) for table in running.tables_of(job)]
    return render_to_string("experiments/_sections.html", {"sections": sections})


@require_POST
def run(request: HttpRequest) -> HttpResponse:
    try:
        running.begin()
    except LibraryError as error:
        messages.error(request, str(error))
    return redirect("experiments:report")


@allow(Role.VIEWER)
@require_GET
def spreadsheet(request: HttpRequest, name: str) -> StreamingHttpResponse:
    done = running.latest()
    for table in running.tables_of(done) if done else ():
        if table.name == name:
            return csv_response(f"{name}.csv", table.columns, table.rows)
    raise Http404
