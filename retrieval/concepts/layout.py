"""How well photos match a layout: concepts painted on the empty 10×10 grid."""

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.prediction.candidates import Floats

# What is left unpainted may hold anything, but a photo that has the concept only where it was
# painted is the better match. A patch of it elsewhere costs this much of a missing one.
_SPILL_COST = 0.25


def overlap(packed: NDArray[np.uint8], painted: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """How many painted patches each photo has, given its 100 decisions as packed bits (n, 13)."""
    pattern = np.packbits(painted)
    hits = np.zeros(len(packed), np.uint8)
    for byte in np.flatnonzero(pattern):
        hits += np.bitwise_count(packed[:, byte] & pattern[byte])
    return hits


def agreement(hits: NDArray[np.integer], counts: NDArray[np.integer], painted: int) -> Floats:
    """Tversky's index from 0 to 1, for photos with `counts` patches of which `hits` are painted.

    >>> agreement(np.array([20, 10, 20]), np.array([20, 10, 100]), painted=20)
    array([1. , 0.5, 0.5])
    """
    return hits / (painted + _SPILL_COST * (counts - hits))
