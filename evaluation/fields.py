from typing import Any

from django import forms
from django.db.models import QuerySet

from evaluation.models import Picture
from retrieval.fields import whole_number


class PicturesField(forms.ModelMultipleChoiceField):
    """Django's own field would hand the database numbers that overflow it."""

    def __init__(self, *, required: bool = True) -> None:
        super().__init__(Picture.objects.none(), required=required)

    def clean(self, value: Any) -> QuerySet[Picture]:
        return super().clean([whole_number(text) for text in value or ()])
