"""A concept search as asked (`Query`) and as answered (`Outcome`)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from retrieval.concepts.conditions import Condition, reading_of, text_of
from retrieval.concepts.prediction.binomial import DetectorRates, Distribution
from retrieval.concepts.prediction.candidates import (
    Candidate,
    Goal,
    Minimums,
    Performance,
    Rule,
    SearchSpace,
)
from retrieval.concepts.prediction.surprise import Ranges
from retrieval.concepts.ranking import Ranking
from retrieval.library.filters import Filters


class Model(StrEnum):
    CALIBRATED = "calibrated"
    BINOMIAL = "binomial"
    SIMULATION = "simulation"


@dataclass(frozen=True)
class Query:
    """`rule`, a point picked in the plot, outranks the goal. `p` and `q` are None if measured."""

    conditions: tuple[Condition, ...]
    goal: Goal = Goal.JOINT
    minimums: Minimums = field(default_factory=Minimums)
    model: Model = Model.CALIBRATED
    p: float | None = None
    q: float | None = None
    distribution: Distribution = Distribution.COMPLETE
    seed: int = 0
    rule: Rule | None = None
    filters: Filters = field(default_factory=Filters)

    @property
    def text(self) -> str:
        return text_of(self.conditions)

    @property
    def reading(self) -> str:
        return reading_of(self.conditions)


@dataclass(frozen=True)
class Basis:
    """What the prediction rests on: `account` says it in whole sentences."""

    account: str
    labels: int = 0
    provisional: bool = False


@dataclass(frozen=True)
class ConditionSummary:
    """What the form shows beside one condition.

    `histogram[k]` is the number of searched photos with k of the place's patches; under a presence
    condition it has two entries, without and with.
    """

    condition: Condition
    measured_rates: DetectorRates
    histogram: list[int]


@dataclass(frozen=True)
class Measured:
    """What really happened on labelled photos, with the typed query and with the chosen rule."""

    typed: Performance
    chosen: Performance


@dataclass(frozen=True)
class Outcome:
    """Everything that the Search page shows.

    `chosen` is what was run: the nearest candidate unless `minimums_met`. `minimums` are those in
    force, with the default one half. `ranges` are the calibrated model's alone. `calibrated` is
    that model's view of `chosen` when the binomial one predicts real detections.
    """

    query: Query
    chosen: Candidate
    marks: dict[Goal, Candidate]
    plot: Callable[[], SearchSpace]
    minimums: Minimums
    minimums_met: bool
    basis: Basis
    conditions: list[ConditionSummary]
    searched: int
    not_searched: int
    results: Ranking
    ranges: Ranges | None = None
    calibrated: Performance | None = None
    measured: Measured | None = None

    @cached_property
    def cloud(self) -> SearchSpace:
        """The plot's dots. Only the page needs them."""
        return self.plot()

    @property
    def typed(self) -> Candidate:
        return self.marks[Goal.AS_TYPED]
