"""The rules by which photos are put forward for labelling."""

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.network import Floats
from retrieval.vision.features import Features

SHORTLIST = 150


def sampling_order(photo_ids: NDArray[np.int64], first: int | None = None) -> NDArray[np.int64]:
    """A fixed shuffle, by the SplitMix64 hash of the id, of which every start is a fair sample.

    It is the same for all concepts, so their samples can test a query that combines them.
    """
    keys = photo_ids.astype(np.uint64)
    keys *= np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys ^= keys >> np.uint64(shift)
        keys *= np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    if first is not None and first < len(keys):
        kept = np.argpartition(keys, first)[:first]
        photo_ids, keys = photo_ids[kept], keys[kept]
    return photo_ids[np.argsort(keys)]


def doubt(codes: evidence.Codes) -> NDArray[np.float64]:
    """How many of each photo's patches the detector itself expects to have wrong."""
    said = evidence.expand(codes)
    return said.maybe_missed + said.maybe_false


def shortlist(doubts: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    return np.argsort(-doubts, kind="stable")[: max(SHORTLIST, count)]


def scenes_of(features: Features) -> Floats:
    """(n, 384): the class token, with a root mean square of 1."""
    token = features.class_token.astype(np.float32)
    return token / np.sqrt(np.square(token).mean(axis=-1, keepdims=True) + np.float32(1e-6))


def uncertain_and_varied(
    doubts: NDArray[np.float64], scenes: Floats, labelled: Floats, count: int
) -> list[int]:
    """Pick greedily by doubt times unlikeness to every photo labelled or picked so far.

    `scenes` and `labelled` are the candidates' and the labelled photos' `scenes_of`.
    """
    width = scenes.shape[1]
    likeness = (scenes @ labelled.T / width).max(axis=1, initial=0)
    picked: list[int] = []
    for _ in range(min(count, len(scenes))):
        worth = doubts * (1 - likeness)
        worth[picked] = -np.inf
        picked.append(int(worth.argmax()))
        likeness = np.maximum(likeness, scenes @ scenes[picked[-1]] / width)
    return picked
