"""Everything that the Search page shows for one URL."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from urllib.parse import urlencode

from django.http import QueryDict

from retrieval.charts import Chart
from retrieval.concepts import holdings
from retrieval.concepts.conditions import Condition, text_of
from retrieval.concepts.grid import Interval
from retrieval.concepts.models import Concept
from retrieval.concepts.page import figures
from retrieval.concepts.page.entry_form import ConditionForm, rows_for, submitted_rows
from retrieval.concepts.prediction.candidates import Goal
from retrieval.concepts.prediction.knowledge import ENOUGH_LABELS
from retrieval.concepts.query import Model, Outcome
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.query_text import MAX_CONDITIONS
from retrieval.concepts.search import run_query

_FIRST_COVERAGE = Interval(20, 40)
_GOALS = [
    (Goal.JOINT, "both, nearest to perfect"),
    (Goal.PRECISION, "fewest wrong"),
    (Goal.RECALL, "fewest missed"),
    (Goal.MAPPED, "U, shifted for p and q"),
    (Goal.AS_TYPED, "no optimisation"),
]
_MODELS = [
    (Model.CALIBRATED.value, "Calibrated: learned from labels"),
    (Model.BINOMIAL.value, "Binomial: from p and q alone"),
    (Model.SIMULATION.value, "Simulation: a made-up detector"),
]
_DEFAULTS = {"goal": "joint", "model": "calibrated", "distribution": "complete", "seed": "0"}
_RATES = {"rate_p": "p", "rate_q": "q"}


@dataclass(frozen=True)
class Rate:
    """The field for p or q. It shows the measured value until the user changes it."""

    name: str
    measured: str
    typed: str
    errors: list[str]


def _values(data: QueryDict) -> dict[str, str]:
    """The query's own parameters. The entry form also sends what it showed, to tell edits by."""
    values = {name: text for name in QueryForm.base_fields if (text := data.get(name))}
    model = data.get("model")
    leaves_simulation = data.get("shown_model") == Model.SIMULATION != model
    for name in _RATES:
        if leaves_simulation or data.get(name) == data.get(f"shown_{name}"):
            values.pop(name, None)
    if values.keys() & _RATES and ("shown_model" in data or model != Model.BINOMIAL):
        values["model"] = Model.SIMULATION.value
    return values


@dataclass(frozen=True)
class Screen:
    form: QueryForm
    rows: list[ConditionForm]
    outcome: Outcome | None

    goals, models = _GOALS, _MODELS

    @classmethod
    def of(cls, data: QueryDict) -> Self:
        vocabulary = holdings.vocabulary()
        values = _values(data)
        rows = submitted_rows(data, vocabulary)
        if not all(row.is_valid() for row in rows):
            return cls(QueryForm(values), rows, None)
        if rows:
            values["q"] = text_of(row.to_condition() for row in rows)
        first = Condition(next(iter(vocabulary.aliases), ""), _FIRST_COVERAGE)
        form = QueryForm({"q": first.text} | values)
        if not form.is_valid():
            readable = form.cleaned_data.get("q") or [first]
            return cls(form, rows or rows_for(readable, vocabulary), None)
        outcome = run_query(form.to_query())
        rows = rows_for(outcome.query.conditions, vocabulary)
        for row, summary in zip(rows, outcome.conditions, strict=True):
            row.summary = summary
        return cls(form, rows, outcome)

    def _without(self, *names: str) -> dict[str, str]:
        stated = self.form.data.items()
        return {
            key: value for key, value in stated if key not in names and value != _DEFAULTS.get(key)
        }

    @cached_property
    def parameters(self) -> str:
        """The shortest query string that repeats this search."""
        return urlencode(self._without())

    @property
    def options(self) -> dict[str, str]:
        """What a new text in the box keeps of this search."""
        return self._without("q", "rule")

    @property
    def reset_parameters(self) -> str:
        return urlencode(self._without("rule", "model", "seed", *_RATES))

    @property
    def goal(self) -> str:
        return self.form.data.get("goal", _DEFAULTS["goal"])

    @property
    def has_room(self) -> bool:
        return len(self.rows) < MAX_CONDITIONS

    @property
    def rates_are_assumed(self) -> bool:
        """As for a taught concept that none of the photos which test it shows."""
        outcome = self.outcome
        return outcome is not None and outcome.conditions[0].measured_rates.assumed

    @property
    def worth_teaching(self) -> list[Concept]:
        """Those with enough labels and still the shipped detector. Teaching leaves presence be."""
        if self.outcome is None or self.outcome.basis.labels < ENOUGH_LABELS:
            return []
        names = {each.concept for each in self.outcome.query.conditions if not each.presence}
        return [each.concept for each in holdings.detectors_of(sorted(names)) if not each.taught]

    @property
    def rates(self) -> list[Rate]:
        measured = self.outcome.conditions[0].measured_rates if self.outcome else None
        return [
            Rate(
                name,
                f"{getattr(measured, letter):.3f}" if measured else "",
                self.form.data.get(name, ""),
                [str(error) for error in self.form[name].errors],
            )
            for name, letter in _RATES.items()
        ]

    @property
    def plot(self) -> Chart | None:
        if self.outcome is None:
            return None
        rest = urlencode(self._without("goal", "rule"))
        return figures.search_space(self.outcome, lambda last: f"?{rest}&{last}")

    @cached_property
    def bars(self) -> list[figures.Bar]:
        return figures.bars(self.outcome) if self.outcome else []

    @property
    def verdict(self) -> str:
        outcome = self.outcome
        return figures.verdict(outcome.chosen.expected, len(outcome.results)) if outcome else ""
