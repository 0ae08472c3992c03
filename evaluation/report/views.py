from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_GET

from evaluation.models import Study
from evaluation.report import charts, exports, tables
from evaluation.report.findings import Findings, findings_of
from evaluation.report.side_by_side import marked_lists
from evaluation.studies import tuning
from evaluation.studies.forms import FitForm
from evaluation.studies.views import on_study
from retrieval.spreadsheets import csv_response, download

_RECORDS = {"answers": exports.answers, "judgements": exports.judgements}


def _findings(request: HttpRequest, study: Study) -> Findings:
    return findings_of(study, request.GET.get("baseline"))


@on_study
@require_GET
def report(request: HttpRequest, study: Study) -> HttpResponse:
    context: dict[str, object] = {"study": study}
    if study.is_prepared:
        findings = _findings(request, study)
        context |= {
            "findings": findings,
            "tables": {name: table(findings) for name, table in tables.TABLES.items()},
            "grades_chart": charts.grades_chart(findings),
            "queries_chart": charts.queries_chart(findings),
        }
    return render(request, "evaluation/report.html", context)


@on_study
def weights(request: HttpRequest, study: Study) -> HttpResponse:
    form = FitForm(request.POST or None, study)
    if form.is_valid():
        tuning.request_fit(**form.cleaned_data)
        return redirect(request.path)
    context: dict[str, object] = {"study": study, "form": form}
    if study.is_prepared and study.conditions.exclude(fitted_from=None).exists():
        findings = _findings(request, study)
        context |= {
            "findings": findings,
            "tables": {name: tables.TABLES[name](findings) for name in ("fitted", "weights")},
        }
    return render(request, "evaluation/weights.html", context)


@on_study
@require_GET
def query(request: HttpRequest, study: Study, query: int) -> HttpResponse:
    found = get_object_or_404(study.queries, pk=query)
    context = {
        "study": study,
        "query": found,
        "lists": marked_lists(found),
        "previous": study.queries.filter(pk__lt=query).last(),
        "next": study.queries.filter(pk__gt=query).first(),
    }
    return render(request, "evaluation/query.html", context)


@on_study
@require_GET
def spreadsheet(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    file = f"{slugify(study.name)}-{name}.csv"
    if name in _RECORDS:
        header, *rows = _RECORDS[name](study)
        return csv_response(file, header, rows)
    if name not in tables.TABLES:
        raise Http404
    table = tables.TABLES[name](_findings(request, study))
    return csv_response(file, table.header, table.values)


@on_study
@require_GET
def trec(
    request: HttpRequest, study: Study, kind: str, condition: int | None = None
) -> HttpResponseBase:
    study.require_prepared()
    found = None if condition is None else get_object_or_404(study.conditions, pk=condition)
    text = exports.run(found) if found and kind == "run" else exports.qrels(study, found)
    file = slugify(f"{study} {found or ''}")
    return download(f"{file}.{kind}", "text/plain; charset=utf-8", [text.encode()])
