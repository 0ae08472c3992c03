"""Whether one condition does better than another on the same queries. Lower scores are better."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

EQUAL_WITHIN = 0.01

_EXACT_UP_TO = 16
_ROUNDS = 20_000
_ROUNDING = 1e-9
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0)  # (8, 256)


@dataclass(frozen=True)
class Comparison:
    pairs: int
    difference: float  # The mean, against the baseline. Below 0 is better.
    improved: float
    worsened: float
    equal: float
    p_value: float


def compare(scores: Mapping[int, float], baseline: Mapping[int, float]) -> Comparison | None:
    """Over the keys that both have."""
    shared = sorted(scores.keys() & baseline.keys())
    if not shared:
        return None
    differences = np.array([scores[key] - baseline[key] for key in shared])
    changes = np.sign(differences) * (abs(differences) > EQUAL_WITHIN + _ROUNDING)
    improved, worsened, equal = (float((changes == sign).mean()) for sign in (-1, 1, 0))
    mean = float(differences.mean())
    return Comparison(len(shared), mean, improved, worsened, equal, _p_value(differences))


def _p_value(differences: NDArray[np.float64]) -> float:
    """Fisher's paired randomisation test, two-sided. It assumes no distribution of the scores."""
    differences = differences[differences != 0]
    # What any choice among each eight differences adds up to, so that one look-up serves eight.
    sums = np.pad(differences, (0, -len(differences) % 8)).reshape(-1, 8) @ _BITS
    flipped = sum(map(np.take, sums, _flips(len(differences))))
    totals = differences.sum() - 2 * flipped
    return float(np.mean(abs(totals) >= abs(differences.sum()) - _ROUNDING))


@lru_cache(maxsize=16)
def _flips(size: int) -> NDArray[np.uint8]:
    """(bytes, rounds): a bit for each difference, set in the rounds that change its sign."""
    if size <= _EXACT_UP_TO:
        flips = np.arange(2**size)[:, None] >> np.arange(size) & 1
    else:
        flips = np.random.default_rng(0).integers(2, size=(_ROUNDS, size), dtype=np.uint8)
        flips[0] = 0  # What was observed is one of the outcomes, so p is never 0.
    return np.packbits(flips, axis=1).T.copy()
