"""The paper's model: a detector that errs on each patch independently (Vogel & Schiele, eq. 1-14).

A distribution is an array P(N_P) over the true counts 0 to N.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, Interval
from retrieval.concepts.prediction.candidates import (
    Candidate,
    Floats,
    Performance,
    SearchSpace,
    SystemQueries,
    all_system_queries,
    interval_sums,
    share,
)


@dataclass(frozen=True)
class DetectorRates:
    """The chances that a positive patch (p) and a negative one (q) are detected as such."""

    p: float
    q: float
    assumed: bool = False  # For want of labels that measure them.

    @classmethod
    def measured(cls, labels: NDArray[np.int8], decisions: NDArray[np.bool_]) -> "DetectorRates":
        """From patch labels and decisions of one shape. A rate with no patch to test it is 1."""
        positive, negative = labels == POSITIVE, labels == NEGATIVE
        missed = share((positive & ~decisions).sum(), positive.sum())
        false = share((negative & decisions).sum(), negative.sum())
        return cls(p=1 - float(missed), q=1 - float(false))


class Distribution(StrEnum):
    """How much is taken to be known of the concept's distribution (sections 3 and 4)."""

    COMPLETE = "complete"
    TWO_CLASS = "two-class"
    UNIFORM = "uniform"

    def of(self, complete: Floats) -> Floats:
        size = len(complete) - 1
        if self is Distribution.UNIFORM:
            return uniform(size)
        if self is Distribution.TWO_CLASS:
            return np.concatenate([complete[:1], np.full(size, (1 - complete[0]) / size)])
        return complete


def uniform(size: int = PATCHES) -> Floats:
    return np.full(size + 1, 1 / (size + 1))


def counted_distribution(counts: NDArray[np.integer], size: int = PATCHES) -> Floats:
    """The complete distribution of photos with these true counts; uniform if there are none."""
    return np.bincount(counts, minlength=size + 1) / len(counts) if len(counts) else uniform(size)


def estimated_distribution(detected: NDArray[np.number], rates: DetectorRates) -> Floats:
    """The complete distribution that best explains a histogram of detected counts.

    Expectation-maximisation on equation 5, stopped early: run to the end it turns noise to spikes.
    """
    size = len(detected) - 1
    distribution = uniform(size)
    if not detected.any():
        return distribution
    # A real detector reports counts that the model holds impossible, such as none at all.
    likelihood = detection_matrix(rates, size) + 1e-200
    for _ in range(50):
        distribution = distribution * (likelihood @ (detected / (distribution @ likelihood)))
        distribution = distribution / distribution.sum() + 1e-100
    return np.where(distribution > 1e-12, distribution, 0)


@lru_cache(maxsize=64)
def detection_matrix(rates: DetectorRates, size: int = PATCHES) -> Floats:
    """P(N_retrieved = column | N_P = row): true plus false positives (eq. 1-3)."""
    true, false = _binomials(rates.p, size), _binomials(1 - rates.q, size)
    return np.array([np.convolve(true[count], false[size - count]) for count in range(size + 1)])


def _binomials(chance: float, size: int) -> list[Floats]:
    """The binomial distributions of 0 to `size` trials."""
    rows = [np.ones(1)]
    for _ in range(size):
        rows.append(np.convolve(rows[-1], [1 - chance, chance]))
    return rows


def mapped_query(user_query: Interval, rates: DetectorRates, size: int = PATCHES) -> Interval:
    """Shift both ends to the count a detector is expected to report (eq. 10-14).

    A detector that is worse than chance (p + q < 1) turns the interval round.

    >>> mapped_query(Interval(10, 30), DetectorRates(p=0.9, q=0.9))
    Interval(low=18, up=34)
    """
    expected = (rates.p * n + (1 - rates.q) * (size - n) for n in (user_query.low, user_query.up))
    return Interval(*sorted(math.floor(round(count, 9) + 0.5) for count in expected))


@dataclass(frozen=True)
class BinomialModel:
    """Predictions for one user query on a collection of `photos` photos."""

    user_query: Interval
    rates: DetectorRates
    distribution: Floats
    photos: int = 1

    @property
    def size(self) -> int:
        return len(self.distribution) - 1

    def per_count(self) -> tuple[Floats, Floats]:
        """For each detected count, the share of photos with it, and of relevant ones with it."""
        joint = self.distribution[:, None] * detection_matrix(self.rates, self.size)
        return joint.sum(axis=0), joint[self.user_query.low : self.user_query.up + 1].sum(axis=0)

    def probabilities(self) -> Floats:
        """For each detected count, the chance that a photo with it is relevant."""
        retrieved, hits = self.per_count()
        return share(hits, retrieved)

    def predict(self, system_query: Interval) -> Candidate:
        """Equations 5 to 7 for one system query."""
        retrieved, hits = (self.photos * shares for shares in self.per_count())
        within = slice(system_query.low, system_query.up + 1)
        expected = Performance(self.photos, hits.sum(), retrieved[within].sum(), hits[within].sum())
        return Candidate(SystemQueries((system_query,)), expected)

    def search_space(self) -> SearchSpace:
        """Equations 5 to 7 for every system query."""
        retrieved, hits = (self.photos * shares for shares in self.per_count())
        return SearchSpace(
            photos=self.photos,
            relevant=hits.sum(),
            rules=all_system_queries(self.size),
            retrieved=interval_sums(retrieved),
            hits=interval_sums(hits),
            typed=self.predict(self.user_query),
            mapped=self.predict(mapped_query(self.user_query, self.rates, self.size)),
        )
