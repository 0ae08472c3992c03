"""Where labelling starts: choosing a concept, and a way to find photos for it."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from retrieval.access import Role, allow, role_of
from retrieval.concepts.labelling.course import Course
from retrieval.concepts.labelling.reading import label_counts
from retrieval.concepts.models import Concept
from retrieval.concepts.teaching.forms import ConceptForm, concept_called
from retrieval.library.filters import scope


@allow(Role.LABELLER)
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    if posted and role_of(request.user) != Role.OWNER:
        raise PermissionDenied
    if not posted and (begun := concept_called(request.GET.get("name", ""))):
        return redirect(Course(begun.name).url("label_pick"))
    form = ConceptForm(request.POST if posted else None, initial={"name": request.GET.get("name")})
    if form.is_valid():
        return redirect(Course(form.save().name).url("label_pick"))
    counts = label_counts()
    concepts = Concept.objects.select_related("detector").defer("detector__weights")
    rows = [(concept, counts.get(concept.pk, 0)) for concept in concepts]
    context = {"form": form, "concepts": rows, "photos": scope().count}
    return render(request, "labelling/start.html", context)
