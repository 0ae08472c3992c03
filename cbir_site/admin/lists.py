"""What every list of the admin has in common: it takes no longer for a million rows."""

from functools import cached_property
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import PAGE_VAR, ChangeList
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.utils.safestring import SafeString

from retrieval.fields import whole_number

_PAGES_AHEAD = 3
_LAST_PAGE = 100_000
_TICK = '<input type="checkbox" name="{}" value="{}" class="action-select" aria-label="Tick {}">'


class ShortSightedPaginator(Paginator):
    """Counts only a few pages past the current one, as counting all rows would read them all."""

    def __init__(self, rows: QuerySet[Any], per_page: int, horizon: int, ids: list[int]) -> None:
        super().__init__(rows, per_page)
        self.horizon, self.ids = horizon, ids

    @cached_property
    def count(self) -> int:
        return len(self.ids)

    @property
    def has_more(self) -> bool:
        return self.count == self.horizon


class OnePassChangeList(ChangeList):
    """Fetches the page by the ids that the paginator found, so that a search is not run twice."""

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        first = (self.page_num - 1) * self.list_per_page if self.multi_page else 0
        ids = cast(ShortSightedPaginator, self.paginator).ids[first : first + self.list_per_page]
        rows = self.apply_select_related(self.root_queryset.filter(pk__in=ids))
        by_id = rows.in_bulk()
        self.result_list = [by_id[pk] for pk in ids if pk in by_id]


class ListAdmin(admin.ModelAdmin):
    list_per_page = 24
    list_max_show_all = 0
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ()  # Sorting by a column without an index reads every row.

    def action_checkbox(self, row: Model) -> SafeString:
        """As Django's, which renders two templates for each row."""
        return format_html(_TICK, ACTION_CHECKBOX_NAME, row.pk, row)

    def get_changelist(self, request: HttpRequest, **_: Any) -> type[ChangeList]:
        return OnePassChangeList

    def get_paginator(
        self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any
    ) -> Paginator:
        current = min(whole_number(request.GET.get(PAGE_VAR)) or 1, _LAST_PAGE)
        horizon = (current + _PAGES_AHEAD) * per_page
        ids = self.first_ids(request, queryset, horizon)
        return ShortSightedPaginator(queryset, per_page, horizon, ids)

    def first_ids(self, request: HttpRequest, rows: QuerySet[Any], count: int) -> list[int]:
        return list(rows.values_list("pk", flat=True)[:count])


class RecordAdmin(ListAdmin):
    """For rows that are made elsewhere. They can be looked at and acted on, but not typed in."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def confirmation(request: HttpRequest, question: str, verb: str) -> HttpResponse | None:
    """The page that asks before an action runs, or None once it has been answered."""
    if "confirmed" in request.POST:
        return None
    asked = [(name, value) for name, values in request.POST.lists() for value in values]
    return render(request, "admin/confirm.html", {"title": question, "verb": verb, "asked": asked})


def link(url: str, text: object) -> SafeString:
    return format_html('<a href="{}">{}</a>', url, text)
