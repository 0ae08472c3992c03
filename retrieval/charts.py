"""Charts as inline SVG. Put one in a template with `{{ chart }}`.

Series differ in dash or shape as well as colour, and every point has a title to show on hover.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

import numpy as np
from django.utils.safestring import SafeString, mark_safe
from numpy.typing import NDArray

Kind = Literal["line", "bars", "dot", "circle", "cross", "square", "diamond", "triangle", "halo"]

_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 14, 12, 42
_SHAPES = {
    "dot": "m-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
    "circle": "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
    "cross": "m-5-5l10 10m0-10l-10 10",
    "halo": "m-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0",
    "square": "m-5-5h10v10h-10z",
    "diamond": "m0-7l7 7l-7 7l-7-7z",
    "triangle": "m0-7l6.5 11h-13z",
}
_KEYS = _SHAPES | {"line": "m-9 0h18", "bars": _SHAPES["square"], "halo": _SHAPES["circle"]}


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0
    up: float | None = None  # By default, enough for the data.
    percent: bool = False  # Values from 0 to 1 are shown from 0 % to 100 %.

    def text(self, value: float) -> str:
        return f"{100 * value:.3g} %" if self.percent else f"{value:,.6g}"


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str = ""  # By default, its values.
    link: str = ""
    label: str = ""  # Written beside it.


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    kind: Kind = "line"


@dataclass(frozen=True)
class Dots:
    """A cloud of small links behind the series, given by column because there are hundreds."""

    name: str
    x: NDArray[np.floating]
    y: NDArray[np.floating]
    titles: Sequence[str]
    links: Sequence[str]


@dataclass(frozen=True)
class Rule:
    """A grey line across the chart, at a value of one axis."""

    x: float | None = None
    y: float | None = None


@dataclass(frozen=True)
class _Scale:
    low: float
    up: float
    step: float
    start: float
    stop: float

    @classmethod
    def fit(cls, axis: Axis, values: Sequence[float], start: float, stop: float) -> "_Scale":
        up = axis.up if axis.up is not None else max(values, default=axis.low)
        span = up - axis.low if up > axis.low else 1
        power = 10.0 ** math.floor(math.log10(span / 6))
        step = next(power * digit for digit in (1, 2, 5, 10) if span / (power * digit) <= 6.001)
        span = span if axis.up is not None else step * math.ceil(span / step - 1e-9)
        return cls(axis.low, axis.low + span, step, start, stop)

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.up - self.low)
        return round(self.start + share * (self.stop - self.start), 1)

    def pixels(self, values: NDArray[np.floating]) -> list[int]:
        places = np.interp(values, (self.low, self.up), (self.start, self.stop))
        return np.rint(places).astype(int).tolist()

    @property
    def ticks(self) -> list[float]:
        first, last = math.ceil(self.low / self.step - 1e-9), math.floor(self.up / self.step + 1e-9)
        return [round(n * self.step, 12) for n in range(first, last + 1)]


@dataclass(frozen=True)
class Chart:
    title: str  # For those who cannot see it.
    x: Axis
    y: Axis
    series: Sequence[Series]
    rules: Sequence[Rule] = ()
    width: int = 520
    height: int = 300
    dots: Dots | None = None

    def __str__(self) -> SafeString:
        return mark_safe("".join(self._figure()))  # All text in it has been through `escape`.

    def _figure(self) -> Iterator[str]:
        points = [point for series in self.series for point in series.points]
        x = _Scale.fit(self.x, [point.x for point in points], _LEFT, self.width - _RIGHT)
        y = _Scale.fit(self.y, [point.y for point in points], self.height - _BOTTOM, _TOP)
        role = "group" if any(point.link for point in points) else "img"
        yield f'<figure class="chart"><svg viewBox="0 0 {self.width} {self.height}" role="{role}" '
        yield f'aria-label="{escape(self.title)}">'
        yield from self._axes(x, y)
        if self.dots:
            yield _cloud(self.dots, x, y)
        taken = [(x(p.x) - 7, x(p.x) + 7, y(p.y)) for p in points if p.label]
        for number, series in enumerate(self.series):
            yield f'<g class="{_classes(number, series)}">'
            yield from self._marks(series, x, y)
            for point in series.points:
                if point.label:
                    step = -2 if y(point.y) > (y.start + y.stop) / 2 else 2  # Away from the axis.
                    yield _label(point.label, x(point.x), y(point.y), step, taken)
            yield "</g>"
        yield '</svg><figcaption class="legend">'
        if self.dots:
            yield _key(self.dots.name, "dot", "series cloud dot")
        for number, series in enumerate(self.series):
            yield _key(series.name, series.kind, _classes(number, series))
        yield "</figcaption></figure>"

    def _axes(self, x: _Scale, y: _Scale) -> Iterator[str]:
        yield '<g class="axes">'
        for tick in x.ticks:
            yield f'<path d="M{x(tick)} {y.start}V{y.stop}"/>'
            yield _text(self.x.text(tick), x(tick), y.start + 16)
        for tick in y.ticks:
            yield f'<path d="M{x.start} {y(tick)}H{x.stop}"/>'
            yield _text(self.y.text(tick), x.start - 6, y(tick) + 4, "end")
        yield _text(self.x.label, (x.start + x.stop) / 2, self.height - 6)
        yield f'<text transform="translate(11 {(y.start + y.stop) / 2}) rotate(-90)">'
        yield f"{escape(self.y.label)}</text>"
        for rule in self.rules:
            if rule.x is not None:
                yield f'<path class="rule" d="M{x(rule.x)} {y.start}V{y.stop}"/>'
            if rule.y is not None:
                yield f'<path class="rule" d="M{x.start} {y(rule.y)}H{x.stop}"/>'
        yield "</g>"

    def _marks(self, series: Series, x: _Scale, y: _Scale) -> Iterator[str]:
        if series.kind == "line" and series.points:
            yield f'<path d="M{"L".join(f"{x(p.x)} {y(p.y)}" for p in series.points)}"/>'
        for point in series.points:
            title = escape(point.title or f"{self.x.text(point.x)}: {self.y.text(point.y)}")
            outline = self._outline(series, point, x, y)
            mark = f'<path class="mark" d="{outline}"><title>{title}</title></path>'
            yield f'<a href="{escape(point.link)}">{mark}</a>' if point.link else mark

    def _outline(self, series: Series, point: Point, x: _Scale, y: _Scale) -> str:
        if series.kind != "bars":
            return f"M{x(point.x)} {y(point.y)}{_SHAPES.get(series.kind, _SHAPES['dot'])}"
        bars = [each for each in self.series if each.kind == "bars"]
        pitch = x(series.points[1].x) - x(series.points[0].x) if len(series.points) > 1 else 40
        width = 0.85 * pitch / len(bars)
        left = x(point.x) + width * ([each is series for each in bars].index(True) - len(bars) / 2)
        return f"M{left:.1f} {y.start}V{y(point.y)}h{width:.1f}V{y.start}z"


def _cloud(dots: Dots, x: _Scale, y: _Scale) -> str:
    """Its links are left out of the Tab order, which would take hundreds of presses to get past."""
    columns = x.pixels(dots.x), y.pixels(dots.y), _escaped(dots.titles), _escaped(dots.links)
    marks = (
        f'<a href="{link}" tabindex="-1"><circle class="mark" cx="{cx}" cy="{cy}" r="2.5">'
        f"<title>{title}</title></circle></a>"
        for cx, cy, title, link in zip(*columns, strict=True)
    )
    return f'<g class="series cloud dot">{"".join(marks)}</g>'


def _escaped(lines: Sequence[str]) -> list[str]:
    return escape("\n".join(lines)).splitlines()


def _key(name: str, kind: Kind, classes: str) -> str:
    symbol = f'<svg viewBox="-9 -9 18 18" class="{classes}" aria-hidden="true">'
    return f'<span>{symbol}<path d="M0 0{_KEYS[kind]}"/></svg>{escape(name)}</span>'


def _text(text: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text class="{anchor}" x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>'


def _label(
    text: str, x: float, y: float, step: int, taken: list[tuple[float, float, float]]
) -> str:
    """Text beside a point, moved by `step` until it clears what is `taken`: (left, right, y)."""
    width = 6.2 * len(text)
    leftwards = x - width - 30 > _LEFT
    left = x - 22 - width if leftwards else x + 22
    level = y
    while any(left < b and a < left + width and abs(level - c) < 13 for a, b, c in taken):
        level += step
    taken.append((left, left + width, level))
    near = left + width if leftwards else left
    leader = f'<path class="leader" d="M{x} {y}L{near:.1f} {level:.1f}"/>'
    return leader + _text(text, near, level + 4, "end" if leftwards else "start")


def _classes(number: int, series: Series) -> str:
    return f"series series-{number % 6} {series.kind}"
