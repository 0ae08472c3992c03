"""What several judges say about the same pairs of query and result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    pairs: int  # Those that at least two judges saw.
    observed: float  # How often two judges of one pair say the same.
    alpha: float | None  # Krippendorff's: 1 is perfect, 0 chance. None if every vote is the same.


def majority(votes: Sequence[bool]) -> bool:
    """A tie is not relevant."""
    return 2 * sum(votes) > len(votes)


def agreement(votes_per_pair: Iterable[Sequence[bool]]) -> Agreement | None:
    """Unlike a kappa, alpha allows each pair its own number of judges."""
    shared = [(sum(votes), len(votes)) for votes in votes_per_pair if len(votes) > 1]
    if not shared:
        return None
    all_yes, total = (sum(column) for column in zip(*shared, strict=True))
    observed = sum(size * _disagreement(yes, size) for yes, size in shared) / total
    by_chance = _disagreement(all_yes, total)
    return Agreement(len(shared), 1 - observed, 1 - observed / by_chance if by_chance else None)


def _disagreement(yes: int, votes: int) -> float:
    """The chance that two of these votes differ."""
    return 2 * yes * (votes - yes) / (votes * (votes - 1))
