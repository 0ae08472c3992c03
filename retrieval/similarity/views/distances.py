"""Insights: the CoPhIR paper's Figures 1, 2, 3 and 5 and its tables, for this library."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from retrieval.access import Role, allow
from retrieval.charts import Axis, Chart, Point, Series
from retrieval.similarity import reports
from retrieval.similarity.insights import measure_distances
from retrieval.similarity.statistics_tables import TITLES, bin_centres, in_order, tables
from retrieval.spreadsheets import csv_response


def _chart(title: str, distributions: dict[str, Any]) -> Chart:
    histograms = {name: each["histogram"] for name, each in in_order(distributions).items()}
    series = [
        Series(
            TITLES[name],
            [Point(round(x, 3), y) for x, y in zip(bin_centres(), shares, strict=True)],
        )
        for name, shares in histograms.items()
    ]
    return Chart(
        title, Axis("Normalised distance", up=1), Axis("Share of pairs", percent=True), series
    )


@allow(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        reports.begin(measure_distances)
        return redirect("similarity:distances")
    report = reports.latest(measure_distances)
    context: dict[str, Any] = {"report": report}
    if found := report.result:
        context["tables"] = tables(found)
        context["charts"] = {
            "basic": _chart("Distances under basic normalisation", found["basic"]),
            "equal": _chart("Distances under equal normalisation", found["equal"]),
            "measures": _chart("Distances under each measure", found["measures"]),
        }
    return render(request, "similarity/distances.html", context)


@allow(Role.VIEWER)
@require_GET
def download(request: HttpRequest, table: str) -> StreamingHttpResponse:
    found = reports.latest(measure_distances).result
    if not found or (chosen := tables(found).get(table)) is None:
        raise Http404("There is no such table yet.")
    return csv_response(f"{table}.csv", chosen.header, chosen.rows)
