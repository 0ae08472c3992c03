"""Lists that are searched by the words of their photos."""

from typing import Any

from django.contrib.admin.views.main import SEARCH_VAR
from django.db.models import QuerySet
from django.http import HttpRequest

from cbir_site.admin.lists import RecordAdmin
from retrieval.library.keywords import words_of
from retrieval.library.matching import all_having_words, with_words

_GLANCE = 12  # Rows looked at for each one that is wanted.


class SearchedAdmin(RecordAdmin):
    photo_field = "pk"
    search_fields = ["words"]  # Only so that there is a search box.
    search_help_text = "File name, title or keyword"

    def get_search_results(
        self, request: HttpRequest, rows: QuerySet[Any], text: str
    ) -> tuple[QuerySet[Any], bool]:
        """For actions. A page leaves the search to `first_ids`, which seldom needs all matches."""
        if request.method == "GET":
            return rows, False
        return rows.filter(with_words(text, self.photo_field)), False

    def first_ids(self, request: HttpRequest, rows: QuerySet[Any], count: int) -> list[int]:
        """For a common word or a narrow filter, a glance at the first rows is enough."""
        text = request.GET.get(SEARCH_VAR, "")
        if words_of(text) and len(mask := all_having_words(text)):
            first = rows.values_list("pk", self.photo_field)[: _GLANCE * count]
            ids = [pk for pk, photo in first if photo < len(mask) and mask[photo]]
            if len(ids) >= count or len(first) < _GLANCE * count:
                return ids[:count]
        return super().first_ids(request, rows.filter(with_words(text, self.photo_field)), count)
