"""The one validation of a similarity search, for the page, the command and the API."""

import math
from typing import Any

from django import forms

from retrieval.concepts import holdings
from retrieval.concepts.query_text import QueryTextError, parse
from retrieval.library.errors import LibraryError
from retrieval.library.forms import FilterForm
from retrieval.similarity.categories import CATEGORY_CHOICES, SUGGESTED
from retrieval.similarity.crops import Crop
from retrieval.similarity.finding import SimilarityQuery
from retrieval.similarity.measures import (
    DESCRIPTOR_TITLES,
    DESCRIPTORS,
    MAX_WEIGHT,
    Adjustments,
    Aggregation,
    Measure,
    Normalisation,
)
from retrieval.similarity.saved_measures import measure_named

DEFAULT_K = 30
MOST_THUMBS = 200
LARGEST_ID = 2**62
_AS_MEASURE = ("", "As the measure")


class PhotoIdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> tuple[int, ...]:
        if len(value or ()) > MOST_THUMBS:
            raise forms.ValidationError(f"At most {MOST_THUMBS} photos can be marked.")
        number = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
        return tuple(dict.fromkeys(map(number.clean, value or ())))


class SimilarityForm(FilterForm):
    """Each descriptor also has a weight, `NAME`, and a base for its logarithm, `NAME_base`.

    What is left blank stays as the measure and the category have it.
    """

    k = forms.IntegerField(required=False, min_value=1, max_value=10**9, label="Results")
    radius = forms.FloatField(required=False, min_value=0, label="Within distance")
    measure = forms.CharField(required=False, max_length=200)
    category = forms.ChoiceField(
        required=False,
        label="Category",
        choices=[("", "None"), (SUGGESTED, "Suggested"), *CATEGORY_CHOICES],
    )
    aggregation = forms.TypedChoiceField(
        coerce=Aggregation,
        empty_value=None,
        required=False,
        label="Add up",
        choices=[
            _AS_MEASURE,
            (Aggregation.SUM.value, "Distances"),
            (Aggregation.LOGARITHMIC.value, "Logarithms"),
        ],
    )
    normalisation = forms.TypedChoiceField(
        coerce=Normalisation,
        empty_value=None,
        required=False,
        choices=[_AS_MEASURE, *((each.value, each.capitalize()) for each in Normalisation)],
    )
    where = forms.CharField(
        required=False,
        label="Only photos with",
        widget=forms.TextInput({"placeholder": "no people, sky in top", "type": "search"}),
    )
    crop = forms.CharField(required=False, max_length=100, help_text="Left, top, right, bottom")
    like = PhotoIdsField()
    dislike = PhotoIdsField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, title in DESCRIPTOR_TITLES.items():
            self.fields[name] = forms.FloatField(
                required=False, min_value=0, max_value=MAX_WEIGHT, label=title
            )
            self.fields[f"{name}_base"] = forms.FloatField(
                required=False, min_value=1.001, label=title
            )

    def clean_measure(self) -> Measure | None:
        try:
            return measure_named(name) if (name := self.cleaned_data["measure"]) else None
        except LibraryError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_where(self) -> str:
        try:
            if text := self.cleaned_data["where"]:
                parse(text, holdings.vocabulary())
        except QueryTextError as error:
            raise forms.ValidationError(str(error)) from error
        return text

    def clean_crop(self) -> Crop | None:
        try:
            return Crop.parse(text) if (text := self.cleaned_data["crop"]) else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def to_query(self) -> SimilarityQuery:
        values = self.cleaned_data
        radius = math.inf if values["radius"] is None else values["radius"]
        return SimilarityQuery(
            k=values["k"] or (DEFAULT_K if radius == math.inf else None),
            radius=radius,
            measure=values["measure"],
            category=values["category"],
            adjustments=Adjustments(
                weights=self._given(""),
                bases=self._given("_base"),
                aggregation=values["aggregation"],
                normalisation=values["normalisation"],
            ),
            where=values["where"],
            filters=self.to_filters(),
            liked=values["like"],
            disliked=tuple(pk for pk in values["dislike"] if pk not in values["like"]),
        )

    def _given(self, suffix: str) -> dict[str, float]:
        values = {name: self.cleaned_data[name + suffix] for name in DESCRIPTORS}
        return {name: value for name, value in values.items() if value is not None}
