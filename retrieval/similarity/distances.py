"""The six distances, as MESSIF computes them but with the metric form of the texture's.

Each takes two arrays whose last axis is a descriptor, and broadcasts over the others. None depends
on the order of a floating-point sum across rows, so equal photos tie exactly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.records import Records
from retrieval.vision.mpeg7.tables import EDGE_LEVELS, TEXTURE_MAX, TEXTURE_MIN, TEXTURE_TYPICAL

Codes = NDArray[np.integer[Any]]
Distances = NDArray[np.float64]

LAYOUT_WEIGHTS = np.array([3, 3, 3, 1, 1, 1, 2, 2, 2, 4, 2, 2])
LAYOUT_CHANNELS = np.array([0, 6, 9])  # Where Y, Cb and Cr begin.

_BAND_WEIGHTS = [0.42, 1, 1, 0.08, 1, 0.32, 1, 1, 1, 1]  # Five energies, then their deviations.
TEXTURE_STEP_COSTS = (
    np.r_[0.28, 0.22, np.repeat(_BAND_WEIGHTS, 6)]
    * (TEXTURE_MAX - TEXTURE_MIN)
    / (255 * TEXTURE_TYPICAL)
)

EDGE_UNIT = 16_000_000  # In these units all 150 numbers are whole, and so are added exactly.
VECTOR_UNIT = 127  # The length of a learned vector as it is stored.


def _edge_regions() -> NDArray[np.float64]:
    """(16, 30): the 16 sub-images, 5 times their mean, and the means of 13 groups of four."""
    grid = np.arange(16).reshape(4, 4)
    squares = [grid[y : y + 2, x : x + 2] for y, x in [(0, 0), (0, 2), (2, 0), (2, 2), (1, 1)]]
    groups = [np.isin(grid, group).ravel() / 4 for group in [*grid.T, *grid, *squares]]
    return np.column_stack([np.eye(16), np.full(16, 5 / 16), *groups])


_EDGE_REGIONS = _edge_regions()
_EDGE_VALUES = np.rint(EDGE_LEVELS * EDGE_UNIT).ravel()
_EDGE_TYPE_STARTS = 8 * np.arange(5, dtype=np.uint8)[:, None]


def edge_numbers(codes: Codes) -> NDArray[np.float64]:
    """The local, global and semi-global histograms (…, 150) of the codes (…, 80)."""
    by_type = codes.reshape(-1, 16, 5).swapaxes(1, 2) + _EDGE_TYPE_STARTS
    numbers = _EDGE_VALUES.take(by_type).reshape(-1, 16) @ _EDGE_REGIONS
    return numbers.reshape(*codes.shape[:-1], 150)


def _difference(a: Codes, b: Codes) -> NDArray[np.int32]:
    return np.subtract(a, b, dtype=np.int32)


def city_block(a: Codes, b: Codes) -> Distances:
    """Scalable Color and Color Structure."""
    return np.abs(_difference(a, b)).sum(axis=-1).astype(np.float64)


def color_layout(a: Codes, b: Codes) -> Distances:
    squares = LAYOUT_WEIGHTS * _difference(a, b) ** 2
    return np.sqrt(np.add.reduceat(squares, LAYOUT_CHANNELS, axis=-1)).sum(axis=-1)


def edge_histogram(a: Codes, b: Codes) -> Distances:
    return np.abs(edge_numbers(a) - edge_numbers(b)).sum(axis=-1) / EDGE_UNIT


def homogeneous_texture(a: Codes, b: Codes) -> Distances:
    return (np.abs(_difference(a, b)) * TEXTURE_STEP_COSTS).sum(axis=-1)


def learned(a: Codes, b: Codes) -> Distances:
    difference = _difference(a, b)
    return np.sqrt(np.einsum("...i,...i", difference, difference)) / VECTOR_UNIT


def mpeg7(a: Records, b: Records) -> Distances:
    """The five distances (…, 5). The texture's is NaN where either photo has none."""
    texture = homogeneous_texture(a["homogeneous_texture"], b["homogeneous_texture"])
    return np.stack(
        [
            city_block(a["scalable_color"], b["scalable_color"]),
            city_block(a["color_structure"], b["color_structure"]),
            color_layout(a["color_layout"], b["color_layout"]),
            edge_histogram(a["edge_histogram"], b["edge_histogram"]),
            np.where(a["has_texture"] & b["has_texture"], texture, np.nan),
        ],
        axis=-1,
    )
