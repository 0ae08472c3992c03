"""What several judges say about the same pairs of query and result."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

Tally = tuple[int, int]  # Of one pair: how many judges called it relevant, and how many saw it.


@dataclass(frozen=True)
class Agreement:
    pairs: int  # Those that at least two judges saw.
    observed: float  # How often two judges of one pair say the same.
    alpha: float | None  # Krippendorff's: 1 is perfect, 0 chance. None if every vote is the same.


def majority(yes: int, votes: int) -> bool:
    """A tie is not relevant."""
    return 2 * yes > votes


def agreement(tallies: Iterable[Tally]) -> Agreement | None:
    """Unlike a kappa, alpha allows each pair its own number of judges."""
    shared = [(yes, votes, n) for (yes, votes), n in Counter(tallies).items() if votes > 1]
    if not shared:
        return None
    total = sum(n * votes for _, votes, n in shared)
    observed = sum(n * votes * _disagreement(yes, votes) for yes, votes, n in shared) / total
    by_chance = _disagreement(sum(n * yes for yes, _, n in shared), total)
    alpha = 1 - observed / by_chance if by_chance else None
    return Agreement(sum(n for _, _, n in shared), 1 - observed, alpha)


def _disagreement(yes: int, votes: int) -> float:
    """The chance that two of these votes differ."""
    return 2 * yes * (votes - yes) / (votes * (votes - 1))
