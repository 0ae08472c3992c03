"""Signatures of pictures that are not in the library."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retrieval.similarity import records
from retrieval.similarity.index import Signatures
from retrieval.similarity.vectors import learned_vectors
from retrieval.vision.features import Features
from retrieval.vision.mpeg7.descriptors import Descriptors

if TYPE_CHECKING:
    from PIL.Image import Image

    from retrieval.vision.backbone import Backbone


def describe_image(image: "Image") -> Descriptors:
    from retrieval.vision.mpeg7.extraction import describe

    return describe(np.asarray(image))


def signature_of(image: "Image", features: Features | None) -> Signatures:
    """Without the backbone's features, only the MPEG-7 part."""
    return Signatures(
        records.stack([describe_image(image)]),
        learned_vectors(features.class_token, features.mean_token)[None] if features else None,
    )


def photos_in(folder: Path) -> list[Path]:
    """The JPEGs of a reference collection, whose masks are PNGs."""
    return sorted(folder.rglob("*.jpg"))


def images_of(files: Iterable[Path]) -> Iterable["Image"]:
    from retrieval.vision.decoding import decode

    for path in files:
        with path.open("rb") as file:
            yield decode(file).image


def signatures_of(files: Iterable[Path], backbone: "Backbone") -> Signatures:
    return Signatures.joined(
        [signature_of(image, backbone.extract(image)) for image in images_of(files)]
    )
