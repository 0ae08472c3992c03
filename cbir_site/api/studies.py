from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema

from cbir_site.api.parameters import PageForm, documented, plain_list
from cbir_site.api.shapes import Id, Page, answers
from evaluation.models import Study
from evaluation.report import tables
from evaluation.report.findings import findings_of

router = Router()


class KnownStudy(Schema):
    id: int
    name: str
    state: Study.State
    truth: Study.Truth
    k: int
    opened_at: datetime | None


@router.get("/studies", response=answers(Page[KnownStudy]), openapi_extra=documented(PageForm))
def studies(request: HttpRequest) -> dict[str, Any]:
    """Every study, with its state."""
    return plain_list(request, Study.objects.order_by("pk"))


@router.get("/studies/{id}/results", response=answers(dict[str, list[dict[str, Any]]]))
def results(request: HttpRequest, id: Id) -> dict[str, list[dict[str, Any]]]:
    """The report's tables by name, each as rows keyed by the headings of its CSV file."""
    return tables.as_json(findings_of(get_object_or_404(Study, pk=id)))
