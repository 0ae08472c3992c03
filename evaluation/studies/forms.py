"""The smaller things that an owner does to a study."""

from typing import Any

from django import forms

from evaluation.fields import PicturesField
from evaluation.models import Condition, Invitation, Study
from evaluation.studies import tuning
from evaluation.studies.ground_truth import verdicts_of
from retrieval.similarity.categories import CATEGORY_CHOICES
from retrieval.similarity.models import SavedMeasure


class InvitationForm(forms.Form):
    kind = forms.ChoiceField(choices=Invitation.Kind)
    days = forms.IntegerField(min_value=1, max_value=3650, required=False)
    note = forms.CharField(max_length=100, required=False)


class PreviewForm(forms.Form):
    """What the owner had before them when they agreed to show it."""

    revision = forms.IntegerField(min_value=0, max_value=10**9)
    batch = forms.IntegerField(min_value=0, max_value=10**9)


class ExclusionForm(forms.Form):
    pictures = PicturesField()
    restore = forms.BooleanField(required=False)

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        self.fields["pictures"].queryset = study.pictures.all()  # type: ignore[attr-defined]


class CategoriesForm(forms.Form):
    """One field for each query, named by its id."""

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        for query in study.queries.values_list("pk", flat=True):
            self.fields[str(query)] = forms.ChoiceField(choices=CATEGORY_CHOICES, required=False)

    def to_categories(self) -> dict[int, str]:
        return {int(name): value for name, value in self.cleaned_data.items() if name in self.data}


class FitForm(forms.Form):
    condition = forms.ModelChoiceField(
        Condition.objects.none(), label="Start from", empty_label=None
    )
    name = forms.CharField(label="Save the measure as", max_length=60)

    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data)
        self.study = study
        designed = study.conditions.filter(fitted_from=None)
        self.fields["condition"].queryset = designed  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        SavedMeasure._meta.get_field("name").run_validators(name)
        if SavedMeasure.objects.filter(name=name).exists():
            raise forms.ValidationError("There is a measure of this name already.")
        if self.study.conditions.filter(name=name).exists():
            raise forms.ValidationError("This study has a condition of this name already.")
        return name

    def clean_condition(self) -> Condition:
        condition = self.cleaned_data["condition"]
        if self.study.is_draft or not self.study.is_prepared:
            raise forms.ValidationError("Weights are fitted once the result lists are frozen.")
        judged = len(tuning.judged_queries(condition, verdicts_of(self.study)))
        if judged < tuning.LEAST_QUERIES:
            raise forms.ValidationError(
                f"Fitting needs {tuning.LEAST_QUERIES} fully judged queries, and this has {judged}."
            )
        return condition
