"""The learned vector: the backbone's two pooled tokens as one unit vector of 384 signed bytes.

It is turned onto its principal axes. That changes no distance, but puts most of the variance in
the first coordinates, the *head*, whose distance alone is then a good lower bound.
"""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.distances import VECTOR_UNIT
from retrieval.vision.features import TOKEN_WIDTH

ROTATION_FILE = Path(__file__).with_name("rotation.npy")
VERSION = f"1-{zlib.crc32(ROTATION_FILE.read_bytes()):08x}"  # Change the number with the mix.
HEAD_WIDTH = 128
TAIL_WIDTH = TOKEN_WIDTH - HEAD_WIDTH
MEAN_TOKEN_SHARE = 0.7  # The mean token tells scenes apart better, the class token objects.


def _unit(vectors: NDArray[np.number]) -> NDArray[np.float64]:
    values = vectors.astype(np.float64)
    return values / np.linalg.norm(values, axis=-1, keepdims=True).clip(min=1e-12)


def pooled(
    class_token: NDArray[np.float16],
    mean_token: NDArray[np.float16],
    share: float = MEAN_TOKEN_SHARE,
) -> NDArray[np.float64]:
    return _unit((1 - share) * _unit(class_token) + share * _unit(mean_token))


def quantised(vectors: NDArray[np.number]) -> NDArray[np.int8]:
    return np.rint(VECTOR_UNIT * _unit(vectors)).astype(np.int8)


@cache
def _rotation() -> NDArray[np.float64]:
    return np.load(ROTATION_FILE).astype(np.float64)


def learned_vectors(
    class_token: NDArray[np.float16], mean_token: NDArray[np.float16]
) -> NDArray[np.int8]:
    return quantised(pooled(class_token, mean_token) @ _rotation())
