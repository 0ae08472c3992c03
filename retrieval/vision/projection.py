"""The frozen projection from a patch's tokens to 128 principal components of one byte each."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.features import COMPONENTS

Floats = NDArray[np.float32]

FILE = Path(__file__).with_name("projection.npz")

# Every component is stored with this standard deviation, so a byte spans five of them either way.
DEVIATION = 24


class Projection(NamedTuple):
    """`spreads` is how much the tokens vary along each component, with a root mean square of 1."""

    weights: Floats
    offsets: Floats
    spreads: Floats

    @classmethod
    def fit(cls, tokens: Floats) -> "Projection":
        """For (depths, n, 384) tokens, with every depth given the same total variance."""
        balance = np.repeat(tokens.var(axis=1).sum(axis=1) ** -0.5, tokens.shape[2])
        inputs = np.hstack(list(tokens))
        variances, axes = np.linalg.eigh(np.cov(inputs * balance, rowvar=False))
        spreads, axes = np.sqrt(variances[::-1][:COMPONENTS]), axes[:, ::-1][:, :COMPONENTS]
        # An eigenvector's sign is arbitrary, and differs between LAPACK builds.
        axes *= np.sign(axes[abs(axes).argmax(axis=0), np.arange(COMPONENTS)])
        weights = (balance[:, None] * axes * DEVIATION / spreads).astype(np.float16)
        offsets = -inputs.mean(axis=0, dtype=float) @ weights
        spreads /= np.sqrt(np.square(spreads).mean())
        return cls(*(array.astype(np.float32) for array in (weights, offsets, spreads)))

    def __call__(self, tokens: Floats) -> NDArray[np.int8]:
        """(depths, n, 384) tokens as (n, 128) bytes."""
        components = np.hstack(list(tokens)) @ self.weights + self.offsets
        return np.rint(components).clip(-127, 127).astype(np.int8)

    def freeze(self) -> None:
        np.savez_compressed(FILE, **self._asdict())


@cache
def frozen() -> Projection:
    with np.load(FILE) as archive:
        return Projection(**archive)
