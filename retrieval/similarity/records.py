"""The MPEG-7 descriptors of many photos as one array."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.vision.mpeg7.descriptors import Descriptors
from retrieval.vision.mpeg7.tables import SCALABLE_COLOR_LIMITS

RECORD = np.dtype(
    [
        ("scalable_color", "<i2", 64),
        ("color_structure", "u1", 64),
        ("color_layout", "u1", 12),
        ("edge_histogram", "u1", 80),
        ("homogeneous_texture", "u1", 62),
        ("has_texture", "<u2"),  # Two bytes keep the signed coefficients of every row aligned.
    ]
)
CODE_RANGES: dict[str, tuple[ArrayLike, ArrayLike]] = {
    "scalable_color": (-SCALABLE_COLOR_LIMITS, SCALABLE_COLOR_LIMITS),
    "color_structure": (0, 255),
    "color_layout": (0, np.array([63, 31, 31, 31, 31, 31, 63, 31, 31, 63, 31, 31])),
    "edge_histogram": (0, 7),
    "homogeneous_texture": (0, 255),
}

Records = NDArray[np.void]


def stack(descriptors: Iterable[Descriptors]) -> Records:
    return np.array([_fields(each) for each in descriptors], RECORD)


def _fields(descriptors: Descriptors) -> tuple[object, ...]:
    *codes, texture = (getattr(descriptors, name) for name in CODE_RANGES)
    return (*codes, 0, False) if texture is None else (*codes, texture, True)
