"""What the Similar page needs beyond the search itself: where its picture is, and what to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from django import forms
from django.http import QueryDict
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from retrieval.library.errors import LibraryError
from retrieval.library.models import File, Photo
from retrieval.similarity import examples
from retrieval.similarity.examples import Example
from retrieval.similarity.finding import Findings
from retrieval.similarity.forms import DEFAULT_K, LARGEST_ID, SimilarityForm
from retrieval.similarity.measures import DESCRIPTOR_TITLES, DESCRIPTORS, Measure
from retrieval.similarity.saved_measures import measure_names

MOST_SHOWN = 1000
OF_THE_PICTURE = ("photo", "upload", "file", "crop", "like", "dislike")
OF_THE_MEASURE = (
    "category",
    "aggregation",
    "normalisation",
    *DESCRIPTORS,
    *(f"{name}_base" for name in DESCRIPTORS),
)
_MEANINGS = (
    "which colours",
    "how they clump",
    "where they lie",
    "lines and their directions",
    "grain, at the top left",
    "what it shows",
)


class PageForm(SimilarityForm):
    """A search, and its picture: a library photo or an upload that was kept."""

    photo = forms.IntegerField(
        required=False, min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput
    )
    upload = forms.RegexField(r"^[0-9a-f]{64}\Z", required=False, widget=forms.HiddenInput)
    k = forms.IntegerField(required=False, min_value=1, max_value=MOST_SHOWN, label="Results")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [("" if name == "default" else name, name) for name in measure_names()]
        self.fields["measure"].widget = forms.Select(choices=names)

    def clean_k(self) -> int:
        return self.cleaned_data["k"] or (MOST_SHOWN if self.data.get("radius") else DEFAULT_K)

    def example(self) -> Example:
        """Needs only its own fields to be valid, so that the picture stays beside any error."""
        crop = self.cleaned_data.get("crop")
        if digest := self.cleaned_data.get("upload"):
            return examples.of_kept(digest, crop)
        if photo := Photo.objects.filter(pk=self.cleaned_data.get("photo") or 0).first():
            return examples.of_photo(photo, crop)
        raise LibraryError("The library has no such photo. Please choose another.")

    def picture_url(self, example: Example) -> str:
        if example.photo and not self.cleaned_data.get("upload"):
            return example.photo.preview_url
        return reverse("similarity:picture", args=[self.cleaned_data["upload"]])

    def weight_rows(self, measure: Measure) -> list["WeightRow"]:
        """A blank field shows the value in force as its placeholder."""
        rows = []
        for name, meaning, weight, base in zip(
            DESCRIPTORS, _MEANINGS, measure.weights, measure.bases, strict=True
        ):
            self.fields[f"{name}_base"].widget.attrs["placeholder"] = f"{base:.4g}"
            top = max(40 if name == "learned" else 10, weight)
            rows.append(
                WeightRow(self[name], self[f"{name}_base"], meaning, f"{weight:.4g}", f"{top:g}")
            )
        return rows

    def is_advanced(self) -> bool:
        names = ["k", "radius", "crop", "aggregation", "normalisation"]
        return bool(self.errors) or any(self.data.get(name) for name in names)


@dataclass(frozen=True)
class WeightRow:
    field: forms.BoundField
    base: forms.BoundField
    meaning: str
    weight: str
    top: str  # Of the slider.


def without(parameters: QueryDict, names: Iterable[str]) -> QueryDict:
    kept = parameters.copy()
    for name in {*names, *(name for name, values in parameters.lists() if not any(values))}:
        kept.pop(name, None)
    return kept


def kept_digest(file: File) -> str:
    """For a file that is still waiting to be indexed."""
    with examples.opened(Path(file.path)) as content:
        return examples.keep_file(content)


@dataclass(frozen=True)
class Tile:
    """Text throughout: a template formats a number ten times as slowly."""

    photo: Photo
    id: str
    title: str
    distance: str
    bar: SafeString
    account: str


def tiles(findings: Findings) -> list[Tile]:
    """All bars share one scale, on which the last result's is full."""
    ranking = findings.ranking
    photos = Photo.objects.only("digest", "name", "title").in_bulk(ranking.ids.tolist())
    scale = 100 / float(ranking.distances.max(initial=0) or 1)
    terms = findings.measure.terms(ranking.raw).tolist()
    return [
        Tile(photo, str(pk), str(photo), f"{distance:.3f}", _bar(parts, scale), _account(parts))
        for pk, distance, parts in zip(ranking.ids.tolist(), ranking.distances, terms, strict=True)
        if (photo := photos.get(pk))
    ]


def _bar(terms: list[float], scale: float) -> SafeString:
    rectangles = (
        f'<rect class="series-{n}" x="{start * scale:.1f}" width="{term * scale:.1f}" height="1"/>'
        for n, (start, term) in enumerate(zip(accumulate(terms, initial=0), terms, strict=False))
        if term
    )
    return mark_safe("".join(rectangles))  # It holds nothing but numbers.


def _account(terms: list[float]) -> str:
    named = zip(DESCRIPTOR_TITLES.values(), terms, strict=True)
    return ", ".join(f"{title} {term:.3f}" for title, term in named if term) or "No difference"
