"""What lies beyond the ground: the sky and the mountains."""

import numpy as np

from retrieval.vision.landscapes.canvas import Canvas
from retrieval.vision.landscapes.noise import Field, mix

_SLICES = 260


def sky(canvas: Canvas) -> None:
    if canvas.horizon <= 0:
        return
    light, rows = canvas.light, slice(0, canvas.horizon)
    altitude = (canvas.horizon - canvas.y[rows]) / max(canvas.horizon, 0.45 * canvas.height)
    colours = mix(light.horizon, light.zenith, altitude**0.7)
    from_sun = np.hypot((canvas.x - canvas.sun) / canvas.width, (altitude - 0.12) * 0.7)
    colours = mix(colours, (255, 240, 200), 1.2 * light.glow * np.exp(-7 * from_sun))

    distance = canvas.random.uniform(0.6, 1.2) / (altitude + 0.35)
    density = canvas.texture(
        2.05, (canvas.x - canvas.width / 2) * distance * 0.5, distance * 170, 5
    )
    density += canvas.random.uniform(-1.4, 0.4) + light.cloudiness
    from_above = density - np.pad(density, ((4, 0), (0, 0)), "edge")[:-4]
    clouds = mix(light.cloud, light.cloud_shadow, 0.33 * density - 0.35 * from_above)
    cover = (density * canvas.random.uniform(0.7, 1.8)).clip(0, 1) * (altitude * 5).clip(0, 0.96)
    canvas.paint("sky", rows, mix(colours, clouds, cover))


def mountains(canvas: Canvas, rise: float, haze: float, snow: bool = False) -> None:
    """A range up to `rise` of the way from horizon to top, drawn from a map of its heights."""
    if canvas.horizon <= 0:
        return
    depth = np.linspace(0, 1, _SLICES, dtype=np.float32)[:, None]
    away = depth * 330
    crests = sum(
        (1 - np.abs(canvas.texture(3.2, canvas.x * scale, away * scale, 4))) / scale**1.1
        for scale in (0.22, 0.5, 1.1, 2.3)
    )
    massif = (1 + 0.4 * canvas.outline(3.5)).clip(0.15)
    heights = (crests - np.min(crests)) * massif * np.sin(depth * 2.2)
    heights *= rise * canvas.horizon / heights.max()

    grain = canvas.texture(0.9, canvas.x, away)
    slope = np.gradient(heights, axis=1)
    level = heights / heights.max() + 0.06 * grain
    rock = [(134, 126, 120), (150, 128, 106), (116, 118, 126)][canvas.random.integers(3)]
    colours = mix((58, 82, 50), rock, (level - (0.15 if snow else 0.45)) * 3.5)
    if snow:
        line = canvas.random.uniform(0.4, 0.65)
        colours = mix(colours, (244, 246, 252), (level - line - 0.09 * np.abs(slope)) * 14)
    sunlit = 0.8 - 0.36 * np.tanh(1.6 * canvas.sun_side * slope) + 0.06 * grain
    _stand_up(canvas, heights, canvas.lit(colours * sunlit[..., None], haze + 0.25 * depth))


def _stand_up(canvas: Canvas, heights: Field, colours: Field) -> None:
    """Each pixel shows the nearest slice of the map that reaches up to it."""
    skyline = np.maximum.accumulate(heights).astype(np.intp).clip(0, canvas.horizon)
    columns = np.arange(canvas.width)
    cells = (canvas.horizon + 1) * canvas.width
    ending = np.bincount((skyline * canvas.width + columns).ravel(), minlength=cells)
    lower = ending.reshape(-1, canvas.width).cumsum(axis=0)[-2::-1]
    seen = colours[lower.clip(max=_SLICES - 1), columns]
    canvas.paint("mountain", slice(0, canvas.horizon), seen, lower < _SLICES)
