"""Photos as the gallery shows them: each with its detected patches and its coverage bars.

A page has hundreds of these small shapes, which templates would take several times longer to draw.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from html import escape
from urllib.parse import urlencode

import numpy as np
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

from retrieval.concepts.conditions import NONE, Condition
from retrieval.concepts.detectors import grids
from retrieval.concepts.grid import POSITIVE, SIDE, UNKNOWN, Interval
from retrieval.concepts.models import Label
from retrieval.concepts.query import Model, Query
from retrieval.concepts.ranking import Match
from retrieval.concepts.search import simulated_grids
from retrieval.library.address import url_of
from retrieval.library.id_lists import among
from retrieval.library.models import Photo

Grids = Mapping[str, NDArray[np.bool_]]

# Width over height, in per cent. The security policy allows no style on an element, so a frame
# takes the nearest of these, for each of which gallery.css has a class.
_SHAPES = (56, 67, 75, 85, 100, 118, 133, 150, 178, 210, 260)

_PHOTOS = Photo.objects.only("digest", "name", "title", "width", "height")
_LABELS = Label.objects.exclude(method=Label.Method.GENERATED).values_list(
    "photo", "concept__name", "patches"
)


def outline(patches: NDArray[np.bool_]) -> str:
    """The patches as an SVG path on a 10×10 canvas, one rectangle for each run in a row.

    >>> outline(np.arange(100) // 3 == 4)
    'M2 1h3v1h-3z'
    """
    digits = patches.tobytes()
    return "".join(
        [_row_outline(row, digits[row * SIDE : (row + 1) * SIDE]) for row in range(SIDE)]
    )


@cache  # There are only 10 × 1,024 of them.
def _row_outline(row: int, digits: bytes) -> str:
    runs = (run.span() for run in re.finditer(b"\x01+", digits))
    return "".join(f"M{start} {row}h{stop - start}v1h{start - stop}z" for start, stop in runs)


@dataclass(frozen=True)
class Share:
    """How much of a concept a photo has, and where. `wanted` is U, marked on the bar."""

    concept: str
    patches: NDArray[np.bool_]
    coverage: int
    wanted: Interval | None = None
    presence: bool = False

    @property
    def goes_without_saying(self) -> bool:
        return self.wanted == NONE and not self.coverage

    def bar(self, colour: int = 0) -> SafeString:
        filled = int(self.patches.sum()) if self.presence else self.coverage
        spans = {"track": Interval(0, 100), "amount": Interval(0, filled)}
        shapes = "".join(_span(name, span, 1.5, 4.5) for name, span in spans.items())
        if self.wanted and not self.presence:
            shapes += _span("wanted", self.wanted, 0, 6)
        amount = "small" if self.presence and self.coverage and not filled else f"{filled} %"
        return mark_safe(
            f'<span>{escape(self.concept)}</span><svg class="series-{colour}" viewBox="0 0 100 6" '
            f'preserveAspectRatio="none" aria-hidden="true">{shapes}</svg><span>{amount}</span>'
        )


def _span(name: str, span: Interval, top: float, bottom: float) -> str:
    return f'<path class="{name}" d="M{span.low} {top}H{span.up}V{bottom}H{span.low}z"/>'


@dataclass(frozen=True)
class Tile:
    photo: Photo
    shares: Sequence[Share] = ()
    caption: str = ""

    def overlay(self) -> SafeString:
        """Veils all but the detected patches. A frame fits it just as it fits the photo."""
        width, height = self.photo.width or SIDE, self.photo.height or SIDE
        found = {n: share.patches for n, share in enumerate(self.shares) if share.patches.any()}
        if not found:
            return SafeString()
        paths = f'<path class="veil" d="{outline(~reduce(np.logical_or, found.values()))}"/>'
        if len(found) > 1:
            for colour, patches in found.items():
                paths += f'<path class="series-{colour}" d="{outline(patches)}"/>'
        return mark_safe(
            f'<svg class="overlay" viewBox="0 0 {width} {height}" aria-hidden="true">'
            f'<g transform="scale({width / SIDE} {height / SIDE})">{paths}</g></svg>'
        )

    def bars(self) -> SafeString:
        told = (each for each in enumerate(self.shares) if not each[1].goes_without_saying)
        return mark_safe(f'<div class="coverage">{"".join(s.bar(n) for n, s in told)}</div>')

    def item(self, back: str) -> str:
        """Its place in a gallery. Given an address to come `back` to, it offers to fix labels."""
        photo, name = self.photo, escape(str(self.photo))
        size = f"{photo.width} × {photo.height}" if photo.width else ""
        actions, course = f'<a href="{_similar()}?photo={photo.pk}">Similar</a>', ""
        if back and self.shares:
            course = _course(self.shares[0].concept, back)
            actions += f'<a href="{url_of("admin:label_photo", photo.pk)}{course}">Fix labels</a>'
        return (
            f'<li class="shape-{_shape(photo.width, photo.height)}">'
            f'<a class="frame" href="{photo.get_absolute_url()}{course}">'
            f'<img src="{photo.thumbnail_url}" alt="{name}" loading="lazy">{self.overlay()}</a>'
            f'<input class="tick" type="checkbox" value="{photo.pk}" aria-label="Tick {name}">'
            f'<span class="actions">{actions}</span>{self.bars()}'
            f"<small><span>{escape(self.caption)}</span><span>{size}</span></small></li>"
        )


@lru_cache(maxsize=1024)
def _shape(width: int, height: int) -> int:
    ratio = 100 * (width or 4) / (height or 3)
    return min(_SHAPES, key=lambda shape: abs(math.log(shape / ratio)))


@cache
def _similar() -> str:
    return reverse("similarity:similar")


@lru_cache(maxsize=8)  # It is the same for a whole page.
def _course(concept: str, back: str) -> str:
    return escape(f"?{urlencode({'concept': concept, 'next': back})}")


def named_tiles(ids: Sequence[int]) -> list[Tile]:
    photos = _photos(ids)
    return [Tile(photos[pk], caption=str(photos[pk])) for pk in ids if pk in photos]


def search_tiles(query: Query, matches: Sequence[Match]) -> list[Tile]:
    ids, concepts = [match.photo_id for match in matches], [c.concept for c in query.conditions]
    if query.model is Model.SIMULATION and ids:
        patches: Grids = {concepts[0]: simulated_grids(query, ids)}
    elif query.model is Model.CALIBRATED:
        patches = _labelled_or_detected(ids, concepts)
    else:
        patches = grids(ids, concepts)
    return _result_tiles(matches, query.conditions, patches, _likelihood)


def layout_tiles(concepts: Sequence[str], matches: Sequence[Match]) -> list[Tile]:
    patches = _labelled_or_detected([match.photo_id for match in matches], concepts)
    return _result_tiles(matches, concepts, patches, _likeness)


def concept_tiles(photo: Photo) -> list[Tile]:
    """One for each concept that the photo shows, the largest first."""
    patches = _labelled_or_detected([photo.pk])
    shares = [Share(name, grid[0], int(grid.sum())) for name, grid in patches.items()]
    shares.sort(key=lambda share: -share.coverage)
    return [Tile(photo, [share]) for share in shares if share.coverage]


def _photos(ids: Sequence[int]) -> dict[int, Photo]:
    return {photo.pk: photo for photo in _PHOTOS.filter(pk__in=among(ids))}


def _labelled_or_detected(ids: Sequence[int], concepts: Sequence[str] | None = None) -> Grids:
    """A label outranks the detector, as it does in the results. The demo's do neither."""
    found = grids(ids, concepts)
    for photo, concept, stored in _LABELS.filter(photo__in=among(ids)):
        if concept in found:
            patches, grid = np.frombuffer(stored, np.int8), found[concept][ids.index(photo)]
            np.copyto(grid, patches == POSITIVE, where=patches != UNKNOWN)
    return found


def _result_tiles(
    matches: Sequence[Match],
    asked: Sequence[Condition | str],
    patches: Grids,
    caption: Callable[[Match], str],
) -> list[Tile]:
    """`asked` holds a condition, or just a concept, for each of a match's coverages."""
    photos = _photos([match.photo_id for match in matches])

    def share(about: Condition | str, row: int, coverage: int) -> Share:
        if isinstance(about, str):
            return Share(about, patches[about][row], coverage)
        concept = about.concept
        return Share(concept, patches[concept][row], coverage, about.coverage, about.presence)

    return [
        Tile(
            photos[match.photo_id],
            [share(each, row, amount) for each, amount in zip(asked, match.coverages, strict=True)],
            caption(match),
        )
        for row, match in enumerate(matches)
        if match.photo_id in photos
    ]


def _likelihood(match: Match) -> str:
    return "labelled" if match.labelled else f"{min(99, round(100 * match.probability))} % likely"


def _likeness(match: Match) -> str:
    return f"{100 * match.probability:.0f} % alike"
