"""The one validation of a concept search, for the page, the commands and the API."""

from typing import Any

from django import forms

from retrieval.concepts import holdings
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import PATCHES, Interval
from retrieval.concepts.prediction.binomial import Distribution
from retrieval.concepts.prediction.candidates import Goal, Minimums, Rule, Threshold, parse_rule
from retrieval.concepts.query import Model, Query
from retrieval.concepts.query_text import QueryTextError, parse
from retrieval.fields import ShareField
from retrieval.library.forms import FilterForm


class MinimumField(ShareField):
    """Also reads a plain 70 as 70 %, since that is how the page shows precision and recall."""

    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        return number / 100 if number and 5 <= number <= 100 and "%" not in str(value) else number


class _GoalForm(forms.Form):
    goal = forms.ChoiceField(
        required=False,
        choices=[(goal.value, goal.label) for goal in Goal],
        widget=forms.RadioSelect,
    )
    min_precision = MinimumField(required=False, label="Precision at least")
    min_recall = MinimumField(required=False, label="Recall at least")
    rate_p = ShareField(required=False, label="p", help_text="Share of true patches that it finds")
    rate_q = ShareField(required=False, label="q", help_text="Share of others that it leaves alone")
    distribution = forms.ChoiceField(
        required=False, choices=[(each.value, each.capitalize()) for each in Distribution]
    )

    def clean_goal(self) -> Goal:
        return Goal(self.cleaned_data["goal"] or Goal.JOINT)

    def minimums(self) -> Minimums:
        return Minimums(self.cleaned_data["min_precision"], self.cleaned_data["min_recall"])


class QueryForm(_GoalForm, FilterForm):
    """Blank p and q stand for the measured ones. `text_error` says why `q` was not understood."""

    q = forms.CharField(
        label="Query", error_messages={"required": "Say what to look for, such as “sky 20-40”."}
    )
    model = forms.ChoiceField(
        required=False, choices=[(model.value, model.capitalize()) for model in Model]
    )
    seed = forms.IntegerField(required=False, min_value=0, max_value=2**32 - 1)
    rule = forms.CharField(required=False, max_length=100, widget=forms.HiddenInput)

    text_error: QueryTextError | None = None

    def clean_q(self) -> tuple[Condition, ...]:
        try:
            return parse(self.cleaned_data["q"], holdings.vocabulary())
        except QueryTextError as error:
            self.text_error = error
            raise forms.ValidationError(str(error)) from error

    def clean_rule(self) -> Rule | None:
        try:
            return parse_rule(self.cleaned_data["rule"]) if self.cleaned_data["rule"] else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any] | None:
        values = self.cleaned_data
        model = Model(values.get("model") or Model.CALIBRATED)
        edited = [name for name in ("rate_p", "rate_q") if values.get(name) is not None]
        if edited and model is Model.CALIBRATED:
            # No p or q changes the real detector, so they can only be a simulated one's.
            model = Model.SIMULATION
        values["model"] = model
        conditions, rule = values.get("q", ()), values.get("rule")
        if model is not Model.CALIBRATED and len(conditions) > 1:
            self.add_error(
                edited[0] if edited else "model",
                "The binomial model and Simulation take one condition. For several, use the "
                "calibrated model with the measured p and q.",
            )
        elif rule and conditions and not _fits(rule, model, conditions):
            self.add_error("rule", "That point belongs to the search space of another query.")
        return super().clean()

    def to_query(self) -> Query:
        values = self.cleaned_data
        return Query(
            conditions=values["q"],
            goal=values["goal"],
            minimums=self.minimums(),
            model=values["model"],
            p=values["rate_p"],
            q=values["rate_q"],
            distribution=Distribution(values["distribution"] or Distribution.COMPLETE),
            seed=values["seed"] or 0,
            rule=values["rule"],
            filters=self.to_filters(),
        )


def _fits(rule: Rule, model: Model, conditions: tuple[Condition, ...]) -> bool:
    if isinstance(rule, Threshold):
        return model is Model.CALIBRATED
    return len(rule.intervals) == len(conditions)


class PredictionForm(_GoalForm):
    """The binomial model alone. Only a distribution other than the uniform needs the library."""

    low = forms.IntegerField(min_value=0, max_value=PATCHES)
    up = forms.IntegerField(min_value=0, max_value=PATCHES)
    concept = forms.CharField(required=False, help_text="Whose distribution. Default: sky")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["rate_p"].required = self.fields["rate_q"].required = True

    def clean_distribution(self) -> Distribution:
        return Distribution(self.cleaned_data["distribution"] or Distribution.UNIFORM)

    def clean_concept(self) -> str:
        if not (name := self.cleaned_data["concept"]):
            uniform = self.cleaned_data.get("distribution") is Distribution.UNIFORM
            return "" if uniform else next(iter(holdings.vocabulary().aliases))
        try:
            return parse(name, holdings.vocabulary())[0].concept
        except QueryTextError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any] | None:
        values = self.cleaned_data
        if self.errors:
            return values
        if values["low"] > values["up"]:
            self.add_error("up", "The interval is reversed: give the lower end first.")
        return values

    def to_query(self) -> Query:
        values = self.cleaned_data
        return Query(
            conditions=(Condition(values["concept"], Interval(values["low"], values["up"])),),
            goal=values["goal"],
            minimums=self.minimums(),
            model=Model.BINOMIAL,
            p=values["rate_p"],
            q=values["rate_q"],
            distribution=values["distribution"],
        )
