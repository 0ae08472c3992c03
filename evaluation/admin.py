"""Judging in the admin. A study itself is changed only on its own pages."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from evaluation.models import Study
from evaluation.survey import judging_page, participants


class StudyAdmin(admin.ModelAdmin):
    list_display = ["name", "state", "truth", "judge_link"]
    fields = ["name", "state", "truth", "k", "seed", "opened_at", "judge_link"]
    sortable_by = ["name", "state"]
    view_on_site = False  # The admin has no such redirect.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    @admin.display(description="Judging")
    def judge_link(self, study: Study) -> str:
        if not (study.is_open and study.is_judged):
            return "–"
        url = reverse("admin:evaluation_study_judge", args=[study.pk])
        return format_html('<a href="{}">Judge results</a>', url)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.judge)
        return [path("<int:pk>/judge/", view, name="evaluation_study_judge"), *super().get_urls()]

    def judge(self, request: HttpRequest, pk: int) -> HttpResponse:
        study = get_object_or_404(Study, pk=pk, state=Study.State.OPEN, truth=Study.Truth.JUDGES)
        judge, _ = study.participants.get_or_create(key=participants.user_key(request.user))
        context = {
            **self.admin_site.each_context(request),
            "title": f"Judge the results of {study}",
            "study": study,
            "own": True,
        }
        return judging_page.respond(request, judge, "evaluation/admin_judge.html", context)
