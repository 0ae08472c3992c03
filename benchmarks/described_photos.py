"""The reference collections' descriptors and pooled tokens, worked out once and then kept."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from tqdm import tqdm

from benchmarks.photos import SCRATCH, collection
from retrieval.similarity import records
from retrieval.similarity.describing import describe_image
from retrieval.similarity.index import Signatures
from retrieval.similarity.vectors import learned_vectors
from retrieval.vision import features

if TYPE_CHECKING:
    from PIL.Image import Image

    from retrieval.vision.backbone import Backbone


@dataclass(frozen=True)
class Described:
    records: records.Records
    class_token: NDArray[np.float16]
    mean_token: NDArray[np.float16]

    @classmethod
    def of(cls, images: Iterable["Image"]) -> Self:
        pairs = [(describe_image(image), _backbone().extract(image).to_bytes()) for image in images]
        descriptors, blobs = zip(*pairs, strict=True)
        tokens = features.Features.stack(blobs)
        return cls(records.stack(descriptors), tokens.class_token, tokens.mean_token)

    @property
    def signatures(self) -> Signatures:
        return Signatures(self.records, learned_vectors(self.class_token, self.mean_token))


@cache
def _backbone() -> "Backbone":
    from retrieval.vision.backbone import Backbone, prepare

    return Backbone(prepare(user_cache_path("tessera") / "backbone"))


def files_of(parts: Mapping[str, slice]) -> list[Path]:
    """A slice of each collection's photos, in the order of their names. Masks are PNGs."""
    return [
        path
        for name, part in parts.items()
        for path in sorted(collection(name).rglob("*.jpg"))[part]
    ]


def images_of(files: Iterable[Path]) -> Iterator["Image"]:
    from retrieval.vision.decoding import decode

    for path in files:
        with path.open("rb") as file:
            yield decode(file).image


def described(parts: Mapping[str, slice]) -> Described:
    found = []
    for name, part in parts.items():
        path = SCRATCH / f"described-{features.VERSION}" / f"{name}-{part.start}-{part.step}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            files = tqdm(files_of({name: part}), name, disable=None)
            np.savez(path, **vars(Described.of(images_of(files))))
        with np.load(path) as arrays:
            found.append(dict(arrays))
    return Described(**{name: np.concatenate([each[name] for each in found]) for name in found[0]})
