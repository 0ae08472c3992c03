from collections.abc import Iterable
from typing import Any

import numpy as np
from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR, SEARCH_VAR
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.html import format_html_join

from cbir_site.admin.lists import link
from cbir_site.admin.searching import SearchedAdmin
from retrieval.concepts.labelling.course import MOST_PICKED, Course
from retrieval.concepts.labelling.marks import marked
from retrieval.concepts.labelling.transfer_views import exported
from retrieval.concepts.models import Concept, Label
from retrieval.library.address import url_of
from retrieval.library.id_lists import among
from retrieval.library.matching import MOST_IDS, all_having_words
from retrieval.library.models import Photo
from retrieval.similarity.categories import CATEGORY_CHOICES


class LabelledFilter(admin.SimpleListFilter):
    title = "label"
    parameter_name = "labelled"

    def lookups(self, request: HttpRequest, _: Any) -> Iterable[tuple[str, str]]:
        concepts = [(str(pk), name) for pk, name in Concept.objects.values_list("pk", "name")]
        return [("no", "Not labelled"), *concepts]

    def queryset(self, request: HttpRequest, photos: QuerySet[Photo]) -> QuerySet[Photo]:
        if self.value() == "no":
            return photos.filter(labels=None)
        if (concept := self.value() or "") in dict(self.lookup_choices):
            # The same order, but the labels' index has it, so that the first few are enough.
            return photos.filter(labels__concept=int(concept)).order_by("-labels__photo_id")
        return photos


class CategoryFilter(admin.SimpleListFilter):
    title = "category"
    parameter_name = "category"

    def lookups(self, request: HttpRequest, _: Any) -> Iterable[tuple[str, str]]:
        return CATEGORY_CHOICES

    def queryset(self, request: HttpRequest, photos: QuerySet[Photo]) -> QuerySet[Photo]:
        if not self.value():
            return photos
        return photos.filter(category__category=self.value()).order_by("-category__photo_id")


class PhotoAdmin(SearchedAdmin):
    """Photos come and go with their files, so none can be deleted here."""

    list_display = ["picture", "name", "size", "taken", "labelled", "given_category", "shortcut"]
    list_filter = [LabelledFilter, CategoryFilter, "origin", "listed"]
    list_select_related = ["category"]
    actions = ["label", "categorise", "export"]
    fields = [
        *("picture", "shortcut", "paths", "size", "title", "taken", "camera"),
        *("labelled", "given_category", "origin", "listed"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Photo]:
        labels = Label.objects.select_related("concept").only("photo", "concept__name")
        return super().get_queryset(request).prefetch_related(Prefetch("labels", labels))

    def first_ids(self, request: HttpRequest, rows: QuerySet[Photo], count: int) -> list[int]:
        """A word that only old photos have would make the database read all the newer ones."""
        matches = np.flatnonzero(all_having_words(request.GET.get(SEARCH_VAR, "")))
        if len(matches) >= count and ORDER_VAR not in request.GET:
            # Unless a filter takes some of them out, these are the ones.
            if rows.filter(pk__in=among(last := matches[-count:].tolist())).count() == count:
                return last[::-1]
            if len(matches) > MOST_IDS:  # Too many to look up, so the rows are gone through.
                rows = rows.filter(pk__lte=last[-1])
        return super().first_ids(request, rows, count)

    def view_on_site(self, photo: Photo) -> str:
        return photo.get_absolute_url()

    def picture(self, photo: Photo) -> str:
        return marked(photo)

    def size(self, photo: Photo) -> str | None:
        return f"{photo.width}×{photo.height}" if photo.width else None

    def paths(self, photo: Photo) -> str:
        return format_html_join(
            "", "<div>{} ({})</div>", ((f, f.status) for f in photo.files.all())
        )

    @admin.display(description="labelled for")
    def labelled(self, photo: Photo) -> str:
        return ", ".join(label.concept.name for label in photo.labels.all())

    @admin.display(description="category")
    def given_category(self, photo: Photo) -> str:
        return str(getattr(photo, "category", "")) or self.get_empty_value_display()

    @admin.display(description="labels")
    def shortcut(self, photo: Photo) -> str:
        return link(url_of("admin:label_photo", photo.pk), "Label it")

    @admin.action(description="Label them")
    def label(self, request: HttpRequest, photos: QuerySet[Photo]) -> HttpResponse:
        return redirect(_through(photos, request).url("label_next"))

    @admin.action(description="Give them categories")
    def categorise(self, request: HttpRequest, photos: QuerySet[Photo]) -> HttpResponse:
        return redirect(_through(photos, request).url("categorise_next"))

    @admin.action(description="Export their labels")
    def export(self, request: HttpRequest, photos: QuerySet[Photo]) -> HttpResponseBase:
        return exported(request, Label.objects.filter(photo__in=photos.order_by().values("pk")))


def _through(photos: QuerySet[Photo], request: HttpRequest) -> Course:
    picked = tuple(photos.values_list("pk", flat=True)[:MOST_PICKED])
    return Course(picked=picked, back=request.get_full_path())
