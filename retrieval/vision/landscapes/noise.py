"""Fractal noise, the stuff of clouds, rock, waves and turf."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.floating]

SIDE = 512


@cache
def tile(smoothness: float, lowest: int = 3) -> Field:
    """A seamless square of unit variance whose amplitude falls as frequency ** -smoothness."""
    frequency = SIDE * np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    spectrum = np.fft.rfft2(np.random.default_rng(lowest).standard_normal((SIDE, SIDE)))
    field = np.fft.irfft2(spectrum * np.hypot(frequency, lowest) ** -smoothness)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def sample(field: Field, x: Field, y: Field) -> Field:
    """Read a tile between its points, at columns `x` (rows, width) of rows `y` (rows, 1)."""
    row, column = np.floor(y[:, 0]), np.floor(x)
    top = row.astype(np.intp) % SIDE
    lines = field[top] + (field[(top + 1) % SIDE] - field[top]) * (y - row[:, None])
    starts = np.arange(len(lines))[:, None] * SIDE
    left = column.astype(np.intp)
    first, second = (lines.take(starts + ((left + step) & (SIDE - 1))) for step in (0, 1))
    return first + (second - first) * (x - column)


def mix(start: ArrayLike, end: ArrayLike, share: ArrayLike) -> Field:
    """Colours between `start` and `end`, for shares that are clipped to 0..1."""
    first, last = np.asarray(start, np.float32), np.asarray(end, np.float32)
    return first + (last - first) * np.asarray(share, np.float32).clip(0, 1)[..., None]
