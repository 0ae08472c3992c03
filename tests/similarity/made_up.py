"""Descriptors that no picture was needed for."""

import numpy as np

from retrieval.similarity.index import Signatures
from retrieval.similarity.records import CODE_RANGES, RECORD
from retrieval.similarity.vectors import quantised


def made_up(count, seed=0, kinds=12):
    """Photos in families, from identical to unrelated, out to the ends of every code's range.

    A tenth have no texture.
    """
    random = np.random.default_rng(seed)
    family = random.integers(kinds, size=count)
    spread = random.choice([0, 0.002, 0.02, 0.1, 0.5], size=(count, 1))

    def values(width):
        return random.random((kinds, width))[family] + spread * random.normal(size=(count, width))

    records = np.zeros(count, RECORD)
    for name, (low, high) in CODE_RANGES.items():
        records[name] = np.rint(low + (high - low) * values(RECORD[name].shape[0]).clip(0, 1))
    records["has_texture"] = random.random(count) > 0.1
    return Signatures(records, quantised((values(384) - 0.5) / np.sqrt(np.arange(1, 385))))
