"""How a collection's distances are distributed (Batko et al., sections 2.2 to 3.2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity.index import Index, Rows
from retrieval.similarity.measures import BASIC_DIVISORS, BUILT_IN, DESCRIPTORS, LEARNED

MOST_PAIRS = 500_000
BINS = 60
_BATCH = 4096


@dataclass(frozen=True)
class Distribution:
    """Distances on a scale where 1 is about the largest possible; `histogram` sums to 1."""

    mean: float
    dimensionality: float | None
    histogram: list[float]


@dataclass(frozen=True)
class Statistics:
    """By descriptor or measure. One that fewer than two pairs have is absent."""

    photos: int
    pairs: int
    basic: dict[str, Distribution]
    equal: dict[str, Distribution]
    measures: dict[str, Distribution]
    correlations: dict[str, dict[str, float | None]]
    shares: dict[str, dict[str, float]]  # Of the mean total, by way of adding up and descriptor.


def intrinsic_dimensionality(distances: NDArray[np.float64]) -> float | None:
    """μ² / 2σ² (Chávez and Navarro): the higher, the harder a space is to index.

    >>> intrinsic_dimensionality(np.array([1.0, 3.0]))
    2.0
    """
    return float(distances.mean() ** 2 / (2 * distances.var())) if np.ptp(distances) else None


def random_pairs(count: int, most: int, seed: int) -> tuple[Rows, Rows]:
    """Distinct pairs i > j below `count`: all of them, if there are no more than `most`."""
    total = count * (count - 1) // 2
    ranks = np.sort(np.random.default_rng(seed).choice(total, min(total, most), replace=False))
    first = ((1 + np.sqrt(1 + 8 * ranks)) / 2).astype(np.intp)
    first -= first * (first - 1) // 2 > ranks  # The root may round up, from 100 M photos on.
    return first, ranks - first * (first - 1) // 2


def pair_distances(index: Index, first: Rows, second: Rows) -> NDArray[np.float64]:
    """Raw distances (n, 6) of any number of pairs, in bounded memory."""
    batches = [slice(start, start + _BATCH) for start in range(0, len(first), _BATCH)]
    return np.vstack([index.between(first[batch], second[batch]) for batch in batches])


def collection_statistics(
    index: Index, photos: Rows, most_pairs: int = MOST_PAIRS, seed: int = 0
) -> Statistics:
    """From seeded random pairs of at least three photos."""
    first, second = random_pairs(len(photos), most_pairs, seed)
    raw = pair_distances(index, photos[first], photos[second])
    known = ~np.isnan(raw)
    columns = {name: n for n, name in enumerate(DESCRIPTORS) if known[:, n].sum() > 1}
    basic = {name: raw[known[:, n], n] / BASIC_DIVISORS[n] for name, n in columns.items()}
    five = [name for name, n in columns.items() if n != LEARNED]
    common_mean = np.mean([basic[name].mean() for name in five])
    equal = {
        name: each * common_mean / (each.mean() or 1)
        for name, each in basic.items()
        if name in five
    }

    measures, shares = {}, {}
    for title, normalised in (("basic", basic), ("equal", equal)):
        shares[title] = _shares({name: normalised[name].mean() for name in five})
    for title in ("cophir", "cophir-log", "default"):
        measure = BUILT_IN[title]
        if len(terms := measure.terms(raw[known[:, LEARNED]] if measure.uses_learned else raw)) > 1:
            measures[title] = _distribution(terms.sum(axis=1) / measure.combine(measure.divisors))
            means = terms.mean(axis=0)
            shares[title] = _shares({d: means[n] for d, n in columns.items() if measure.weights[n]})
    return Statistics(
        photos=len(photos),
        pairs=len(raw),
        basic={name: _distribution(each) for name, each in basic.items()},
        equal={name: _distribution(each) for name, each in equal.items()},
        measures=measures,
        correlations={
            one: {other: _correlation(raw[:, [n, m]]) for other, m in columns.items()}
            for one, n in columns.items()
        },
        shares=shares,
    )


def _distribution(distances: NDArray[np.float64]) -> Distribution:
    counts, _ = np.histogram(distances.clip(max=1), BINS, (0, 1))
    histogram = (counts / len(distances)).tolist()
    return Distribution(float(distances.mean()), intrinsic_dimensionality(distances), histogram)


def _shares(means: dict[str, float]) -> dict[str, float]:
    return {name: float(mean / (sum(means.values()) or 1)) for name, mean in means.items()}


def _correlation(pairs: NDArray[np.float64]) -> float | None:
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    varied = len(pairs) > 1 and np.ptp(pairs, axis=0).all()
    return float(np.ravel(np.corrcoef(pairs.T))[1]) if varied else None
