"""The entry form (the paper's Figure 3): the query text as one row of fields per condition."""

from collections.abc import Sequence
from typing import Any, Self

from django import forms
from django.http import QueryDict

from retrieval.concepts.conditions import ANY, MOSTLY, NONE, Condition
from retrieval.concepts.grid import Interval, Place
from retrieval.concepts.query import ConditionSummary
from retrieval.concepts.query_text import MAX_CONDITIONS, Vocabulary
from retrieval.fields import PercentField

_PLACES = [(place.value, "overall" if place is Place.WHOLE else place.value) for place in Place]
_PRESETS = {"none": NONE, "any": ANY, "mostly": MOSTLY}


class ConditionForm(forms.Form):
    concept = forms.ChoiceField(error_messages={"invalid_choice": "“%(value)s” is not a concept."})
    low = PercentField()
    up = PercentField()
    place = forms.ChoiceField(choices=_PLACES)

    presets = _PRESETS
    summary: ConditionSummary | None = None

    def __init__(self, data: Any, number: int, vocabulary: Vocabulary) -> None:
        super().__init__(data, prefix=f"c{number}")
        self.number, self.vocabulary = number, vocabulary
        self.fields["concept"].choices = [(name, name) for name in vocabulary.aliases]  # type: ignore[attr-defined]

    @classmethod
    def showing(cls, condition: Condition, number: int, vocabulary: Vocabulary) -> Self:
        values = {
            "concept": condition.concept,
            "low": condition.coverage.low,
            "up": condition.coverage.up,
            "place": condition.place.value,
        }
        return cls({f"c{number}-{name}": str(values[name]) for name in values}, number, vocabulary)

    def clean(self) -> None:
        low, up = self.cleaned_data.get("low"), self.cleaned_data.get("up")
        if low is not None and up is not None and low > up:
            self.add_error("up", f"The range runs backwards: did you mean {up} to {low}?")

    def to_condition(self) -> Condition:
        concept, place = self.cleaned_data["concept"], Place(self.cleaned_data["place"])
        coverage = Interval(self.cleaned_data["low"], self.cleaned_data["up"])
        presence = concept in self.vocabulary.with_presence and place is Place.WHOLE
        return Condition(concept, coverage, place, presence and coverage in (NONE, ANY))

    @property
    def histogram(self) -> str:
        """The library's coverage as an SVG path, 100 wide and 1 high."""
        counts = self.summary.histogram if self.summary else []
        if len(counts) <= 2:
            return ""
        tallest = max(counts[1:]) or 1  # Photos without the concept would dwarf all the others.
        step = 100 / len(counts)
        tops = (f"V{1 - min(1, count / tallest):.2f}h{step:.3f}" for count in counts)
        return f"M0 1{''.join(tops)}V1z"


def submitted_rows(data: QueryDict, vocabulary: Vocabulary) -> list[ConditionForm]:
    """The rows that the entry form sent, after any press of its add or remove buttons."""
    rows = [
        ConditionForm(data, number, vocabulary)
        for number in range(MAX_CONDITIONS)
        if f"c{number}-concept" in data and data.get("remove") != str(number)
    ]
    if rows and "add" in data:
        used = {row["concept"].value() for row in rows}
        concept = next((name for name in vocabulary.aliases if name not in used), "")
        rows.append(ConditionForm.showing(Condition(concept, ANY), MAX_CONDITIONS, vocabulary))
    return rows


def rows_for(conditions: Sequence[Condition], vocabulary: Vocabulary) -> list[ConditionForm]:
    return [
        ConditionForm.showing(condition, number, vocabulary)
        for number, condition in enumerate(conditions)
    ]
