"""Pictures as the extractors' compiled loops want them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

# Python's own error model tests every divisor, which keeps a loop from being vectorised.
kernel = njit(cache=True, nogil=True, error_model="numpy")


def scanlines(pixels: Pixels) -> Pixels:
    """(H, W, 3) as (H, 3 W): the compiler vectorises only over a stride that it knows.

    Always contiguous and read-only, since each other kind of array is compiled for separately.
    """
    lines = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    lines.flags.writeable = False
    return lines


@kernel
def hexcone(line: Pixels, x: int) -> tuple[np.float32, np.float32, np.float32]:
    """A pixel's largest channel, its chroma, and its hue in units of 60° / chroma.

    These are whole numbers, so small that single-precision quotients truncate exactly.
    """
    red, green, blue = (
        np.float32(line[3 * x]),
        np.float32(line[3 * x + 1]),
        np.float32(line[3 * x + 2]),
    )
    value = max(red, green, blue)
    chroma = value - min(red, green, blue)
    if red == value:
        hue = green - blue if green > blue else np.float32(6) * chroma + green - blue
    elif green == value:
        hue = np.float32(2) * chroma + blue - red
    else:
        hue = np.float32(4) * chroma + red - green
    return value, chroma, hue


def repeated_to(pixels: Pixels, side: int) -> Pixels:
    """Repeat every pixel `side` times along each axis that is shorter than that."""
    for axis in (0, 1):
        if pixels.shape[axis] < side:
            pixels = pixels.repeat(side, axis)
    return pixels


def enlarged_to(plane: Pixels, side: int, *, keep: int | None = None) -> Pixels:
    """Enlarge (H, W) bilinearly until its shorter side is `side`; `keep` crops to the top left."""
    factor = side / min(plane.shape)
    if factor <= 1:
        return plane[:keep, :keep]
    values = plane.astype(np.float64)
    for length in plane.shape:
        positions = np.arange(int(length * factor + 0.5))[:keep] / factor
        before = positions.astype(np.intp)
        share = (positions - before)[:, None]
        after = np.minimum(before + 1, length - 1)
        values = (values[before] * (1 - share) + values[after] * share).T
    return (values + 0.5).astype(np.uint8)
