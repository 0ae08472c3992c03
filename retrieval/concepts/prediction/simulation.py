"""The paper's simulated detector: true patch labels, falsified at random (section 3)."""

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.prediction.binomial import DetectorRates


def falsified(positive: NDArray[np.bool_], rates: DetectorRates, seed: int) -> NDArray[np.bool_]:
    """A decision for each patch, right with chance p where it is positive and q where not."""
    draws = np.random.default_rng(seed).random(positive.shape, np.float32)
    return np.where(positive, draws < rates.p, draws >= rates.q)
