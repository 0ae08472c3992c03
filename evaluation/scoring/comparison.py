"""Whether one condition does better than another on the same queries. Lower scores are better."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

EQUAL_WITHIN = 0.01

_EXACT_UP_TO = 16
_ROUNDS = 20_000
_ROUNDING = 1e-9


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
    size = len(differences)
    if size <= _EXACT_UP_TO:
        flipped = np.arange(2**size)[:, None] >> np.arange(size) & 1
    else:
        flipped = np.random.default_rng(0).integers(2, size=(_ROUNDS, size), dtype=np.uint8)
        flipped[0] = 0  # What was observed is one of the outcomes, so p is never 0.
    totals = differences.sum() - 2 * np.einsum("ij,j->i", flipped, differences)
    return float((abs(totals) >= abs(differences.sum()) - _ROUNDING).mean())
