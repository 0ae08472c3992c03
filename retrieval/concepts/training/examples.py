"""Features and labels of a source's photos and of varied views of them, cached on disk."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.grid import PATCHES, UNKNOWN
from retrieval.concepts.masks import measure
from retrieval.concepts.training import views
from retrieval.concepts.training.sources import COMMON, FOLDS, Scene, Source
from retrieval.vision import backbone
from retrieval.vision.features import VERSION, Features

VIEWS_PER_SOURCE = 2000

_LABELS = np.dtype(
    [
        ("patches", "i1", (len(CONCEPTS), PATCHES)),
        ("shares", "f2", (len(CONCEPTS), PATCHES)),
        ("presence", "i1", len(CONCEPTS)),
        ("folds", "?", len(FOLDS)),
    ]
)


@dataclass(frozen=True, eq=False)
class Examples:
    """Per picture and concept: 100 patch labels, the share of each patch covered, and presence.

    `folds` says for each picture and fold whether a photo of that fold shows in it.
    """

    features: Features
    patches: NDArray[np.int8]
    shares: NDArray[np.float16]
    presence: NDArray[np.int8]
    folds: NDArray[np.bool_]

    def take(self, pictures: NDArray[np.bool_]) -> Self:
        labels: tuple[NDArray[Any], ...] = (self.patches, self.shares, self.presence, self.folds)
        return type(self)(self.features.take(pictures), *(array[pictures] for array in labels))

    def of_fold(self, fold: int) -> Self:
        return self.take(self.folds[:, fold])

    def without(self, folds: Sequence[int]) -> Self:
        return self.take(self.folds[:, folds].sum(axis=1) == 0)


class Extractor:
    """Runs the backbone on whatever `cache` does not hold yet."""

    def __init__(self, cache: Path, model_dir: Path | None = None) -> None:
        self.cache = cache
        self.backbone = backbone.Backbone(backbone.prepare(cache, model_dir))

    def originals(self, source: Source) -> Examples:
        """Every photo of the source, held out or not, as Tessera would index it."""
        return self._cached("photos", [source], lambda: map(source.scene, source.photos))

    def views(self, source: Source, donor: Source) -> Examples:
        """Varied views of the source's training photos, some with a figure from the donor's."""

        def scenes() -> Iterator[Scene]:
            random = np.random.default_rng(0)
            donated = map(donor.scene, donor.training_photos)
            figures = [figure for scene in donated for figure in views.cut_outs(scene)]
            order = random.permutation(len(source.training_photos))
            for number in np.resize(order, VIEWS_PER_SOURCE):
                yield views.vary(source.scene(source.training_photos[number]), figures, random)

        return self._cached("views", [source, donor], scenes)

    def _cached(
        self, kind: str, sources: Sequence[Source], scenes: Callable[[], Iterable[Scene]]
    ) -> Examples:
        content = "".join(digest for source in sources for digest in source.file_hashes)
        key = hashlib.sha256(f"{content}{_LABELS}".encode()).hexdigest()[:8]
        file = self.cache / f"{VERSION}-{sources[0].name}-{kind}-{key}.npz"
        if not file.exists():
            blobs, labels = [], []
            for scene in tqdm(scenes(), f"{sources[0].name} {kind}", disable=None):
                blobs.append(self.backbone.extract(scene.image).to_bytes())
                labels.append(_labels(scene))
            partial = file.with_suffix(".partial.npz")
            np.savez(partial, features=np.frombuffer(b"".join(blobs), np.uint8), labels=labels)
            partial.replace(file)
        with np.load(file) as archive:
            features, records = Features.stack([archive["features"].data]), archive["labels"]
        return Examples(features, **{name: records[name] for name in _LABELS.names or ()})


def _labels(scene: Scene) -> NDArray[np.void]:
    areas = measure(scene.mask, COMMON)
    record = np.zeros((), _LABELS)
    record["patches"], record["presence"] = UNKNOWN, UNKNOWN
    record["folds"][list(scene.folds)] = True
    for place, concept in enumerate(CONCEPTS):
        if concept in scene.concepts:
            label = areas.label(concept)
            record["patches"][place], record["presence"][place] = label.patches, label.presence
            record["shares"][place] = areas.concepts[concept] / np.maximum(areas.labelled, 1)
    return record
