"""The MPEG-7 descriptors of many photos as one array."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.descriptors import Descriptors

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
CODE_FIELDS = tuple(RECORD.names or ())[:-1]

Records = NDArray[np.void]


def stack(descriptors: Iterable[Descriptors]) -> Records:
    return np.array([_fields(each) for each in descriptors], RECORD)


def _fields(descriptors: Descriptors) -> tuple[object, ...]:
    *codes, texture = (getattr(descriptors, name) for name in CODE_FIELDS)
    return (*codes, 0, False) if texture is None else (*codes, texture, True)
