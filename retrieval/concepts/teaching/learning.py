"""A detector from a few labelled photos: logistic regression on patches, then self-training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.network import (
    NEIGHBOURS,
    Branch,
    Floats,
    Layer,
    Network,
    patch_inputs,
    sigmoid,
)
from retrieval.vision import projection
from retrieval.vision.features import COMPONENTS, Features

Labels = NDArray[np.int8]
Photos = NDArray[np.intp]

FOLDS = 5
# With fewer photos of a kind, cross-validation would teach some folds on one photo or none.
_FEWEST_PHOTOS = 3
LIBRARY_SAMPLE = 400  # Photos.

_PENALTY = 100
_SPREAD_POWER = 1.3  # The leading components say most, and are held back least.
_NEIGHBOUR_GAIN = 1.3
_BIAS_GAIN = 10
# A few photos show only some of a concept's looks, so unweighted it would find too little.
_POSITIVE_WEIGHT = 2

_MOST_PATCHES = 12_000
_UNLABELLED_PATCHES = 4000
_COMPARED_PATCHES = 1000
_SELF_TRAINING_ROUNDS = 3
# A library patch is presumed negative if it is less like the concept's patches than all but this
# share of those are like the concept in other photos.
_ODDEST_POSITIVES = 0.03
# People pick the photos that a built-in detector got wrong. For each, this many photos' worth of
# the library's patches stand for what it got right.
_UPHELD_PER_PICK = 6


@dataclass(frozen=True, eq=False)
class _Patches:
    """Inputs (…, 257), and the logits (…) that the regression adds to."""

    inputs: Floats
    offsets: Floats

    @classmethod
    def of(cls, features: Features, base: Network | None) -> "_Patches":
        own = patch_inputs(features) * _scale()
        bias = np.full((*own.shape[:2], 1), _BIAS_GAIN, np.float32)
        inputs = np.concatenate([own, _NEIGHBOUR_GAIN * (NEIGHBOURS @ own), bias], axis=2)
        offsets = base.logits(features)[:, 0] if base else np.zeros(own.shape[:2], np.float32)
        return cls(inputs.reshape(-1, inputs.shape[2]), offsets.ravel())

    def __getitem__(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "_Patches":
        return _Patches(self.inputs[rows], self.offsets[rows])

    def __add__(self, other: "_Patches") -> "_Patches":
        return _Patches(np.r_[self.inputs, other.inputs], np.r_[self.offsets, other.offsets])

    def __len__(self) -> int:
        return len(self.offsets)

    def logits(self, weights: Floats) -> Floats:
        return self.inputs @ weights + self.offsets

    def cosines(self, others: "_Patches") -> Floats:
        return self._directions @ others._directions.T

    @cached_property
    def _directions(self) -> Floats:
        own = self.inputs[:, :COMPONENTS]
        return own / (np.linalg.norm(own, axis=1, keepdims=True) + np.float32(1e-6))


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled photos, a sample of the library, and perhaps a built-in detector to improve on.

    `picked` marks the photos that were neither imported nor drawn at random.
    """

    features: Features
    labels: Labels
    library: Features
    base: Network | None = None
    picked: NDArray[np.bool_] | None = None

    def network(self) -> Network:
        """The detector that all the labels give."""
        weights = self._learn(np.arange(len(self.labels)))
        own, around, bias = np.split(weights[:, None], [COMPONENTS, 2 * COMPONENTS])
        # Patch labels say nothing of small figures, so a built-in detector's presence is kept.
        channels = np.array([1, 0 if self.base else 1], np.float32)
        layer = Layer(
            own=own * channels,
            around=_NEIGHBOUR_GAIN * around * channels,
            bias=np.tile(_BIAS_GAIN * bias * channels, (PATCHES, 1)),
        ).scaled(_scale())
        return Network(("taught",), (*(self.base.branches if self.base else ()), Branch((layer,))))

    def out_of_fold(self, share: float = 1) -> Floats:
        """(n, 100) probabilities, each from a detector taught on other photos only.

        `share` thins out those other photos, for a learning curve.
        """
        probabilities = np.empty(self.labels.shape, np.float32)
        for fold in range(min(FOLDS, len(self.labels))):
            left_out = self._order[fold::FOLDS]
            others = np.delete(self._order, np.s_[fold::FOLDS])
            kept = np.linspace(0, len(others) - 1, max(2, round(share * len(others)))).astype(int)
            logits = self._patches[_rows(left_out)].logits(self._learn(others[kept]))
            probabilities[left_out] = sigmoid(logits).reshape(-1, PATCHES)
        return probabilities

    @cached_property
    def _order(self) -> Photos:
        """Shuffled, with the concept's photos first, so that any stride is stratified."""
        shuffled = np.random.default_rng(0).permutation(len(self.labels))
        return shuffled[np.argsort(~shows(self.labels)[shuffled], kind="stable")]

    @cached_property
    def _patches(self) -> _Patches:
        return _Patches.of(self.features, self.base)

    @cached_property
    def _unlabelled(self) -> _Patches:
        patches = _Patches.of(self.library, self.base)
        return patches[_sample(np.arange(len(patches)), _UNLABELLED_PATCHES)]

    def _learn(self, photos: Photos) -> Floats:
        """Fit the labels, then let the library's patches pull the border into a gap."""
        labels, rows = self.labels.ravel(), _rows(photos)
        rows, importance = _thinned(rows[labels[rows] != UNKNOWN], labels == POSITIVE)
        targets = (labels[rows] == POSITIVE).astype(np.float32)
        labelled, unlabelled = self._patches[rows], self._unlabelled
        if not self.base:
            importance *= 1 + (_POSITIVE_WEIGHT - 1) * targets
            # Taught on snowy and bare mountains alone, "snow" would be free to take in beaches.
            unlike = self._unlike(rows[targets > 0])
            labelled, unlabelled = labelled + unlabelled[unlike], unlabelled[~unlike]
            targets = np.pad(targets, (0, unlike.sum()))
            importance = np.pad(importance, (0, unlike.sum()), constant_values=1)
        elif self.picked is not None and (patches := importance @ self.picked[rows // PATCHES]):
            upheld = unlabelled[~self._like_corrected(labelled, targets)]
            each = _UPHELD_PER_PICK * patches / max(len(unlabelled), 1)
            labelled, targets = labelled + upheld, np.r_[targets, sigmoid(upheld.offsets)]
            importance = np.pad(importance, (0, len(upheld)), constant_values=each)
        start = np.zeros(labelled.inputs.shape[1], np.float32)
        weights = _newton(labelled, targets, importance, start, steps=7)

        both = labelled + unlabelled
        importance = np.pad(importance, (0, len(unlabelled)), constant_values=1)
        for _ in range(_SELF_TRAINING_ROUNDS):
            sharpened = sigmoid(2 * unlabelled.logits(weights))
            weights = _newton(both, np.r_[targets, sharpened], importance, weights, steps=2)
        return weights

    def _like_corrected(self, labelled: _Patches, targets: Floats) -> NDArray[np.bool_]:
        """Which of the library's patches are most like one that the built-in detector got wrong."""
        compared = _sample(np.arange(len(labelled)), 2 * _COMPARED_PATCHES)
        nearest = compared[self._unlabelled.cosines(labelled[compared]).argmax(axis=1)]
        return (labelled.offsets[nearest] >= 0) != (targets[nearest] > 0)

    def _unlike(self, positive_rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which of the library's patches are too far from these to be the same concept."""
        rows = positive_rows[:_COMPARED_PATCHES]
        positives, photos = self._patches[rows], rows // PATCHES
        elsewhere = photos != photos[:, None]
        if not elsewhere.any():
            return np.zeros(len(self._unlabelled), bool)
        usual = positives.cosines(positives).max(axis=1, where=elsewhere, initial=-1)
        least = np.quantile(usual, _ODDEST_POSITIVES)
        return self._unlabelled.cosines(positives).max(axis=1) < least


def shows(labels: Labels) -> NDArray[np.bool_]:
    """Which photos have the concept on some patch."""
    return (labels == POSITIVE).any(axis=1)


def lacking(labels: Labels) -> dict[str, int]:
    """How many more photos of each kind a lesson needs; empty if these will do."""
    kinds = {
        "that show it": int(shows(labels).sum()),
        "with patches that do not show it": int((labels == NEGATIVE).any(axis=1).sum()),
    }
    return {kind: _FEWEST_PHOTOS - have for kind, have in kinds.items() if have < _FEWEST_PHOTOS}


def _scale() -> Floats:
    scale = projection.frozen().spreads ** _SPREAD_POWER
    return scale / np.sqrt(np.square(scale).mean())


def _rows(photos: Photos) -> NDArray[np.intp]:
    return (photos[:, None] * PATCHES + np.arange(PATCHES)).ravel()


def _sample(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(rows)[:most]


def _thinned(
    rows: NDArray[np.intp], positive: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], Floats]:
    """A bounded sample of each kind of patch, and how many patches each one stands for."""
    kinds = [rows[positive[rows]], rows[~positive[rows]]]
    samples = [_sample(kinds[0], _MOST_PATCHES // 3), _sample(kinds[1], 2 * _MOST_PATCHES // 3)]
    sizes = np.array([len(sample) for sample in samples])
    stands_for = np.array([len(kind) for kind in kinds]) / np.maximum(sizes, 1)
    return np.concatenate(samples), np.repeat(stands_for, sizes).astype(np.float32)


def _newton(
    patches: _Patches, targets: Floats, importance: Floats, weights: Floats, steps: int
) -> Floats:
    """Steps towards the least penalised cross-entropy, halved where they would overshoot."""

    def loss(weights: Floats) -> float:
        logits = patches.logits(weights)
        entropy = np.logaddexp(0, logits) - targets * logits
        return float(importance @ entropy + _PENALTY / 2 * weights @ weights)

    penalty = _PENALTY * np.eye(len(weights), dtype=np.float32)
    current = loss(weights)
    for _ in range(steps):
        probabilities = sigmoid(patches.logits(weights))
        gradient = (importance * (probabilities - targets)) @ patches.inputs + penalty @ weights
        root = patches.inputs * np.sqrt(importance * probabilities * (1 - probabilities))[:, None]
        step = np.linalg.solve(root.T @ root + penalty, gradient).astype(np.float32)
        for length in (1, 1 / 2, 1 / 4, 1 / 16, 1 / 64):
            moved = weights - np.float32(length) * step
            if (tried := loss(moved)) < current:
                weights, current = moved, tried
                break
    return weights
