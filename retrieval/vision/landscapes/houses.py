"""Houses, each with a front, a gable and a tiled roof."""

import numpy as np
from PIL import Image, ImageDraw

from retrieval.vision.landscapes.canvas import Canvas

_WALLS = ((232, 224, 206), (222, 196, 150), (172, 104, 80), (206, 200, 190), (226, 186, 160))
_ROOFS = ((156, 78, 54), (128, 70, 54), (84, 84, 92), (170, 100, 66))
_SHUTTERS = ((60, 92, 72), (96, 66, 46), (84, 110, 136))

# A house is drawn at one size, in pixels, and then scaled.
_STOREY, _BAY, _GABLE, _ROOF, _EAVES = 44, 36, 48, 40, 5


def house(canvas: Canvas, x: float, foot: float, storey: float, haze: float) -> None:
    """A house whose storeys are each `storey` pixels high."""
    drawing = _drawing(canvas.random)
    if canvas.sun_side > 0:
        drawing = drawing.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    width, height = (max(2, round(side * storey / _STOREY)) for side in drawing.size)
    sprite = np.asarray(drawing.resize((width, height), Image.Resampling.HAMMING), np.float32)
    down, across = np.nonzero(sprite[..., 3] > 127)
    stains = canvas.texture(
        1.1, canvas.x[:, :1] + np.arange(width), np.arange(height)[:, None] * np.float32(0.6)
    )
    weathered = 1 + 0.055 * stains[down, across] - 0.2 * (down / height) ** 6
    colours = canvas.lit(sprite[down, across, :3] * weathered[:, None], haze)
    canvas.dab("buildings", across + int(x - width / 2), down + int(foot - height), colours)


def _drawing(random: np.random.Generator) -> Image.Image:
    wall, roof, shutter = (random.choice(colours) for colours in (_WALLS, _ROOFS, _SHUTTERS))
    storeys, bays = int(random.integers(2, 4)), int(random.integers(3, 6))
    corner, top = _EAVES + bays * _BAY, _ROOF + 12
    end, foot, peak = corner + _GABLE, top + storeys * _STOREY, corner + _GABLE // 2
    image = Image.new("RGBA", (end + _EAVES, foot))
    draw = ImageDraw.Draw(image)

    def shaded(colour: np.ndarray, light: float) -> tuple[int, ...]:
        return tuple(int(channel * light) for channel in colour)

    draw.rectangle((_EAVES, top, corner, foot), shaded(wall, 1))
    gable = [(corner, foot), (corner, top), (peak, 12), (end, top), (end, foot)]
    draw.polygon(gable, shaded(wall, 0.62))
    for y in range(top + 7, foot, 4):
        for x in range(_EAVES + y % 8, corner - 8, 9):
            draw.rectangle((x, y, x + 7, y + 2), shaded(wall, random.uniform(0.88, 1.04)))
    draw.rectangle((_EAVES, top, corner, top + 6), shaded(wall, 0.5))
    for y in range(12, top + 2, 3):
        inset = (top - y) * _GABLE // (2 * _ROOF)
        for x in range(inset, corner + inset, 4):
            draw.rectangle((x, y, x + 4, y + 3), shaded(roof, random.uniform(0.7, 1.12)))
    draw.line((peak, 12, end + 3, top + 2), shaded(roof, 0.5), 3)
    chimney = int(random.integers(_GABLE, corner))
    draw.rectangle((chimney, 0, chimney + 9, 22), shaded(wall, 0.7), shaded(wall, 0.45))

    for y in range(top + 13, foot, _STOREY):
        draw.rectangle((peak - 5, y, peak + 4, y + 20), (34, 38, 46), shaded(wall, 0.8))
        for x in range(_EAVES + 11, corner, _BAY):
            draw.rectangle((x - 6, y, x + 20, y + 22), shaded(shutter, 1))
            glass = shaded(np.array((40, 48, 60)), random.uniform(0.5, 1.8))
            draw.rectangle((x, y, x + 14, y + 22), glass, (228, 226, 220))
            draw.line((x + 7, y, x + 7, y + 22), (206, 206, 202))
            draw.line((x, y + 8, x + 14, y + 8), (206, 206, 202))
            draw.line((x - 2, y + 24, x + 16, y + 24), shaded(wall, 0.55), 2)
    door = _EAVES + bays // 2 * _BAY + 5
    draw.rectangle((door, foot - 33, door + 26, foot), shaded(shutter, 0.6), shaded(wall, 0.8), 3)
    return image
