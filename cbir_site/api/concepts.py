from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import BaseModel

from cbir_site.api.auth import EVERY_ROLE, VIEWERS
from cbir_site.api.parameters import PageForm, Window, checked, documented, from_query, plain_list
from cbir_site.api.shapes import FilePath, Id, Page, Pair, Searched, answers
from retrieval.concepts import search
from retrieval.concepts.layout_search import LayoutForm, run_layout
from retrieval.concepts.models import Concept
from retrieval.concepts.query_form import PredictionForm, QueryForm
from retrieval.concepts.teaching.forms import ConceptForm, TeachForm
from retrieval.concepts.teaching.tasks import begin_teaching
from retrieval.library.locations import locations
from retrieval.library.models import Job

router = Router()


class Figures(BaseModel):
    precision: float
    recall: float


class Predicted(Figures):
    precision_interval: Pair[float] | None
    recall_interval: Pair[float] | None


class Counted(Figures):
    photos: float


class Match(BaseModel):
    id: int
    path: FilePath
    probability: float
    coverage: list[int]
    labelled: bool


class Answer(Searched[Match]):
    query: str
    reading: str
    model: str
    rule: str
    predicted: Predicted
    calibrated: Counted | None
    measured: Counted | None
    minimums_met: bool
    provisional: bool
    basis: str


class Prediction(Figures):
    concept: str | None
    system_query: Pair[int]
    minimums_met: bool


class Likeness(BaseModel):
    id: int
    path: FilePath
    agreement: float


class NewConcept(Schema):
    name: str
    aliases: list[str] = []


class KnownConcept(NewConcept):
    searchable: bool

    @staticmethod
    def resolve_searchable(concept: Concept) -> bool:
        return concept.detector_id is not None


class Lesson(Schema):
    concept: str
    force: bool = False


class Work(Schema):
    id: int
    state: Job.State
    progress: float
    result: Any
    error: str


@router.get(
    "/query", auth=VIEWERS, response=answers(Answer), openapi_extra=documented(QueryForm, PageForm)
)
def query(request: HttpRequest) -> dict[str, Any]:
    """Search by concepts, best first, with the predicted precision and recall."""
    outcome, window = (
        search.run_query(from_query(request, QueryForm).to_query()),
        Window.of(request),
    )
    return window.linked(search.as_json(outcome, window.offset, window.limit))


@router.get(
    "/predict", auth=VIEWERS, response=answers(Prediction), openapi_extra=documented(PredictionForm)
)
def predict(request: HttpRequest) -> dict[str, Any]:
    """The binomial model's best system query for an interval and a detector's p and q."""
    return search.predict(from_query(request, PredictionForm).to_query())


@router.get(
    "/layout",
    auth=VIEWERS,
    response=answers(Searched[Likeness]),
    openapi_extra=documented(LayoutForm, PageForm),
)
def layout(request: HttpRequest) -> dict[str, Any]:
    """Search by layout. Each `paint` is a concept, a colon and 100 digits, 1 where it should be."""
    outcome, window = run_layout(from_query(request, LayoutForm).to_query()), Window.of(request)
    matches = outcome.results.page(window.offset, window.limit)
    paths = locations([match.photo_id for match in matches], outcome.query.filters.folder)
    results = [
        {"id": match.photo_id, "path": path, "agreement": match.probability}
        for match, path in zip(matches, paths, strict=True)
        if path
    ]
    counts = {"searched": outcome.searched, "not_searched": outcome.not_searched}
    return window.linked({"count": len(outcome.results), "results": results, **counts})


@router.get(
    "/concepts",
    auth=EVERY_ROLE,
    response=answers(Page[KnownConcept]),
    openapi_extra=documented(PageForm),
)
def concepts(request: HttpRequest) -> dict[str, Any]:
    """Every concept, and whether it has a detector."""
    return plain_list(request, Concept.objects.all())


@router.post("/concepts", response=answers(KnownConcept, 201))
def add_concept(request: HttpRequest, body: NewConcept) -> Status[Concept]:
    """Add a concept. It can be searched once it is labelled and taught."""
    form = ConceptForm({"name": body.name, "aliases": ", ".join(body.aliases)})
    return Status(201, checked(form).save())


@router.post("/teach", response=answers(Work, 202))
def teach(request: HttpRequest, body: Lesson) -> Status[Job]:
    """Train a detector from the labels. Poll the job; its result is the measured quality."""
    return Status(202, begin_teaching(**checked(TeachForm(body.dict())).cleaned_data))


@router.get("/jobs/{id}", response=answers(Work))
def job(request: HttpRequest, id: Id) -> Job:
    """How far a background job is, and then its result or error."""
    return get_object_or_404(Job, pk=id)
