from typing import cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import reverse

from cbir_site.admin.lists import confirmation, link
from cbir_site.admin.searching import SearchedAdmin
from retrieval.concepts.grid import POSITIVE, UNKNOWN
from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.course import Course
from retrieval.concepts.labelling.marks import marked
from retrieval.concepts.labelling.transfer_views import exported
from retrieval.concepts.models import Label


class LabelAdmin(SearchedAdmin):
    list_display = [
        *("picture", "concept", "coverage", "made", "chosen", "author", "saved", "shortcut")
    ]
    list_filter = ["concept", "method", "choice", "author"]
    list_select_related = ["photo", "concept", "author"]
    ordering = ["-saved_at", "-pk"]
    photo_field = "photo"
    actions = ["export", "restore", "delete"]
    fields = [
        *("picture", "shortcut", "photo", "concept", "coverage", "presence", "method", "choice"),
        *("author", "saved_at", "version", "earlier_versions"),
    ]

    def picture(self, label: Label) -> str:
        return marked(label.photo, label.content)

    def coverage(self, label: Label) -> str:
        painted, unknown = ((label.content.patches == v).sum() for v in (POSITIVE, UNKNOWN))
        return f"{painted}–{painted + unknown} %" if unknown else f"{painted} %"

    def made(self, label: Label) -> str:
        return label.get_method_display()

    def saved(self, label: Label) -> str:
        return naturaltime(label.saved_at)

    def chosen(self, label: Label) -> str:
        return label.get_choice_display()

    @admin.display(description="correct")
    def shortcut(self, label: Label) -> str:
        course = Course(label.concept.name, back=reverse("admin:concepts_label_changelist"))
        return link(course.url("label_photo", label.photo_id), "Fix it")

    def earlier_versions(self, label: Label) -> str:
        history = label.history.select_related("author")
        versions = [(past, marked(label.photo, past.content)) for past in history]
        return render_to_string("labelling/_history.html", {"versions": versions})

    @admin.action(description="Export as masks")
    def export(self, request: HttpRequest, labels: QuerySet[Label]) -> HttpResponseBase:
        return exported(request, labels)

    @admin.action(description="Restore the previous version")
    def restore(self, request: HttpRequest, labels: QuerySet[Label]) -> None:
        restored = saving.restore(labels.filter(version__gt=1), cast(User, request.user))
        self.message_user(request, f"Restored {_labels(restored)} that had a previous version.")

    @admin.action(description="Delete…")
    def delete(self, request: HttpRequest, labels: QuerySet[Label]) -> HttpResponse | None:
        counted = _labels(labels.count())
        if page := confirmation(request, f"Delete {counted} and all earlier versions?", "Delete"):
            return page
        saving.delete(labels)
        self.message_user(request, f"Deleted {counted}.")
        return None


def _labels(count: int) -> str:
    return f"{count:,} label{pluralize(count)}"
