"""The paper's simulations: every query, by every method, predicted and then carried out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import PATCHES, Interval
from retrieval.concepts.prediction.binomial import (
    BinomialModel,
    DetectorRates,
    Distribution,
    counted_distribution,
)
from retrieval.concepts.prediction.candidates import (
    Candidate,
    Floats,
    Goal,
    share,
)

CONCEPTS = ("grass", "sky", "buildings", "water")
RATES = (0.95, 0.90, 0.85, 0.80, 0.75, 0.70)
USER_QUERIES = tuple(Interval(*ends) for ends in [(10, 30), (20, 40), (30, 50), (40, 60), (50, 90)])
OPTIMISED_GOALS = (Goal.JOINT, Goal.RECALL)

# With fewer relevant photos than this, one more or less moves the figures by several points.
ENOUGH_RELEVANT = 30

_PARTS = 3
_PHOTO_DRAWS = 2_000_000


@dataclass(frozen=True)
class Setting:
    """One of the paper's 120 queries."""

    concept: str
    rate: float
    user_query: Interval
    relevant: int


@dataclass(frozen=True)
class Trial:
    """One way to answer a setting. Each array is (precision, recall).

    `mean` and `deviation` are over the simulated retrievals; the jackknife is of the prediction.
    """

    setting: Setting
    goal: Goal
    distribution: Distribution
    system_query: Interval
    predicted: Floats
    mean: Floats
    deviation: Floats
    jackknife_bias: Floats
    jackknife_deviation: Floats

    @property
    def error(self) -> Floats:
        return np.abs(self.predicted - self.mean)


def trials(concept: str, counts: NDArray[np.intp], seed: int) -> Iterator[Trial]:
    """All trials for a concept whose labelled photos have these true counts."""
    random = np.random.default_rng(seed)
    complete = counted_distribution(counts)
    part = random.permutation(len(counts)) % _PARTS
    partial = [counted_distribution(counts[part != left_out]) for left_out in range(_PARTS)]
    for rate in RATES:
        rates = DetectorRates(rate, rate)
        detected = _detected_counts(counts, rates, random)
        retrieved = _histograms(detected)
        for user_query in USER_QUERIES:
            relevant = user_query.holds(counts)
            setting = Setting(concept, rate, user_query, int(relevant.sum()))
            hits = _histograms(detected[:, relevant])
            for goal, distribution, candidate in _candidates(user_query, rates, complete):
                system_query = candidate.system_query
                actual = _retrievals(retrieved, hits, system_query, setting.relevant)
                predicted = candidate.expected.figures
                models = [BinomialModel(user_query, rates, distribution.of(d)) for d in partial]
                estimates = np.array([m.predict(system_query).expected.figures for m in models])
                yield Trial(
                    setting,
                    goal,
                    distribution,
                    system_query,
                    predicted,
                    actual.mean(axis=1),
                    actual.std(axis=1),
                    *jackknife(predicted, estimates),
                )


def jackknife(whole: Floats, estimates: Floats) -> tuple[Floats, Floats]:
    """Bias and standard deviation of an estimate, from those (n, …) that leave out one part each.

    >>> jackknife(np.array([2.0]), np.array([[1.0], [2.0], [6.0]]))[0]
    array([2.])
    """
    others = len(estimates) - 1
    return others * (estimates.mean(axis=0) - whole), np.sqrt(others * estimates.var(axis=0))


def _candidates(
    user_query: Interval, rates: DetectorRates, complete: Floats
) -> Iterator[tuple[Goal, Distribution, Candidate]]:
    for distribution in Distribution:
        space = BinomialModel(user_query, rates, distribution.of(complete)).search_space()
        fixed = (Goal.AS_TYPED, Goal.MAPPED) if distribution is Distribution.COMPLETE else ()
        for goal in (*fixed, *OPTIMISED_GOALS):
            yield goal, distribution, space.best(goal)


def _detected_counts(
    counts: NDArray[np.intp], rates: DetectorRates, random: np.random.Generator
) -> NDArray[np.int64]:
    """(runs, photos): each photo's positive patches kept with p, and its negative ones with q."""
    # A poor detector's retrievals scatter more, so their mean takes more runs to settle.
    runs = np.clip(_PHOTO_DRAWS // len(counts), 50, 1000) * max(((1 - rates.p) / 0.15) ** 2, 1)
    shape = (int(runs), len(counts))
    kept = random.binomial(counts, rates.p, shape)
    return kept + random.binomial(PATCHES - counts, 1 - rates.q, shape)


def _histograms(detected: NDArray[np.int64]) -> Floats:
    return np.array([np.bincount(run, minlength=PATCHES + 1) for run in detected], float)


def _retrievals(retrieved: Floats, hits: Floats, system_query: Interval, relevant: int) -> Floats:
    """(2, runs): the precision and the recall of each run."""
    within = np.s_[:, system_query.low : system_query.up + 1]
    found = hits[within].sum(axis=1)
    return np.array([share(found, retrieved[within].sum(axis=1)), share(found, relevant)])
