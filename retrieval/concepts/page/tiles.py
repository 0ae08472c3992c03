"""Photos as the gallery shows them: each with its detected patches and its coverage bars.

A page has hundreds of these small shapes, which templates would take several times longer to draw.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from html import escape
from urllib.parse import quote

import numpy as np
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

from retrieval.concepts.conditions import Condition
from retrieval.concepts.detectors import grids
from retrieval.concepts.grid import SIDE, Interval
from retrieval.concepts.ranking import Match
from retrieval.library.address import url_of
from retrieval.library.models import Photo

PAGE = 24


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

    def bar(self, colour: int = 0) -> SafeString:
        spans = {"track": Interval(0, 100), "amount": Interval(0, self.coverage)}
        shapes = "".join(_span(name, span, 1.5, 4.5) for name, span in spans.items())
        if self.wanted and not self.presence:
            shapes += _span("wanted", self.wanted, 0, 6)
        amount = ("yes" if self.coverage else "no") if self.presence else f"{self.coverage} %"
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
        if not self.shares:
            return SafeString()
        found = reduce(np.logical_or, [share.patches for share in self.shares])
        paths = f'<path class="veil" d="{outline(~found)}"/>'
        if len(self.shares) > 1:
            for colour, share in enumerate(self.shares):
                paths += f'<path class="series-{colour}" d="{outline(share.patches)}"/>'
        return mark_safe(
            f'<svg class="overlay" viewBox="0 0 {width} {height}" aria-hidden="true">'
            f'<g transform="scale({width / SIDE} {height / SIDE})">{paths}</g></svg>'
        )

    def bars(self) -> SafeString:
        bars = "".join(share.bar(colour) for colour, share in enumerate(self.shares))
        return mark_safe(f'<div class="coverage">{bars}</div>')


def gallery_items(tiles: Sequence[Tile], fixing_from: str | None) -> SafeString:
    """With `fixing_from`, each offers to fix its labels and then come back to that address."""
    similar, back = reverse("similarity:similar"), quote(fixing_from or "", safe="")

    def item(tile: Tile) -> str:
        photo, name, fix = tile.photo, escape(str(tile.photo)), ""
        if fixing_from and tile.shares:
            address = (
                f"{url_of('admin:label_photo', photo.pk)}?concept={quote(tile.shares[0].concept)}"
            )
            fix = f'<a href="{address}&amp;next={back}">Fix labels</a>'
        return (
            f'<li><a class="frame" href="{photo.get_absolute_url()}">'
            f'<img src="{photo.thumbnail_url}" alt="{name}" loading="lazy">{tile.overlay()}</a>'
            f'<input class="tick" type="checkbox" name="photo" value="{photo.pk}" '
            f'aria-label="Tick {name}">{tile.bars()}'
            f'<small class="row spread">{escape(tile.caption)}<span class="actions">'
            f'<a href="{similar}?photo={photo.pk}">Similar</a>{fix}</span></small></li>'
        )

    return mark_safe("".join(map(item, tiles)))


def photos_by_id(ids: Sequence[int]) -> dict[int, Photo]:
    return Photo.objects.only("digest", "name", "title", "width", "height").in_bulk(ids)


def result_tiles(
    matches: Sequence[Match], asked: Sequence[Condition | str], caption: Callable[[Match], str]
) -> list[Tile]:
    """`asked` holds a condition, or just a concept, for each of a match's coverages."""
    ids = [match.photo_id for match in matches]
    concepts = [each if isinstance(each, str) else each.concept for each in asked]
    photos, patches = photos_by_id(ids), grids(ids, concepts)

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


def likelihood(match: Match) -> str:
    return "labelled" if match.labelled else f"{min(99, round(100 * match.probability))} % likely"


def likeness(match: Match) -> str:
    return f"{100 * match.probability:.0f} % like the layout"


def concept_tiles(photo: Photo) -> list[Tile]:
    """One for each concept that was detected in the photo, the largest first."""
    shares = [Share(name, grid[0], int(grid.sum())) for name, grid in grids([photo.pk]).items()]
    shares.sort(key=lambda share: -share.coverage)
    return [Tile(photo, [share]) for share in shares if share.coverage]
