"""The frozen projection from 384-wide tokens to 128 principal components of one byte each."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.features import COMPONENTS

FILE = Path(__file__).with_name("projection.npy")

# Every component is stored with this standard deviation, so a byte spans five of them either way.
DEVIATION = 24


def fit(tokens: NDArray[np.float32]) -> NDArray[np.float16]:
    """The contents of `FILE` for (n, 384) tokens: 384 rows of weights, then a row of offsets."""
    variances, axes = np.linalg.eigh(np.cov(tokens, rowvar=False))
    weights = (axes * DEVIATION / np.sqrt(abs(variances)))[:, ::-1][:, :COMPONENTS]
    # An eigenvector's sign is arbitrary, and differs between LAPACK builds.
    weights *= np.sign(weights[abs(weights).argmax(axis=0), np.arange(COMPONENTS)])
    return np.vstack([weights, -tokens.mean(axis=0) @ weights]).astype(np.float16)


def project(tokens: NDArray[np.float32]) -> NDArray[np.int8]:
    """(n, 384) tokens as (n, 128) bytes."""
    affine = _frozen()
    return np.rint(tokens @ affine[:-1] + affine[-1]).clip(-127, 127).astype(np.int8)


@cache
def spreads() -> NDArray[np.float32]:
    """How much the tokens vary along each component, with a root mean square of 1."""
    spread = 1 / np.linalg.norm(_frozen()[:-1], axis=0)
    return spread / np.sqrt(np.square(spread).mean())


@cache
def _frozen() -> NDArray[np.float32]:
    return np.load(FILE).astype(np.float32)
