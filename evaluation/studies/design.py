"""The forms that define a study. Saving them queues the search for its result lists."""

import re
from pathlib import Path
from typing import Any

from django import forms
from django.db import transaction

from evaluation.models import Collection, Condition, Study
from evaluation.scoring import trec
from evaluation.studies.ground_truth import MatchedQrels, match_qrels
from evaluation.studies.lifecycle import lock
from evaluation.studies.naming import names_of, photos_named
from evaluation.studies.preparing import request_preparation
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters, scope
from retrieval.library.forms import FilterForm
from retrieval.library.models import Photo
from retrieval.similarity.saved_measures import measure_named, measure_names

MAX_QUERIES = 300
MAX_CONDITIONS = 8

_PHOTO_PAGE = re.compile(r"https?://\S+/photos/(\d{1,18})/?")


class SettingsForm(forms.Form):
    """What can change at any time, since no answer depends on it."""

    name = forms.CharField(max_length=100, help_text="Participants do not see it.")
    ratings = forms.IntegerField(
        label="Ratings per participant", min_value=1, max_value=1000, initial=15
    )
    truth = forms.ChoiceField(label="Ground truth", choices=Study.Truth, initial=Study.Truth.JUDGES)
    qrels = forms.FileField(
        label="Qrels file",
        required=False,
        help_text="Lines of “query 0 photo relevance”, with queries and photos by file name.",
    )

    def __init__(self, data: Any, files: Any, *, study: Study) -> None:
        self.study = study
        self.matched: MatchedQrels | None = None
        super().__init__(data, files, initial=self._stored() if study.pk else None)

    def _stored(self) -> dict[str, Any]:
        return {name: getattr(self.study, name, None) for name in self.base_fields}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if upload := data.get("qrels"):
            data["truth"] = Study.Truth.QRELS
            try:
                qrels = trec.read_qrels(upload.read(trec.MAX_BYTES + 1))
                self.matched = match_qrels(qrels, data.get("folder", self.study.folder))
            except (trec.TrecError, LibraryError) as error:
                self.add_error("qrels", str(error))
        elif data.get("truth") == Study.Truth.QRELS and not self._has_qrels():
            self.add_error("qrels", "Choose the qrels file.")
        return data

    def _has_qrels(self) -> bool:
        return Collection.objects.filter(study=self.study.pk).exclude(qrels={}).exists()

    @transaction.atomic
    def save(self) -> None:
        lock(self.study)
        needs_search = self.matched or self.cleaned_data["truth"] != self.study.truth
        self._store()
        if needs_search:
            request_preparation(self.study)

    def _store(self) -> None:
        for name in self.fields.keys() - {"qrels"}:
            setattr(self.study, name, self.cleaned_data[name])
        self.study.save()
        qrels = {"qrels": self.matched.relevant} if self.matched else {}
        Collection.objects.update_or_create(study=self.study, defaults=qrels)


class ConditionForm(forms.Form):
    """A row without a measure is no condition."""

    measure = forms.ChoiceField(required=False)
    size = forms.IntegerField(
        label="Photos searched",
        required=False,
        min_value=2,
        max_value=10**9,
        widget=forms.NumberInput({"placeholder": "All"}),
    )
    by_category = forms.BooleanField(label="Weights by the query’s category", required=False)

    def __init__(self, *args: Any, measures: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [("", "–"), *((name, name) for name in measures)]
        self.fields["measure"].choices = choices  # type: ignore[attr-defined]

    def to_condition(self) -> Condition:
        name, size, by_category = (self.cleaned_data[each] for each in self.fields)
        title = name + ", by category" * by_category + (f", {size:,} photos" if size else "")
        measure = measure_named(name).to_json()
        return Condition(
            name=title, measure_name=name, measure=measure, by_category=by_category, size=size
        )


class DesignForm(SettingsForm):
    """All of a draft."""

    folder = forms.CharField(
        required=False,
        strip=False,
        max_length=4096,
        widget=forms.TextInput({"list": "folders", "placeholder": "The whole library"}),
    )
    query_count = forms.IntegerField(
        label="Random queries", min_value=1, max_value=MAX_QUERIES, initial=50
    )
    k = forms.IntegerField(label="Results per query (k)", min_value=1, max_value=100, initial=30)
    seed = forms.IntegerField(min_value=0, max_value=10**9, initial=1)
    chosen = forms.CharField(
        label="Or choose the queries",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line: a file’s name, or the address of a photo’s page.",
    )

    def __init__(self, data: Any, files: Any, *, study: Study) -> None:
        super().__init__(data, files, study=study)
        rows: list[dict[str, Any]] = [{"measure": "cophir"}, {"measure": "default"}]
        if study.pk:
            rows = [
                {"measure": each.measure_name, "size": each.size, "by_category": each.by_category}
                for each in study.conditions.all()
            ]
        factory = forms.formset_factory(
            ConditionForm, extra=MAX_CONDITIONS, max_num=MAX_CONDITIONS, validate_max=True
        )
        self.conditions = factory(
            data,
            initial=None if data else rows,
            prefix="condition",
            form_kwargs={"measures": measure_names()},
        )

    def _stored(self) -> dict[str, Any]:
        names = names_of(self.study.chosen)
        return super()._stored() | {"chosen": "\n".join(names[id] for id in self.study.chosen)}

    def clean_folder(self) -> str | None:
        filters = FilterForm({"folder": self.cleaned_data["folder"]})
        if not filters.is_valid():
            raise forms.ValidationError(filters.errors.as_data()["folder"])
        return str(folder) if (folder := filters.to_filters().folder) else None

    def clean_chosen(self) -> list[int]:
        lines = [line.strip().strip('"') for line in self.cleaned_data["chosen"].splitlines()]
        names = list(filter(None, lines))
        if len(names) > MAX_QUERIES:
            raise forms.ValidationError(f"A study has at most {MAX_QUERIES} queries.")
        try:
            photos = photos_named(names) if names else {}
        except LibraryError as error:
            raise forms.ValidationError(str(error)) from error
        for name in names:
            if (page := _PHOTO_PAGE.fullmatch(name)) and Photo.objects.filter(pk=page[1]).exists():
                photos[name] = int(page[1])
            elif name not in photos:
                raise forms.ValidationError(f"The library has no photo called {name}.")
        return list(dict.fromkeys(photos[name] for name in names))

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if not self.conditions.is_valid():
            raise forms.ValidationError("Correct the conditions.")
        conditions = self._conditions()
        if len(conditions) < 2:
            raise forms.ValidationError("Choose at least two conditions to compare.")
        if len({condition.name for condition in conditions}) < len(conditions):
            raise forms.ValidationError("Two of the conditions are the same.")
        available = scope(Filters(Path(data["folder"]) if data.get("folder") else None)).count
        if any((condition.size or 0) > available for condition in conditions):
            raise forms.ValidationError(f"A subset cannot have more than all {available:,} photos.")
        return data

    def _conditions(self) -> list[Condition]:
        return [form.to_condition() for form in self.conditions if form.cleaned_data.get("measure")]

    @transaction.atomic
    def save(self) -> None:
        if self.study.pk:
            lock(self.study)
        if not self.study.is_draft:
            raise LibraryError("The study has opened meanwhile, which froze its design.")
        self._store()
        Collection.objects.filter(study=self.study).update(packed_photos=b"")
        self.study.conditions.all().delete()
        self.study.conditions.add(*self._conditions(), bulk=False)
        request_preparation(self.study)
