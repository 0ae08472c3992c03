"""Where labelling starts: choosing a concept, and a queue or photos of one's own."""

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from retrieval.access import Role, allow, role_of
from retrieval.concepts.labelling.course import Course
from retrieval.concepts.labelling.marks import marked
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching.forms import ConceptForm
from retrieval.concepts.teaching.measuring import measure
from retrieval.concepts.teaching.picking import sampling_order
from retrieval.library.filters import Filters, scope
from retrieval.library.models import Photo

_PER_PAGE = 60


@allow(Role.LABELLER)
@require_http_methods(["GET", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    if posted and role_of(request.user) != Role.OWNER:
        raise PermissionDenied
    form = ConceptForm(request.POST if posted else None, initial={"name": request.GET.get("name")})
    if form.is_valid():
        return redirect(Course(form.save().name).url("label_pick"))
    counts = dict(Label.objects.values_list("concept").annotate(Count("pk")))
    concepts = Concept.objects.select_related("detector").defer("detector__weights")
    rows = [(concept, counts.get(concept.pk, 0)) for concept in concepts]
    context = {"form": form, "concepts": rows, "photos": scope().count}
    return render(request, "labelling/start.html", context)


@allow(Role.LABELLER)
@require_GET
def label_pick(request: HttpRequest) -> HttpResponse:
    """The library in a shuffled order, so that one page shows as many scenes as it can."""
    concept, keyword = Course.of(request).subject(), request.GET.get("keyword", "")[:200]
    ids = sampling_order(scope(Filters(keyword=keyword)).mask.nonzero()[0])
    page = Paginator(ids, _PER_PAGE).get_page(request.GET.get("page"))
    photos = Photo.objects.in_bulk(shown := [int(pk) for pk in page])
    labels = {label.photo_id: label.content for label in concept.labels.filter(photo__in=shown)}
    context = {
        "concept": concept,
        "keyword": keyword,
        "page": page,
        "photos": [
            (pk, marked(photos[pk], labels.get(pk)), pk in labels) for pk in shown if pk in photos
        ],
        "quality": measure(concept),
    }
    return render(request, "labelling/pick.html", context)
