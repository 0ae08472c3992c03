"""A detector: a small network from stored features to a probability per concept and patch."""

import io
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import sha256
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import PATCHES, SIDE
from retrieval.vision.features import Features
from retrieval.vision.projection import DEVIATION

Floats = NDArray[np.float32]

# Photos per step, so that the intermediate arrays stay in the processor's cache.
_CHUNK = 16


def _neighbour_means() -> Floats:
    rows, columns = np.divmod(np.arange(PATCHES), SIDE)
    touching = np.maximum(abs(rows - rows[:, None]), abs(columns - columns[:, None])) == 1
    return (touching / touching.sum(axis=1, keepdims=True)).astype(np.float32)


# NEIGHBOURS @ values gives each patch the mean of the up to eight patches around it.
NEIGHBOURS = _neighbour_means()


def patch_inputs(features: Features) -> Floats:
    """(n, 100, 128), each component with unit variance."""
    return features.patches.astype(np.float32) / np.float32(DEVIATION)


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


@dataclass(frozen=True, eq=False)
class Detections:
    """Probabilities: `patches` is (photos, outputs, 100) and `presence` is (photos, outputs)."""

    patches: Floats
    presence: Floats

    @property
    def decisions(self) -> NDArray[np.bool_]:
        return self.patches >= 0.5


@dataclass(frozen=True, eq=False)
class Layer:
    """An affine map of a patch and of its neighbours' mean.

    `own` and `around` are (inputs, width), and `bias` is (100, width).
    """

    own: Floats
    around: Floats
    bias: Floats

    def __call__(self, values: Floats) -> Floats:
        flat, shape = values.reshape(-1, values.shape[-1]), (len(values), PATCHES, -1)
        result = NEIGHBOURS @ (flat @ self.around).reshape(shape)
        result += (flat @ self.own).reshape(shape)
        result += self.bias
        return result

    def scaled(self, scale: Floats) -> Self:
        """This layer applied to inputs multiplied by `scale`."""
        return replace(self, own=self.own * scale[:, None], around=self.around * scale[:, None])

    def arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass(frozen=True, eq=False)
class Branch:
    """Layers with a rectifier between them, of whose concepts those at `chosen` are used.

    The last layer has two channels per concept: first every concept's "covers half of this patch",
    then every concept's "some of it shows in this patch".
    """

    layers: tuple[Layer, ...]
    chosen: tuple[int, ...] = (0,)

    def __call__(self, patches: Floats) -> Floats:
        """Logits, as (photos, 2 × chosen, 100)."""
        cover, trace = self.channels(patches)
        return np.concatenate([competing(cover)[:, self.chosen], trace[:, self.chosen]], axis=1)

    def channels(self, patches: Floats) -> list[Floats]:
        """The last layer's two halves, each as (photos, concepts, 100)."""
        values = self.layers[0](patches)
        for layer in self.layers[1:]:
            values = layer(np.maximum(values, 0, out=values))
        return np.split(np.ascontiguousarray(values.transpose(0, 2, 1)), 2, axis=1)


def competing(cover: Floats) -> Floats:
    """Only one concept can cover most of a patch, so each logit is weighed against the others."""
    odds = np.exp(cover.clip(-30, 12))
    return cover - np.log1p(odds.sum(axis=1, keepdims=True) - odds)


@dataclass(frozen=True, eq=False)
class Network:
    """Branches whose logits add up. Teaching adds a one-layer branch to a built-in detector."""

    outputs: tuple[str, ...]
    branches: tuple[Branch, ...]

    def detect(self, features: Features) -> Detections:
        """Run on a stacked batch. A concept is as surely present as in its surest patch."""
        cover, trace = np.split(self.logits(features), 2, axis=1)
        return Detections(sigmoid(cover), sigmoid(trace.max(axis=2)))

    def logits(self, features: Features) -> Floats:
        """(photos, 2 × outputs, 100)."""
        logits = np.zeros((len(features.patches), 2 * len(self.outputs), PATCHES), np.float32)
        for start in range(0, len(logits), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            patches = patch_inputs(features.take(chunk))
            for branch in self.branches:
                logits[chunk] += branch(patches)
        return logits

    def only(self, output: str) -> Self:
        """The same detector for one of its concepts."""
        place = self.outputs.index(output)
        branches = tuple(replace(each, chosen=(each.chosen[place],)) for each in self.branches)
        return replace(self, outputs=(output,), branches=branches)

    @cached_property
    def digest(self) -> str:
        """Identifies the weights."""
        return sha256(b"".join(array.tobytes() for array in self._stored())).hexdigest()[:16]

    def _stored(self) -> list[NDArray[np.float16]]:
        layers = (layer for branch in self.branches for layer in branch.layers)
        return [array.astype(np.float16) for layer in layers for array in layer.arrays()]

    def to_bytes(self) -> bytes:
        """An .npz archive, with the weights in half precision."""
        archive = io.BytesIO()
        np.savez(
            archive,
            *self._stored(),
            outputs=self.outputs,
            depths=[len(branch.layers) for branch in self.branches],
            chosen=[branch.chosen for branch in self.branches],
        )
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        with np.load(io.BytesIO(data)) as archive:
            weights = (archive[name].astype(np.float32) for name in archive if name[:4] == "arr_")
            branches = tuple(
                Branch(
                    tuple(Layer(*islice(weights, len(fields(Layer)))) for _ in range(depth)),
                    tuple(chosen),
                )
                for depth, chosen in zip(archive["depths"], archive["chosen"].tolist(), strict=True)
            )
            return cls(tuple(archive["outputs"].tolist()), branches)
