"""What lies flat: grass, water, sand and roads."""

from typing import Any

import numpy as np

from retrieval.vision.landscapes.canvas import Canvas
from retrieval.vision.landscapes.noise import Field, mix

_GRASSES = (
    ((58, 104, 34), (128, 160, 58)),
    ((70, 112, 44), (150, 164, 76)),
    ((52, 98, 42), (108, 150, 62)),
    ((88, 116, 44), (168, 168, 84)),
)
_FLOWERS = ((250, 220, 60), (246, 246, 236), (214, 56, 40), (168, 130, 214))


def meadow(canvas: Canvas, mask: Any = True) -> None:
    random, near = canvas.random, canvas.nearness
    dark, bright = _GRASSES[random.integers(len(_GRASSES))]
    colours = mix(dark, bright, 0.5 + 0.22 * canvas.ground_texture(1.6, 0.15, 70))
    tufts = canvas.ground_texture(0.7, 0.5, 190)
    blades = canvas.texture(0.1, canvas.x + 0.6 * tufts, canvas.y[canvas.ground] * 0.4)
    colours *= (1 + (0.04 + 0.07 * near) * tufts + 0.2 * near**0.7 * blades)[..., None]
    if random.random() < 0.3:
        blooms = canvas.ground_texture(0.2, 0.45, 260) + 0.3 * tufts
        colours = mix(colours, _FLOWERS[random.integers(len(_FLOWERS))], (blooms - 2.1) * 4)
    canvas.paint("grass", canvas.ground, canvas.lit(colours, _haze(canvas)), mask)


def water(canvas: Canvas, shore: float, swell: float, mask: Any = True) -> None:
    """Water from the row `shore` down. It mirrors what is painted, less so as `swell` nears 1."""
    near, y = canvas.nearness, canvas.y[canvas.ground]
    ripples = canvas.ground_texture(1.0, 0.3, 330)
    waves = canvas.ground_texture(1.5, 0.12, 130)
    mirrored = (
        2 * shore - y - 2 - swell * 40 + (1.5 + 22 * swell) * (near + 0.15) * (ripples + waves)
    )
    rows = np.abs(mirrored).clip(0, max(shore - 1, 0)).astype(np.intp)
    columns = (canvas.x + 2.5 * near * ripples).clip(0, canvas.width - 1).astype(np.intp)
    reflection = canvas.pixels[rows, columns] if shore > 0 else canvas.light.horizon
    deep = canvas.lit([(18, 70, 104), (20, 92, 112), (26, 62, 92)][canvas.random.integers(3)])
    facing = 0.25 + 0.33 * swell + 0.2 * near + (0.05 + 0.1 * swell) * (ripples + 0.6 * waves)
    colours = mix(reflection, deep, facing)
    colours = mix(
        colours, canvas.lit((240, 244, 246)), (waves + 0.6 * ripples - 4 + 2 * swell) * near
    )
    canvas.paint("water", canvas.ground, colours, (y >= shore) & mask)


def beach(canvas: Canvas, edge: Field) -> None:
    """Sand below the rows `edge`, with surf before it."""
    beyond = (canvas.y[canvas.ground] - edge) / (canvas.height - canvas.horizon)
    lace = canvas.ground_texture(1.1, 0.5, 220)
    sea = mix(
        canvas.pixels[canvas.ground], canvas.lit((104, 170, 168)), 0.6 + 2 * beyond.clip(max=0)
    )
    foam = np.exp(9 * beyond.clip(max=0)) * (0.7 + 0.45 * lace + 0.5 * np.cos(48 * beyond + lace))
    canvas.paint("water", canvas.ground, mix(sea, canvas.lit((246, 248, 248)), foam), beyond < 0)
    sand = mix((150, 132, 106), (216, 196, 160), beyond * 7) * (1 + 0.03 * lace)[..., None]
    canvas.paint(None, canvas.ground, canvas.lit(sand), beyond >= 0)


def road(canvas: Canvas, breadth: float, bend: float) -> None:
    """A road that is `breadth` of the picture wide at its foot and ends in its middle."""
    near = canvas.nearness
    middle = canvas.width * (0.5 + bend * np.sin(np.pi * near**0.6) * (1 - near))
    across = (canvas.x - middle) / (near * breadth * canvas.width / 2)
    grit = canvas.ground_texture(0.6, 1, 300)
    wear = 0.035 * grit + 0.04 * canvas.ground_texture(1.8, 0.4, 20) + 0.05 * np.cos(11 * across)
    asphalt = mix((134, 134, 136), (92, 93, 98), near) * (1 + wear)[..., None]
    side = np.abs(across)
    lines = (np.abs(side - 0.88) < 0.014) | ((side < 0.016) & (3 / (near + 0.08) % 2 < 1))
    colours = mix(asphalt, (232, 230, 220), 0.85 * lines)
    colours = mix(colours, (146, 136, 114), (side - 0.94 + 0.015 * grit) * 25)
    canvas.paint("road", canvas.ground, canvas.lit(colours, _haze(canvas)), side < 1 + 0.015 * grit)


def _haze(canvas: Canvas) -> Field:
    return 0.25 * np.exp(-7 * canvas.nearness)
