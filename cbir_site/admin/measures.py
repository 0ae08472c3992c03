from dataclasses import replace
from typing import Any

from django import forms
from django.contrib.admin.actions import delete_selected

from cbir_site.admin.lists import ListAdmin
from retrieval.similarity.measures import (
    BUILT_IN,
    DESCRIPTOR_TITLES,
    Aggregation,
    Normalisation,
    PerDescriptor,
)
from retrieval.similarity.models import SavedMeasure

_Weights: Any = type(
    "Weights",
    (forms.ModelForm,),
    {name: forms.FloatField(label=title) for name, title in DESCRIPTOR_TITLES.items()},
)


class MeasureForm(_Weights):
    """What it has no field for, such as the weights per category, stays as it is."""

    aggregation = forms.TypedChoiceField(
        coerce=Aggregation, choices=[(each.value, each.name.capitalize()) for each in Aggregation]
    )
    normalisation = forms.TypedChoiceField(
        coerce=Normalisation, choices=[(each.value, each.capitalize()) for each in Normalisation]
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.measure = self.instance.measure if self.instance.pk else BUILT_IN["default"]
        stated = self.measure.to_json()
        self.initial |= stated | stated["weights"]

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data = self.cleaned_data
        try:
            self.instance.definition = replace(
                self.measure,
                weights=PerDescriptor(**{name: data[name] for name in DESCRIPTOR_TITLES}),
                aggregation=data["aggregation"],
                normalisation=data["normalisation"],
            ).to_json()
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class MeasureAdmin(ListAdmin):
    form = MeasureForm
    fields = ["name", *DESCRIPTOR_TITLES, "aggregation", "normalisation"]
    list_display = ["name", "weights", "saved_at"]
    list_filter = ["saved_at"]
    search_fields = ["name"]
    search_help_text = "Its name"
    actions = [delete_selected]

    def weights(self, saved: SavedMeasure) -> str:
        weights = saved.measure.weights._asdict().items()
        return ", ".join(f"{DESCRIPTOR_TITLES[name]} {each:.3g}" for name, each in weights if each)
