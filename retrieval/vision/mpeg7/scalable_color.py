"""Scalable Color: the Haar transform of an HSV histogram."""

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.pixels import Pixels, hexcone, kernel, scanlines
from retrieval.vision.mpeg7.tables import SCALABLE_COLOR_LIMITS

_LEVELS = np.array([1, 3, 10, 22, 41, 67, 102, 145, 198, 262, 336, 422, 520, 630, 753])
# fmt: off
_OFFSETS = np.array([
    217, -71, -27, -54, -8, -14, -22, -29, -6, -13, -11, -22, -9, -14, -19, -22,
      0,  -1,   0,  -2,  1,  -5,   0,   0,  2,  -2,  -2,   0,  3,  -5,  -1,   4,
      0,   0,   0,  -1,  0,   0,  -1,  -2, -1,  -1,  -1,  -3, -1,  -2,  -4,  -5,
     -1,   0,  -2,  -2, -2,  -3,  -3,   0,  0,   0,   0,   2, -1,   0,   3,   3,
])
# fmt: on
_VALUE, _SATURATION, _HUE = range(3)
_TALLIES = 4  # Neighbours mostly share a cell; with one tally each count would wait for the last.


def scalable_color(pixels: Pixels) -> NDArray[np.int16]:
    """The first 64 coefficients of an (H, W, 3) picture, with no bit planes discarded."""
    height, width, _ = pixels.shape
    tallies = np.zeros((_TALLIES, 256), np.int64)
    _count_cells(scanlines(pixels), np.empty(width, np.uint8), tallies)
    shares = (2047 * tallies.sum(axis=0) / (width * height) + 0.49999).astype(np.int64)
    levels = np.searchsorted(_LEVELS, shares, side="right")
    coefficients = _haar(levels.reshape(4, 4, 16)) - _OFFSETS
    return coefficients.clip(-SCALABLE_COLOR_LIMITS, SCALABLE_COLOR_LIMITS).astype(np.int16)


def _haar(sums: NDArray[np.intp]) -> NDArray[np.intp]:
    steps = []
    for axis in (_HUE, _SATURATION, _VALUE, _HUE, _SATURATION, _VALUE, _HUE, _HUE):
        lines = sums.swapaxes(0, axis)
        first, second = lines[0::2].swapaxes(0, axis), lines[1::2].swapaxes(0, axis)
        sums = first + second
        steps.append((second - first).ravel())
    _, _, third, fourth, fifth, sixth, seventh, eighth = steps
    return np.concatenate(
        [sums.ravel(), seventh[:1], eighth, seventh[1:], fifth[:4], sixth, fifth[4:], fourth, third]
    )


@kernel
def _count_cells(lines: Pixels, cells: Pixels, tallies: NDArray[np.int64]) -> None:
    one = np.float32(1)
    for y in range(len(lines)):
        line = lines[y]
        for x in range(len(cells)):
            value, chroma, hue = hexcone(line, x)
            v = np.int32(value) >> 6
            s = np.int32(np.float32(255) * chroma / max(np.float32(64) * value, one))
            h = np.int32(np.float32(255) * hue / max(np.float32(96) * chroma, one))
            cells[x] = 64 * v + 16 * s + h
        for x in range(len(cells)):
            tallies[x & (_TALLIES - 1), cells[x]] += 1
