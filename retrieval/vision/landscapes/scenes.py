"""The kinds of landscape, and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrieval.vision.landscapes.canvas import CONCEPTS, Canvas
from retrieval.vision.landscapes.distance import mountains, sky
from retrieval.vision.landscapes.ground import beach, meadow, road, water
from retrieval.vision.landscapes.houses import house
from retrieval.vision.landscapes.light import LIGHTS
from retrieval.vision.landscapes.noise import Field
from retrieval.vision.landscapes.trees import broadleaf, conifer, forest, treeline

_SIZES = ((480, 320), (480, 320), (448, 336), (480, 270), (320, 440))


@dataclass(frozen=True)
class Landscape:
    """`regions` has a (height, width) mask for every concept that a landscape can show."""

    image: Image.Image
    regions: dict[str, NDArray[np.bool_]]
    title: str


def landscape(seed: int) -> Landscape:
    """The same seed gives the same landscape, and consecutive seeds give different kinds."""
    random = np.random.default_rng(seed)
    name, paint, highest, lowest = _SCENES[seed % len(_SCENES)]
    width, height = _SIZES[random.integers(len(_SIZES))]
    light = LIGHTS[random.integers(len(LIGHTS))]
    canvas = Canvas(random, width, height, int(height * random.uniform(highest, lowest)), light)
    sky(canvas)
    paint(canvas)
    regions = {concept: canvas.region(concept) for concept in CONCEPTS}
    return Landscape(canvas.photograph(), regions, f"{name} {light.name}")


def _pasture(canvas: Canvas) -> None:
    _countryside(canvas)
    _trees(canvas, int(canvas.random.integers(4)))


def _mountain_lake(canvas: Canvas) -> None:
    mountains(canvas, canvas.random.uniform(0.5, 0.95), haze=0.14, snow=True)
    treeline(canvas, canvas.random.uniform(14, 36), conifers=1)
    _lake(canvas)


def _coast(canvas: Canvas) -> None:
    if canvas.random.random() < 0.4:
        mountains(canvas, canvas.random.uniform(0.1, 0.3), haze=0.4)
    water(canvas, canvas.horizon, swell=canvas.random.uniform(0.7, 1))
    beach(canvas, _near_shore(canvas))


def _country_road(canvas: Canvas) -> None:
    _countryside(canvas)
    road(canvas, canvas.random.uniform(0.6, 1.7), bend=canvas.random.uniform(-0.3, 0.3))
    _trees(canvas, int(canvas.random.integers(7)))


def _peaks(canvas: Canvas) -> None:
    mountains(canvas, canvas.random.uniform(0.6, 1.15), haze=0.12, snow=True)
    meadow(canvas)
    treeline(canvas, canvas.random.uniform(16, 50), conifers=1)
    _trees(canvas, int(canvas.random.integers(4)), conifers=1)


def _village(canvas: Canvas) -> None:
    _countryside(canvas)
    _houses(canvas, nearest=0.45)
    _trees(canvas, int(canvas.random.integers(3)))


def _open_sea(canvas: Canvas) -> None:
    water(canvas, canvas.horizon, swell=canvas.random.uniform(0.6, 1))


def _woodland(canvas: Canvas) -> None:
    conifers = canvas.random.choice([0.1, 0.9])
    meadow(canvas)
    forest(canvas, canvas.random.uniform(60, 170))
    treeline(canvas, canvas.random.uniform(90, 150), conifers)
    _trees(canvas, int(canvas.random.integers(2, 6)), conifers)


def _harbour(canvas: Canvas) -> None:
    mountains(canvas, canvas.random.uniform(0.3, 0.8), haze=0.25)
    forest(canvas, 30)
    _houses(canvas, nearest=0)
    water(canvas, canvas.horizon, swell=canvas.random.uniform(0.1, 0.35))


def _wooded_lake(canvas: Canvas) -> None:
    height = canvas.random.uniform(30, 100)
    forest(canvas, 0.55 * height)
    treeline(canvas, height, conifers=0.3)
    _lake(canvas)


def _countryside(canvas: Canvas) -> None:
    if canvas.random.random() < 0.55:
        mountains(canvas, canvas.random.uniform(0.15, 0.5), haze=0.35)
    meadow(canvas)
    treeline(canvas, canvas.random.uniform(14, 44), conifers=0.2)


def _lake(canvas: Canvas) -> None:
    water(canvas, canvas.horizon, swell=canvas.random.uniform(0.03, 0.3))
    if canvas.random.random() < 0.5:
        meadow(canvas, canvas.y[canvas.ground] > _near_shore(canvas) + canvas.outline(0))


def _near_shore(canvas: Canvas) -> Field:
    slant = canvas.random.uniform(-0.5, 0.5) * (canvas.x / canvas.width - 0.5)
    nearness = canvas.random.uniform(0.5, 0.8) + slant + 0.05 * canvas.outline(2.6)
    return canvas.horizon + nearness * (canvas.height - canvas.horizon)


def _trees(canvas: Canvas, count: int, conifers: float = 0.2) -> None:
    """Single trees, wherever they can stand on grass."""
    for nearness in np.sort(canvas.random.uniform(0.08, 0.6, count)):
        x, foot = int(canvas.random.integers(canvas.width)), int(canvas.row_at(nearness))
        if foot >= 0 and canvas.region("grass")[foot, x]:
            tree = conifer if canvas.random.random() < conifers else broadleaf
            tree(canvas, x, foot, 30 + nearness * canvas.random.uniform(220, 340), 0.02)


def _houses(canvas: Canvas, nearest: float) -> None:
    storey = canvas.random.uniform(11, 26)
    count = int(canvas.random.integers(4, 10))
    places = canvas.random.permutation(count) + canvas.random.random(count)
    for place, share in zip(places, np.linspace(0.15, 1, count), strict=True):
        x, foot = place / count * canvas.width, canvas.row_at(nearest * share) + 1
        house(canvas, x, foot, storey * (0.6 + share), haze=0.12 * (1 - share))


# A name, its painter, and the range of the horizon's place from top (0) to bottom (1).
_SCENES: tuple[tuple[str, Callable[[Canvas], None], float, float], ...] = (
    ("Mountain lake", _mountain_lake, 0.4, 0.68),
    ("Meadow", _pasture, 0.2, 0.85),
    ("Beach", _coast, 0.12, 0.6),
    ("Country road", _country_road, 0.25, 0.62),
    ("Peaks", _peaks, 0.55, 0.88),
    ("Village", _village, 0.4, 0.7),
    ("Open sea", _open_sea, -0.15, 0.8),
    ("Woodland", _woodland, 0.25, 0.7),
    ("Harbour", _harbour, 0.4, 0.7),
    ("Wooded lake", _wooded_lake, 0.25, 0.65),
    ("Field", _pasture, -0.3, 0.25),
)
