"""Trees, dabbed leaf by leaf."""

import numpy as np

from retrieval.vision.landscapes.canvas import Canvas
from retrieval.vision.landscapes.noise import mix

_LEAVES = ((98, 138, 52), (84, 126, 58), (122, 146, 56), (74, 116, 50))
_SHADE = (12, 26, 16)


def broadleaf(canvas: Canvas, x: float, foot: float, height: float, haze: float) -> None:
    random = canvas.random
    _trunk(canvas, x, foot, height, haze)
    boughs = random.normal(size=(3, 46))
    boughs *= random.uniform(0.55, 1, 46) / np.linalg.norm(boughs, axis=0)
    boughs = boughs[:, boughs[2].argsort(), None]
    leaves = random.normal(size=(2, 46, int(height**2 / 40) + 2)).clip(-2.1, 2.1)
    across, up = boughs[:2] + 0.14 * leaves
    sunlit = 0.5 + 0.2 * up + 0.15 * canvas.sun_side * across + 0.2 * leaves[1]
    sunlit += random.normal(0, 0.17, sunlit.shape)
    colours = canvas.lit(mix(_SHADE, _LEAVES[random.integers(len(_LEAVES))], sunlit), haze)
    spread = random.uniform(0.32, 0.46)
    canvas.dab("foliage", x + across * height * spread, foot - height * (0.55 + 0.36 * up), colours)


def conifer(canvas: Canvas, x: float, foot: float, height: float, haze: float) -> None:
    random = canvas.random
    _trunk(canvas, x, foot, height, haze)
    shape = (110, int(height**2 / 170) + 1)
    down = np.sort(random.random((110, 1)) ** 0.7, axis=0)[::-1]
    outward = random.random(shape)
    across = outward * np.cos(random.uniform(0, np.pi, (110, 1))) * (0.01 + 0.24 * down)
    needles = random.normal(size=(2, *shape))
    sunlit = 0.15 + 0.45 * outward + 1.2 * canvas.sun_side * across - 0.2 * needles[1]
    below_top = 0.86 * down + 0.25 * np.abs(across) + 0.011 * needles[1]
    colours = canvas.lit(mix(_SHADE, (66, 104, 60), sunlit), haze)
    columns = x + height * (across + 0.008 * needles[0])
    canvas.dab("foliage", columns, foot - height * (1 - below_top), colours)


def treeline(canvas: Canvas, height: float, conifers: float) -> None:
    """Woods along the horizon, with clearings."""
    density = canvas.outline(2.5)[0]
    count = min(70, int(2.4 * canvas.width / height))
    for x in canvas.random.integers(canvas.width, size=count):
        if density[x] > density.mean() - 0.5:
            tree = conifer if canvas.random.random() < conifers else broadleaf
            size = height * canvas.random.uniform(0.6, 1.25)
            tree(canvas, x, canvas.horizon + 0.14 * size, size, canvas.random.uniform(0.06, 0.2))


def forest(canvas: Canvas, height: float) -> None:
    """An unbroken wall of leaves along the horizon."""
    rows = slice(0, max(canvas.horizon, 1))
    y = canvas.y[rows]
    crowns, leaves = canvas.texture(1.6, canvas.x, y, 24), canvas.texture(0.4, canvas.x, y)
    up = (canvas.horizon - y) / (height * (1 + 0.2 * canvas.outline()).clip(0.3))
    sunlit = 0.15 + 0.4 * up + 0.15 * crowns + 0.13 * leaves
    colours = canvas.lit(mix(_SHADE, _LEAVES[0], sunlit), 0.14)
    canvas.paint("foliage", rows, colours, up < 1 + (4 * crowns + 1.5 * leaves) / height)


def _trunk(canvas: Canvas, x: float, foot: float, height: float, haze: float) -> None:
    if height < 40:
        return
    up, across = np.mgrid[0 : height * 0.5, -height * 0.018 : height * 0.018]
    sunlit = 0.4 + 20 * canvas.sun_side * across / height + canvas.random.normal(0, 0.15, up.shape)
    colours = canvas.lit(mix((26, 22, 18), (92, 76, 58), sunlit), haze)
    canvas.dab("foliage", x + across, foot - up, colours)
    out, back = (canvas.x - x) / (0.36 * height), (canvas.y - foot) / (0.05 * height)
    rows = np.abs(back[:, 0]) < 1
    shadow = (1 - (out + 0.4 * canvas.sun_side) ** 2 - back[rows] ** 2).clip(0, 0.4)
    canvas.pixels[rows] *= 1 - shadow[..., None]
