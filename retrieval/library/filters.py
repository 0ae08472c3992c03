"""Which photos a search looks at."""

import operator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, reduce
from pathlib import Path

import numpy as np
from django.db import models
from numpy.typing import NDArray

from retrieval.library import catalogue, matching, segments
from retrieval.library.columns import Columns
from retrieval.library.models import File, Photo
from retrieval.library.paths import below


class Orientation(models.TextChoices):
    LANDSCAPE = "landscape"
    PORTRAIT = "portrait"
    SQUARE = "square"


_COMPARISONS = {
    Orientation.LANDSCAPE: operator.gt,
    Orientation.PORTRAIT: operator.lt,
    Orientation.SQUARE: operator.eq,
}
_UNREAD = File.objects.filter(
    status__in=[File.Status.PENDING, File.Status.FAILED, File.Status.UNSUPPORTED], photo=None
)


@dataclass(frozen=True)
class Filters:
    folder: Path | None = None
    taken_from: date | None = None
    taken_to: date | None = None
    orientation: Orientation | None = None
    min_size: int | None = None  # Pixels on the long side.
    keyword: str = ""
    demo: bool = False  # The generated photos in place of the real ones.


@dataclass(frozen=True)
class Scope:
    mask: NDArray[np.bool_]  # By photo id; read-only.
    count: int
    generated: bool  # These are demo photos, asked for or because there are no others.
    revision: str  # Changes whenever photos arrive or leave.


def scope(filters: Filters | None = None) -> Scope:
    """The listed photos that pass the filters. Real and generated ones are never mixed."""
    filters = filters or Filters()
    by_terms = segments.store().open().revision if filters.folder or filters.keyword else ""
    return _scope(filters, catalogue.open_catalogue(), by_terms)


def unread_files(filters: Filters | None = None) -> int:
    """How many files hold no photo yet: pending, failed or unsupported."""
    folder = filters and filters.folder
    return (_UNREAD.filter(below(folder)) if folder else _UNREAD).count()


@lru_cache(maxsize=16)
def _scope(filters: Filters, columns: Columns, terms_revision: str) -> Scope:
    if not columns.rows:
        return Scope(columns.present, 0, filters.demo, columns.revision)
    demo = columns.present & (columns["origin"] == Photo.Origin.GENERATED.value)
    real = columns.present & (columns["origin"] != catalogue.UNLISTED) & ~demo
    generated = filters.demo or bool(demo.any() and not real.any())
    mask = reduce(operator.and_, _conditions(filters, columns), demo if generated else real)
    mask.flags.writeable = False
    return Scope(mask, int(np.count_nonzero(mask)), generated, columns.revision)


def _conditions(filters: Filters, columns: Columns) -> list[NDArray[np.bool_]]:
    day, width, height = columns["day"], columns["width"], columns["height"]
    conditions = []
    if filters.taken_from:
        conditions.append(day >= filters.taken_from.toordinal())
    if filters.taken_to:
        conditions.append((day != catalogue.UNDATED) & (day <= filters.taken_to.toordinal()))
    if filters.orientation:
        conditions.append(_COMPARISONS[filters.orientation](width, height) & (width > 0))
    if filters.min_size:
        conditions.append((width >= filters.min_size) | (height >= filters.min_size))
    if filters.folder:
        conditions.append(matching.in_folder(filters.folder, columns.present))
    if filters.keyword:
        conditions.append(matching.having_words(filters.keyword, columns.present))
    return conditions
