"""A made-up detector that errs as real ones do: a whole region at a time."""

import numpy as np

from retrieval.concepts.prediction.calibration import HeldOut
from retrieval.concepts.prediction.fitting import sigmoid


def detections(photos, seed, showing=0.6, bias=0.0):
    """The concept fills each photo that has it from the top; `bias` moves the detected edge."""
    random = np.random.default_rng(seed)
    counts = random.integers(1, 90, photos) * (random.random(photos) < showing)
    doubt = random.uniform(1, 8, photos)
    edge = counts + bias + doubt * random.normal(size=photos)
    unseen = (counts == 0) | (random.random(photos) < 0.04)
    edge = np.where(unseen, doubt * random.normal(-5, 1, photos), edge)
    patch = np.arange(100)
    probabilities = sigmoid((edge[:, None] - patch - 0.5) / doubt[:, None])
    return HeldOut(
        probabilities,
        (patch < counts[:, None]).astype(np.int8),
        probabilities[:, 0],
        (counts > 0).astype(np.int8),
        np.zeros(photos, int),
    )
