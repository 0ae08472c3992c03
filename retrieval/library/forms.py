from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django import forms

from retrieval.library.filters import Filters, Orientation
from retrieval.library.models import File, Folder
from retrieval.library.paths import below

_FOLDERS = (
    Folder.objects.filter(kind=Folder.Kind.ORIGINALS)
    .order_by("path")
    .values_list("path", flat=True)
)


class FilterForm(forms.Form):
    """The library's filters. Search forms extend it; `library/_filters.html` shows it."""

    folder = forms.CharField(
        required=False, max_length=4096, strip=False, widget=forms.TextInput({"list": "folders"})
    )
    taken_from = forms.DateField(
        required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
    )
    taken_to = forms.DateField(
        required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
    )
    orientation = forms.ChoiceField(required=False, choices=[("", "Any"), *Orientation.choices])
    min_size = forms.IntegerField(
        required=False, min_value=1, max_value=10**6, label="Long side, at least (px)"
    )
    keyword = forms.CharField(required=False, max_length=200)
    demo = forms.BooleanField(required=False, label="Search the demo photos instead")

    def clean_folder(self) -> Path | None:
        """Looked up in the database only: no path from a request reaches the file system."""
        if not (text := self.cleaned_data["folder"]):
            return None
        if (
            File.objects.filter(below(text)).exists()
            or Folder.objects.filter(path=Path(text)).exists()
        ):
            return Path(text)
        raise forms.ValidationError("The library has no photos in this folder.")

    def clean_orientation(self) -> Orientation | None:
        return Orientation(text) if (text := self.cleaned_data["orientation"]) else None

    def clean(self) -> dict[str, Any] | None:
        start, end = self.cleaned_data.get("taken_from"), self.cleaned_data.get("taken_to")
        if start and end and start > end:
            self.add_error("taken_to", "It lies before the first date.")
        return super().clean()

    def filter_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FilterForm.base_fields]

    def folders(self) -> Iterable[str]:
        """Suggestions for `folder`, whose whole path nobody wants to type."""
        return _FOLDERS[:200]

    def is_filtered(self) -> bool:
        return any(field.value() for field in self.filter_fields())

    def to_filters(self) -> Filters:
        values = {name: self.cleaned_data[name] for name in FilterForm.base_fields}
        return Filters(**values)
