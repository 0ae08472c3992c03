"""Candidates, the rules that could select the photos, and the goals that choose among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.grid import Interval

Floats = NDArray[np.float64]

DEFAULT_MINIMUM = 0.5
_ROUNDING = 1e-9


class Goal(StrEnum):
    JOINT = "joint"
    PRECISION = "precision"
    RECALL = "recall"
    MAPPED = "mapped"
    AS_TYPED = "as-typed"

    @property
    def label(self) -> str:
        return _GOAL_LABELS[self]


_GOAL_LABELS = {
    Goal.JOINT: "Balanced",
    Goal.PRECISION: "Maximum precision",
    Goal.RECALL: "Maximum recall",
    Goal.MAPPED: "Mapped query",
    Goal.AS_TYPED: "As typed",
}


@dataclass(frozen=True)
class Threshold:
    """Select the photos that are at least this likely to meet the query."""

    probability: float

    @cached_property
    def token(self) -> str:
        """The rule as it stands in a URL."""
        return f"p{self.probability:g}"

    @cached_property
    def label(self) -> str:
        if self.probability == 1:
            return "certain"
        return f"at least {100 * self.probability:g} % likely"


@dataclass(frozen=True)
class SystemQueries:
    """Select the photos whose detected count lies in the interval S of each condition."""

    intervals: tuple[Interval, ...]

    @cached_property
    def token(self) -> str:
        return "_".join(f"{interval.low}-{interval.up}" for interval in self.intervals)

    @cached_property
    def label(self) -> str:
        counts = (f"{i.low}–{i.up}" if i.low < i.up else str(i.low) for i in self.intervals)
        return f"{', '.join(counts)} patches detected"


Rule = Threshold | SystemQueries


def system_query_of(rule: Rule) -> Interval:
    """The one interval of a rule of the binomial model."""
    assert isinstance(rule, SystemQueries)
    (interval,) = rule.intervals
    return interval


def parse_rule(token: str) -> Rule:
    """The inverse of a rule's `token`. Raises ValueError."""
    if re.fullmatch(r"p(0\.[0-9]{1,6}|1)", token):
        return Threshold(float(token[1:]))
    if re.fullmatch(r"[0-9]{1,3}-[0-9]{1,3}(_[0-9]{1,3}-[0-9]{1,3})*", token):
        intervals = tuple(Interval(*map(int, part.split("-"))) for part in token.split("_"))
        if all(interval.low <= interval.up for interval in intervals):
            return SystemQueries(intervals)
    raise ValueError(f"“{token}” is not a point of the search space.")


@dataclass(frozen=True)
class Performance:
    """How a retrieved set lies across a collection: numbers of photos, expected or counted."""

    photos: float
    relevant: float
    retrieved: float
    hits: float

    @classmethod
    def counted(cls, relevant: NDArray[np.bool_], retrieved: NDArray[np.bool_]) -> "Performance":
        hits = relevant & retrieved
        return cls(len(relevant), int(relevant.sum()), int(retrieved.sum()), int(hits.sum()))

    @property
    def precision(self) -> float:
        """Equation 8; 0 when nothing is retrieved."""
        return self._share_of(self.retrieved)

    @property
    def recall(self) -> float:
        """Equation 9; 0 when nothing is relevant."""
        return self._share_of(self.relevant)

    @property
    def figures(self) -> Floats:
        return np.array([self.precision, self.recall])

    @property
    def f1(self) -> float:
        return self._share_of((self.relevant + self.retrieved) / 2)

    def _share_of(self, whole: float) -> float:
        return min(float(self.hits / whole), 1.0) if whole > 0 else 0.0


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    expected: Performance

    @property
    def system_query(self) -> Interval:
        return system_query_of(self.rule)

    @property
    def token(self) -> str:
        return self.rule.token

    @property
    def label(self) -> str:
        return self.rule.label


@dataclass(frozen=True)
class Minimums:
    """The least precision and recall that the user will accept; None where not stated."""

    precision: float | None = None
    recall: float | None = None

    def under(self, goal: Goal) -> "Minimums":
        """Maximising one figure keeps the other at one half, unless a minimum is stated for it."""
        if goal is Goal.PRECISION and self.recall is None:
            return Minimums(self.precision, DEFAULT_MINIMUM)
        if goal is Goal.RECALL and self.precision is None:
            return Minimums(DEFAULT_MINIMUM, self.recall)
        return self

    def shortfall(self, precision: Floats | float, recall: Floats | float) -> Floats:
        """The distance to the nearest point that meets both."""
        return np.hypot(
            np.maximum((self.precision or 0) - precision - _ROUNDING, 0),
            np.maximum((self.recall or 0) - recall - _ROUNDING, 0),
        )

    def met_by(self, expected: Performance) -> bool:
        return not self.shortfall(expected.precision, expected.recall)


@dataclass(frozen=True)
class SearchSpace:
    """Every candidate of one model for one query. Of equally good rules the first is chosen."""

    photos: float
    relevant: float
    rules: Sequence[Rule]
    retrieved: Floats
    hits: Floats
    typed: Candidate
    mapped: Candidate

    def __getitem__(self, position: int) -> Candidate:
        retrieved, hits = float(self.retrieved[position]), float(self.hits[position])
        return Candidate(
            self.rules[position], Performance(self.photos, self.relevant, retrieved, hits)
        )

    @cached_property
    def precision(self) -> Floats:
        return share(self.hits, self.retrieved)

    @cached_property
    def recall(self) -> Floats:
        return share(self.hits, self.relevant)

    def best(self, goal: Goal, minimums: Minimums = Minimums()) -> Candidate:
        """The candidate for a goal, or the nearest if none meets the minimums."""
        if goal is Goal.MAPPED:
            return self.mapped
        if goal is Goal.AS_TYPED or not self.hits.any():
            return self.typed
        distance = np.hypot(1 - self.precision, 1 - self.recall)
        loss = {Goal.PRECISION: -self.precision, Goal.RECALL: -self.recall}.get(goal, distance)
        shortfall = minimums.under(goal).shortfall(self.precision, self.recall)
        remaining = np.flatnonzero(self.hits > 0)
        for criterion in (shortfall, loss, distance):
            values = criterion[remaining]
            remaining = remaining[values <= values.min() + _ROUNDING]
        return self[int(remaining[0])]

    def cloud(self, cells: int = 28) -> "SearchSpace":
        """One candidate for each occupied cell of the plot: more would only hide each other."""
        cell = np.rint(self.precision * cells) * (cells + 1) + np.rint(self.recall * cells)
        _, first = np.unique(cell.astype(np.uint16), return_index=True)
        kept = np.sort(first[self.hits[first] > 0])
        rules = [self.rules[each] for each in kept.tolist()]
        return replace(self, rules=rules, retrieved=self.retrieved[kept], hits=self.hits[kept])


def share(part: Floats | float, whole: Floats | float) -> Floats:
    """part / whole within 0 to 1, and 0 where there is no whole."""
    return np.minimum(part / np.where(np.asarray(whole) > 0, whole, np.inf), 1)


@cache
def all_system_queries(size: int) -> list[SystemQueries]:
    """Every interval of 0 to `size` patches, in the order of `interval_sums`."""
    ends = range(size + 1)
    return [SystemQueries((Interval(low, up),)) for low in ends for up in ends[low:]]


def interval_position(interval: Interval, size: int) -> int:
    """Its place among `all_system_queries`.

    >>> all_system_queries(100)[interval_position(Interval(20, 40), 100)].token
    '20-40'
    """
    return interval.low * (2 * size + 1 - interval.low) // 2 + interval.up


_interval_ends = cache(np.triu_indices)


def interval_sums(per_count: Floats) -> Floats:
    """The sum over each interval of counts: 5,151 of them from one cumulative sum."""
    low, up = _interval_ends(len(per_count))
    below = np.concatenate([[0], np.cumsum(per_count)])
    sums = below[up + 1] - below[low]
    # What is left of a difference of two nearly equal sums is rounding, and would pass for a ratio.
    return np.where(sums > 1e-9 * below[-1], sums, 0)
