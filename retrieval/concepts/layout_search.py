"""Search by layout: paint concepts on the empty grid, and get the photos that match it best."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from django import forms
from numpy.typing import NDArray

from retrieval.concepts import evidence, holdings, layout
from retrieval.concepts.detection_index import DetectorColumns, open_detectors
from retrieval.concepts.grid import PATCHES, POSITIVE, UNKNOWN, Place
from retrieval.concepts.labelling import reading
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.concepts.prediction.tally import Keys, Mask
from retrieval.concepts.ranking import Ranking
from retrieval.library.filters import Filters, scope, unread_files
from retrieval.library.forms import FilterForm

_LEVELS = 1000


@dataclass(frozen=True)
class LayoutQuery:
    """For each concept, which of the 100 patches were painted with it."""

    painted: Mapping[str, Mask]
    filters: Filters


@dataclass(frozen=True)
class LayoutOutcome:
    """In its results, `probability` is the agreement with the layout, from 0 to 1."""

    query: LayoutQuery
    searched: int
    not_searched: int
    results: Ranking


class _TextsField(forms.Field):
    widget = forms.MultipleHiddenInput


class LayoutForm(FilterForm):
    """One `paint` for each concept: its name, a colon and 100 digits, row by row, 1 if painted."""

    paint = _TextsField(required=False)

    def clean_paint(self) -> dict[str, Mask]:
        names, painted = holdings.vocabulary().aliases, {}
        for text in self.cleaned_data["paint"] or ():
            name, _, digits = str(text).rpartition(":")
            if not re.fullmatch(f"[01]{{{PATCHES}}}", digits):
                raise forms.ValidationError(f"A layout is a concept, a colon and {PATCHES} digits.")
            if name not in names:
                raise forms.ValidationError(f"“{name}” is not one of {', '.join(names)}.")
            if "1" in digits:
                painted[name] = np.array(list(digits)) == "1"
        if not painted:
            raise forms.ValidationError("Paint a concept on at least one patch.")
        return painted

    def to_query(self) -> LayoutQuery:
        return LayoutQuery(self.cleaned_data["paint"], self.to_filters())


def run_layout(query: LayoutQuery) -> LayoutOutcome:
    """Every photo that has some painted concept where it was painted, best first."""
    within, revisions = scope(query.filters), reading.revisions()
    chosen = holdings.detectors_of(list(query.painted))
    opened = open_detectors(chosen)
    searched = holdings.searchable(within, opened)
    rows = min(columns.columns.rows for columns in opened)
    total, counts = np.zeros(rows, np.float32), []
    for detector, columns, painted in zip(chosen, opened, query.painted.values(), strict=True):
        revision = revisions.get(detector.concept_id)
        labels = holdings.labels_of(detector.concept_id, revision, within.generated)
        hits, count = _overlap(columns, labels[labels.binding & columns.has(labels.rows)], painted)
        total += layout.agreement(hits[:rows], count[:rows], int(painted.sum()))
        counts.append(count)
    keys = np.ceil(total * (_LEVELS / len(chosen)) - 0.01).astype(np.intp) * searched[:rows]
    photos = np.bincount(keys, minlength=_LEVELS + 1)
    photos[0] = 0

    def describe(ids: Keys) -> tuple[Keys, Mask]:
        return np.array([count[ids] for count in counts]).T, np.zeros(len(ids), bool)

    number = int(np.count_nonzero(searched))
    results = Ranking(keys, photos, np.arange(_LEVELS + 1) / _LEVELS, describe)
    return LayoutOutcome(
        query, number, within.count - number + unread_files(query.filters), results
    )


def _overlap(
    columns: DetectorColumns, labels: GroundTruth, painted: Mask
) -> tuple[NDArray[np.uint8], Keys]:
    """Each photo's painted patches and all its patches with the concept. Labels outrank."""
    hits = layout.overlap(columns.packed_grids, painted)
    count = evidence.detected_count(columns.codes(Place.WHOLE))
    detected = columns.decisions(labels.rows)
    grids = np.where(labels.patches == UNKNOWN, detected, labels.patches == POSITIVE)
    hits[labels.rows], count[labels.rows] = (grids & painted).sum(axis=1), grids.sum(axis=1)
    return hits, count
