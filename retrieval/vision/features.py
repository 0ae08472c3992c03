"""What the backbone makes of a photo, and how that is stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# Names the model, its input size and depths, the quantisation recipe and the projection at once.
# Change it with any of them: stored features and trained detectors depend on them all.
VERSION = "dinov2s-140-2"

SIDE = 10
COMPONENTS = 128
TOKEN_WIDTH = 384

# The layers after which tokens are read. The last knows best what a thing is, the earlier ones
# what a patch looks like and where a region ends.
DEPTHS = (6, 9, 12)

_RECORD = np.dtype(
    [
        ("patches", "i1", (SIDE * SIDE, COMPONENTS)),
        ("class_token", "<f2", TOKEN_WIDTH),
        ("mean_token", "<f2", TOKEN_WIDTH),
    ]
)


@dataclass(frozen=True, eq=False)
class Features:
    """One photo's features or, with a leading axis on every array, those of many.

    `patches` is (100, 128): the principal components of each patch, row by row from the top left.
    `class_token` and `mean_token` are (384,) and describe the whole photo.
    """

    patches: NDArray[np.int8]
    class_token: NDArray[np.float16]
    mean_token: NDArray[np.float16]

    def to_bytes(self) -> bytes:
        """One photo's features as 14,336 bytes."""
        return np.array((self.patches, self.class_token, self.mean_token), _RECORD).tobytes()

    @classmethod
    def stack(cls, blobs: Iterable[bytes | memoryview]) -> Self:
        """Read many results of `to_bytes` as one batch."""
        records = np.frombuffer(b"".join(blobs), _RECORD)
        return cls(records["patches"], records["class_token"], records["mean_token"])

    def take(self, photos: slice | NDArray[np.integer] | NDArray[np.bool_]) -> Self:
        """Some photos of a batch."""
        return type(self)(self.patches[photos], self.class_token[photos], self.mean_token[photos])
