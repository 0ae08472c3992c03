from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse

from cbir_site.admin.lists import ListAdmin, RecordAdmin, confirmation, link
from retrieval.concepts.labelling.reading import label_counts
from retrieval.concepts.labelling.transfer_views import exported
from retrieval.concepts.models import Concept, Detector, Label
from retrieval.concepts.teaching import tasks
from retrieval.concepts.teaching.forms import ConceptForm
from retrieval.library.errors import LibraryError
from retrieval.library.templatetags.formats import percent


class ConceptAdmin(ListAdmin):
    form = ConceptForm
    list_display = ["name", "other_names", "detector_in_use", "labelled"]
    list_filter = [("detector", admin.EmptyFieldListFilter)]
    list_select_related = ["detector"]
    search_fields = ["name", "aliases"]
    search_help_text = "Any of its names"
    actions = ["teach", "export"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Concept]:
        return super().get_queryset(request).defer("detector__weights")

    def view_on_site(self, concept: Concept) -> str:
        return concept.get_absolute_url()

    def has_delete_permission(self, request: HttpRequest, obj: Concept | None = None) -> bool:
        """A built-in concept would only be installed again."""
        return obj is not None and not obj.detectors.exclude(built_in="").exists()

    def get_deleted_objects(self, concepts: Any, request: HttpRequest) -> Any:
        """Counts, where Django would list every label."""
        counts = {
            "labels": Label.objects.filter(concept__in=concepts).count(),
            "detectors": Detector.objects.filter(concept__in=concepts).count(),
        }
        return [str(concept) for concept in concepts], counts, set(), []

    def other_names(self, concept: Concept) -> str:
        return ", ".join(concept.aliases)

    @admin.display(description="detector")
    def detector_in_use(self, concept: Concept) -> str:
        kind = concept.detector.kind if concept.detector else "not taught yet"
        return link(concept.get_absolute_url(), kind)

    @admin.display(description="labels")
    def labelled(self, concept: Concept) -> str:
        url = reverse("admin:concepts_label_changelist", query={"concept__id__exact": concept.pk})
        return link(url, f"{label_counts().get(concept.pk, 0):,}")

    @admin.action(description="Teach them from their labels")
    def teach(self, request: HttpRequest, concepts: QuerySet[Concept]) -> None:
        for concept in concepts:
            with _reported(request, f"“{concept}” is being taught."):
                tasks.begin_teaching(concept)

    @admin.action(description="Export their labels")
    def export(self, request: HttpRequest, concepts: QuerySet[Concept]) -> HttpResponseBase:
        return exported(request, Label.objects.filter(concept__in=concepts))


class DetectorAdmin(RecordAdmin):
    list_display = ["__str__", "concept", "state", "taught_on", "overlap", "created_at"]
    list_filter = ["concept"]
    list_select_related = ["concept"]
    search_fields = ["concept__name"]
    search_help_text = "Its concept"
    actions = ["use", "delete"]
    fields = ["concept", "kind", "state", "taught_on", "overlap", "created_at", "feature_version"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Detector]:
        return super().get_queryset(request).defer("weights")

    def view_on_site(self, detector: Detector) -> str:
        return detector.concept.get_absolute_url()

    def state(self, detector: Detector) -> str:
        return "In use" if detector.concept.detector_id == detector.pk else "Kept"

    @admin.display(description="photos taught on")
    def taught_on(self, detector: Detector) -> int | None:
        return detector.report.get("photos")

    @admin.display(description="overlap (IoU) on those photos")
    def overlap(self, detector: Detector) -> str:
        return percent(detector.report.get("iou"))

    @admin.action(description="Use for searches")
    def use(self, request: HttpRequest, detectors: QuerySet[Detector]) -> None:
        if len({detector.concept_id for detector in detectors}) < len(detectors):
            messages.error(request, "Choose one detector for each concept.")
            return
        for detector in detectors:
            with _reported(request, f"“{detector.concept}” is changing its detector."):
                tasks.begin_switch(detector)

    @admin.action(description="Delete those that are taught and not in use…")
    def delete(self, request: HttpRequest, detectors: QuerySet[Detector]) -> HttpResponse | None:
        spare = detectors.exclude(digest="").exclude(concept__detector=F("pk"))
        if not (count := spare.count()):
            messages.error(request, "A detector that is built in or in use cannot be deleted.")
            return None
        if page := confirmation(request, f"Delete {count:,} of the detectors?", "Delete"):
            return page
        spare.delete()
        messages.success(request, f"Deleted {count:,} of the detectors.")
        return None


@contextmanager
def _reported(request: HttpRequest, success: str) -> Iterator[None]:
    try:
        yield
        messages.success(request, success)
    except LibraryError as error:
        messages.error(request, str(error))
