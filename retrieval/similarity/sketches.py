"""Byte strings from which the five MPEG-7 distances are bounded from below, for any weights.

Four of the distances are weighted L1 sums over fixed coordinates, and the fifth, Color Layout, is
at least such a sum. The *fine* sketch keeps a byte of every coordinate. The *coarse* one keeps 64
signed sums of coordinates that tend to move together: |Δa + Δb| ≤ |Δa| + |Δb|. Which coordinates
share a sum decides how tight the bound is, never whether it holds.
"""

import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity import distances
from retrieval.similarity.records import Records
from retrieval.vision.mpeg7.tables import SCALABLE_COLOR_LIMITS

# The descriptor of each run of eight coarse bytes, which share one step. The texture has none: it
# weighs little, and a photo may lack it.
OCTET_OWNERS = (0, 0, 1, 1, 2, 3, 3, 3)
COARSE_WIDTH = 8 * len(OCTET_OWNERS)
GROUPING_FILE = Path(__file__).with_name("grouping.npz")
# Change the number with the layout. Bounds from one grouping would be wrong for another's rows.
VERSION = f"1-{zlib.crc32(GROUPING_FILE.read_bytes()):08x}"

# Where each descriptor begins in the fine sketch. Padding keeps them to whole vector registers.
STARTS = (0, 64, 128, 160, 320)
FINE_WIDTH = 384
TEXTURE_FLAG = FINE_WIDTH - 1
OWNERS = np.repeat(np.arange(len(STARTS)), np.diff([*STARTS, FINE_WIDTH]))


def _laid_out(*descriptors: NDArray[np.number]) -> NDArray[np.float64]:
    row = np.zeros((*descriptors[0].shape[:-1], FINE_WIDTH))
    for start, values in zip(STARTS, descriptors, strict=True):
        row[..., start : start + values.shape[-1]] = values
    return row


def coordinates(records: Records) -> NDArray[np.float64]:
    """(…, 384) whole numbers from 0 up. See `COSTS`."""
    return _laid_out(
        records["scalable_color"] + SCALABLE_COLOR_LIMITS,
        records["color_structure"],
        records["color_layout"],
        distances.edge_numbers(records["edge_histogram"]),
        records["homogeneous_texture"],
    )


# A Euclidean norm is at least the L1 sum along any unit vector (Cauchy–Schwarz). This one follows
# the usual sizes of the weighted differences, where the first code of a channel leads.
_LAYOUT_SHARES = np.sqrt([0.29, 0.21, 0.25, 0.11, 0.06, 0.08, 0.59, 0.09, 0.32, 0.75, 0.06, 0.19])

# Within each descriptor, Σ COSTS · |Δ coordinates| is at most its distance.
COSTS = _laid_out(
    np.ones(64),
    np.ones(64),
    np.sqrt(distances.LAYOUT_WEIGHTS) * _LAYOUT_SHARES,
    np.full(150, 1 / distances.EDGE_UNIT),
    distances.TEXTURE_STEP_COSTS,
)


_largest_edge = distances.edge_numbers(np.full(80, 7))
_FINE_STEPS = _laid_out(
    np.where(SCALABLE_COLOR_LIMITS > 127, 2, 1),
    np.ones(64),
    np.ones(12),
    _largest_edge / 255,
    np.ones(62),
).clip(min=1)
FINE_COSTS = COSTS * _FINE_STEPS  # What a difference of 1 in a byte adds to its distance…
FINE_SLACK = _FINE_STEPS > 1  # …except for the first, where the byte is rounded.


@dataclass(frozen=True)
class Grouping:
    """How the coarse sketch is made."""

    signs: NDArray[np.int8]  # (384, 64): at most one ±1 in a row, and one descriptor in a column.
    lows: NDArray[np.float64]  # (64,)
    steps: NDArray[np.float64]  # (8,), in units of distance.

    @cached_property
    def _matrix(self) -> NDArray[np.float64]:
        return COSTS[:, None] * self.signs

    def positions(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The sums of these coordinates, counted in steps but not yet rounded down to bytes."""
        return ((values @ self._matrix - self.lows) / self.steps.repeat(8)).clip(0, 255)


@cache
def grouping() -> Grouping:
    with np.load(GROUPING_FILE) as arrays:
        return Grouping(**arrays)


def fine_sketch(values: NDArray[np.float64]) -> NDArray[np.uint8]:
    return (values / _FINE_STEPS).clip(0, 255).astype(np.uint8)


def sketch(records: Records) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The coarse (n, 64) and fine (n, 384) sketches. Clipping only ever brings values closer."""
    values = coordinates(records)
    fine = fine_sketch(values)
    fine[:, TEXTURE_FLAG] = records["has_texture"]
    return grouping().positions(values).astype(np.uint8), fine
