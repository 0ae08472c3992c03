from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from evaluation.experiments import running
from evaluation.experiments.charts import charts_of
from retrieval.access import Role, allow
from retrieval.library.errors import LibraryError
from retrieval.spreadsheets import csv_response


@allow(Role.VIEWER)
@require_GET
def report(request: HttpRequest) -> HttpResponse:
    done = running.latest()
    sections = [(table, charts_of(table)) for table in running.tables_of(done)] if done else []
    context = {"job": running.run_experiments.jobs.first(), "done": done, "sections": sections}
    return render(request, "experiments/report.html", context)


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
