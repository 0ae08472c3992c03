from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from retrieval.access import Role, allow
from retrieval.concepts.models import Concept, Detector
from retrieval.concepts.teaching import overview, tasks
from retrieval.concepts.teaching.forms import ConceptForm
from retrieval.concepts.teaching.measuring import examine, measure
from retrieval.library.errors import LibraryError


@allow(Role.VIEWER)
@require_GET
def concepts(request: HttpRequest) -> HttpResponse:
    return _list_page(request, ConceptForm(initial={"name": request.GET.get("name", "")}))


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    form = ConceptForm(request.POST or None)
    return redirect(form.save()) if form.is_valid() else _list_page(request, form)


def _with_detectors() -> QuerySet[Concept]:
    return Concept.objects.select_related("detector").defer("detector__weights")


def _list_page(request: HttpRequest, form: ConceptForm) -> HttpResponse:
    rows = [(concept, measure(concept)) for concept in _with_detectors()]
    return render(request, "concepts/concepts.html", {"rows": rows, "form": form})


@allow(Role.VIEWER)
@require_GET
def concept(request: HttpRequest, pk: int) -> HttpResponse:
    concept = get_object_or_404(_with_detectors(), pk=pk)
    measurement, tested = examine(concept)
    context = {
        "concept": concept,
        "quality": measurement,
        "curve": overview.learning_curve(concept.detector),
        "mistakes": overview.worst_photos(tested),
        "detectors": concept.detectors.defer("weights"),
        "job": tasks.jobs_of(concept).first(),
    }
    return render(request, "concepts/concept.html", context)


@require_POST
def teach(request: HttpRequest, pk: int) -> HttpResponse:
    concept = get_object_or_404(Concept, pk=pk)
    try:
        tasks.begin_teaching(concept)
    except LibraryError as error:
        messages.error(request, str(error))
    return redirect(concept)


@require_POST
def use_detector(request: HttpRequest, pk: int) -> HttpResponse:
    detector = get_object_or_404(Detector, pk=pk)
    try:
        tasks.begin_switch(detector)
    except LibraryError as error:
        messages.error(request, str(error))
    return redirect(detector.concept)
