"""From a decoded picture to what a search compares."""

from typing import TYPE_CHECKING

import numpy as np

from retrieval.similarity import records
from retrieval.similarity.index import Signatures
from retrieval.similarity.vectors import learned_vectors
from retrieval.vision.features import Features
from retrieval.vision.mpeg7.descriptors import Descriptors

if TYPE_CHECKING:
    from PIL.Image import Image


def describe_image(image: "Image") -> Descriptors:
    from retrieval.vision.mpeg7.extraction import describe

    return describe(np.asarray(image))


def signature_of(image: "Image", features: Features | None) -> Signatures:
    """Without the backbone's features, only the MPEG-7 part."""
    return Signatures(
        records.stack([describe_image(image)]),
        learned_vectors(features.class_token, features.mean_token)[None] if features else None,
    )
