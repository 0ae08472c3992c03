"""A study's pictures, a page at a time.

A page begins after a picture and not at an offset, so that excluding some moves no other onto a
page that has been looked at. Those that take their place come last.
"""

from bisect import bisect_right
from dataclasses import dataclass

from django.db.models import QuerySet

from evaluation.models import Picture, Study

PAGE = 252  # Whole rows, for most numbers of columns.


@dataclass(frozen=True)
class Preview:
    pictures: list[Picture]
    total: int
    before: int  # How many are on earlier pages.
    previous: int  # What the page before begins after.
    next: int | None


def shown(pictures: QuerySet[Picture]) -> QuerySet[Picture]:
    rows = pictures.select_related("photo").order_by("pk")
    return rows.only("study", "state", "batch", "photo__digest", "photo__name")


def preview(study: Study, after: int) -> Preview:
    """Past the end, it is the last page."""
    included = study.pictures.exclude(state=Picture.State.EXCLUDED)
    ids = list(included.order_by("pk").values_list("pk", flat=True))
    if (start := bisect_right(ids, after)) == len(ids):
        start = max(0, start - PAGE)
    page = ids[start : start + PAGE]
    return Preview(
        pictures=list(shown(included.filter(pk__in=page))),
        total=len(ids),
        before=start,
        previous=ids[start - PAGE - 1] if start > PAGE else 0,
        next=page[-1] if start + PAGE < len(ids) else None,
    )
