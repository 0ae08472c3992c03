"""Descriptor weights under which relevant results rank above the others.

ANMRR is a step function of the weights, and a handful of queries would overfit it. What is
minimised instead is a logistic loss over pairs of a relevant and an irrelevant result, with a prior
that holds each weight near its starting value until the judgements say otherwise.
"""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]

# The pairs of one query are far from independent. Together they count as this many observations
# against a prior of standard deviation 1 on the logarithm of each weight.
_EVIDENCE_PER_QUERY = 10
_MOST_PAIRS = 5000


@dataclass(frozen=True)
class JudgedResults:
    """One query's results."""

    terms: Reals  # (n, descriptors): what each descriptor adds to the distance at weight 1.
    relevant: NDArray[np.bool_]  # (n,)

    @property
    def is_informative(self) -> bool:
        return bool(self.relevant.any() and not self.relevant.all())

    def margins(self) -> Reals:
        """Irrelevant minus relevant, per pair: good weights make their sums positive."""
        good, bad = self.terms[self.relevant], self.terms[~self.relevant]
        pairs = len(good) * len(bad)
        chosen = np.random.default_rng(0).choice(pairs, min(pairs, _MOST_PAIRS), replace=False)
        return bad[chosen // len(good)] - good[chosen % len(good)]


def training_half(categories: Mapping[int, str], seed: int) -> set[int]:
    """Half of the queries, and as nearly as possible half of those in each category."""
    groups = defaultdict(list)
    for query in random.Random(seed).sample(sorted(categories), len(categories)):
        groups[categories[query]].append(query)
    return set([query for group in groups.values() for query in group][1::2])


def fit_weights(queries: Sequence[JudgedResults], start: Reals) -> Reals:
    """Weights with the same total as `start`. A weight of 0 stays 0."""
    from scipy.optimize import minimize
    from scipy.special import expit

    per_query = [query.margins() for query in queries if query.is_informative]
    if not per_query:
        return start
    margins = np.concatenate(per_query) * start
    margins /= np.abs(margins).sum(axis=1).mean() or 1
    evidence = np.concatenate([np.full(len(m), _EVIDENCE_PER_QUERY / len(m)) for m in per_query])

    def loss(logs: Reals) -> tuple[float, Reals]:
        # The prior leaves the common factor free, since it changes no ranking.
        factors, change = np.exp(logs), logs - logs.mean()
        lead = margins @ factors
        value = evidence @ np.logaddexp(0, -lead) + change @ change / 2
        return value, change - (evidence * expit(-lead)) @ margins * factors

    found = minimize(loss, np.zeros(len(start)), jac=True, bounds=[(-6, 6)] * len(start))
    weights = start * np.exp(found.x)
    return weights * start.sum() / weights.sum()
