"""What the Label page shows of a photo: for each concept its label, or else a pre-fill."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from django.utils.safestring import SafeString
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.detection_index import DetectorColumns, open_detectors
from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.labelling.forms import patches_text
from retrieval.concepts.labelling.marks import marked
from retrieval.concepts.labelling.saving import Draft
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Label
from retrieval.library.models import Photo

NUMBER_KEYS = "1234567890"

_BLANK = MaskLabel(np.zeros(PATCHES, np.int8), UNKNOWN)


@dataclass(frozen=True)
class Layer:
    """`unsaved` is work that came back from a refused save; `overtaken`, that `label` is newer."""

    concept: Concept
    content: MaskLabel
    label: Label | None = None
    prefilled: bool = False
    key: str = ""
    unsaved: bool = False
    overtaken: bool = False

    @property
    def patches(self) -> str:
        return patches_text(self.content.patches)

    @property
    def version(self) -> int:
        return self.label.version if self.label else 0

    @property
    def theirs(self) -> SafeString | None:
        return marked(self.label.photo, self.label.content) if self.label else None

    def holding(self, draft: Draft) -> "Layer":
        return replace(
            self,
            content=draft.content,
            prefilled=draft.method == Label.Method.ACCEPTED,
            unsaved=True,
            overtaken=self.label is not None and draft.replaces != self.version,
        )


def layers_of(photo: Photo, subject: Concept, unsaved: Iterable[Draft] = ()) -> list[Layer]:
    """In the concepts' order, except that the `subject` always has a number key."""
    concepts = list(
        Concept.objects.select_related("detector").defer("detector__weights", "detector__report")
    )
    if subject not in concepts[: len(NUMBER_KEYS)]:
        concepts.sort(key=lambda concept: concept != subject)
    labels = {label.concept_id: label for label in photo.labels.select_related("author")}
    detectors = {concept.pk: concept.detector for concept in concepts if concept.detector}
    columns = dict(zip(detectors, open_detectors(list(detectors.values())), strict=True))
    drafts = {draft.concept_id: draft for draft in unsaved}
    layers = []
    for place, concept in enumerate(concepts):
        layer = Layer(concept, _BLANK, key=NUMBER_KEYS[place : place + 1])
        if label := labels.get(concept.pk):
            layer = replace(layer, content=label.content, label=label)
        elif concept.pk in columns and columns[concept.pk].has([photo.pk])[0]:
            found = _detection(columns[concept.pk], photo, concept.has_presence)
            layer = replace(layer, content=found, prefilled=True)
        layers.append(layer.holding(drafts[concept.pk]) if concept.pk in drafts else layer)
    return layers


def _detection(columns: DetectorColumns, photo: Photo, with_presence: bool) -> MaskLabel:
    patches: NDArray[np.int8] = columns.decisions([photo.pk])[0].astype(np.int8)
    if not with_presence:
        return MaskLabel(patches, UNKNOWN)
    [odds] = evidence.presence_logit(columns.presence_codes[[photo.pk]])
    return MaskLabel(patches, POSITIVE if odds >= 0 or patches.any() else NEGATIVE)
