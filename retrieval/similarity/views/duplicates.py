from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from retrieval.access import Role, allow
from retrieval.similarity import reports
from retrieval.similarity.duplicates import copies_in, find_duplicates
from retrieval.spreadsheets import csv_response

_GROUPS_PER_PAGE = 25


@allow(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        reports.begin(find_duplicates)
        return redirect("similarity:duplicates")
    report = reports.latest(find_duplicates)
    shown = Paginator(report.result or [], _GROUPS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"report": report, "page": shown, "groups": copies_in(shown)}
    return render(request, "similarity/duplicates.html", context)


@allow(Role.VIEWER)
@require_GET
def download(request: HttpRequest) -> StreamingHttpResponse:
    rows = (
        (number, *each.as_json().values())
        for number, group in enumerate(copies_in(reports.latest(find_duplicates).result or []), 1)
        for each in group
    )
    header = ("group", "path", "width", "height", "bytes", "largest", "same pixels as the largest")
    return csv_response("duplicates.csv", header, rows)
