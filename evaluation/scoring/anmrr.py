"""The Normalized Modified Retrieval Rate: 0 if the relevant photos come first, 1 if none is found.

Its average over the queries is ANMRR.
"""

from collections.abc import Container, Hashable, Mapping, Sequence
from typing import TypeVar

Query = TypeVar("Query", bound=Hashable)
Item = TypeVar("Item", bound=Hashable)


def relevant_ranks(ranking: Sequence[Item], relevant: Container[Item]) -> list[int]:
    return [rank for rank, item in enumerate(ranking, start=1) if item in relevant]


def nmrr(ranks: Sequence[int], relevant: int, cutoff: int) -> float:
    """Each of the `relevant` photos that is not among the first `cutoff` counts as 1.25 times that.

    >>> nmrr([1, 3, 8, 20], relevant=4, cutoff=8)
    0.4
    """
    found = [rank for rank in ranks if rank <= cutoff]
    penalty, best = 1.25 * cutoff, (1 + relevant) / 2
    average_rank = (sum(found) + (relevant - len(found)) * penalty) / relevant
    return (average_rank - best) / (penalty - best)


def adapted_nmrr(ranks: Sequence[int], k: int) -> float:
    """The form of Batko et al. (section 3), which assumes k relevant photos for every query."""
    return nmrr(ranks, relevant=k, cutoff=k)


def cutoffs(relevant: Mapping[Query, int]) -> dict[Query, int]:
    """MPEG-7's K(q) from the number of relevant photos. A query without any has no score."""
    most = max(relevant.values(), default=0)
    return {query: min(4 * count, 2 * most) for query, count in relevant.items() if count}


def standard_nmrrs(
    ranks: Mapping[Query, Sequence[int]], relevant: Mapping[Query, int]
) -> dict[Query, float]:
    """MPEG-7's form, for ground truth that lists every relevant photo."""
    return {
        query: nmrr(ranks[query], relevant[query], cutoff)
        for query, cutoff in cutoffs(relevant).items()
    }


def precision(ranks: Sequence[int], k: int) -> float:
    return sum(rank <= k for rank in ranks) / k
