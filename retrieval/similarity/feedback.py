"""Thumbs up and down move the example, by Rocchio's rule, to a point that is searched exactly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.index import Signatures
from retrieval.similarity.records import CODE_RANGES
from retrieval.similarity.vectors import quantised

_PUSH = 0.3  # Of the way from the mean of the unwanted photos; further and the topic is lost.


def _moved(own: NDArray[Any], liked: NDArray[Any], disliked: NDArray[Any]) -> NDArray[np.float64]:
    """The example counts as one of the liked photos."""
    centre = np.concatenate([own, liked]).mean(axis=0, keepdims=True)
    return centre + _PUSH * (centre - disliked.mean(axis=0)) if len(disliked) else centre


def refined(example: Signatures, liked: Signatures, disliked: Signatures) -> Signatures:
    records, vectors = example.records, example.vectors
    if records is not None:
        marked = [
            records[:0] if each.records is None else each.records for each in (liked, disliked)
        ]
        records = records.copy()
        for name, (low, high) in CODE_RANGES.items():
            usable = (
                each[each["has_texture"] > 0] if name == "homogeneous_texture" else each
                for each in marked
            )
            moved = _moved(records[name], *(each[name] for each in usable))
            records[name] = np.rint(moved).clip(low, high)
    if vectors is not None:
        others = [
            vectors[:0] if each.vectors is None else each.vectors for each in (liked, disliked)
        ]
        vectors = quantised(_moved(vectors, *others))
    return Signatures(records, vectors)
