from collections.abc import Set
from typing import Any

from django import forms

from evaluation.fields import PicturesField
from evaluation.models import Query, Study
from evaluation.scoring.satisfaction import BEST, WORST


class RatingForm(forms.Form):
    position = forms.IntegerField(min_value=1, max_value=1_000_000)
    grade = forms.IntegerField(min_value=BEST, max_value=WORST, required=False)  # Empty skips.


class SheetForm(forms.Form):
    """Pictures come in by their numbers in the study, and go out as photo ids."""

    query = forms.ModelChoiceField(Query.objects.none())
    shown = PicturesField()
    similar = PicturesField(required=False)

    def __init__(self, data: Any, study: Study, hidden: Set[int] = frozenset()) -> None:
        super().__init__(data)
        self.hidden = hidden
        choices = {"query": study.queries, "shown": study.pictures, "similar": study.pictures}
        for name, rows in choices.items():
            self.fields[name].queryset = rows.all()  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            pool = set().union(*data["query"].lists.values_list("photos", flat=True))
            for name in ("shown", "similar"):
                data[name] = {picture.photo_id for picture in data[name]} & pool - self.hidden
        return data
