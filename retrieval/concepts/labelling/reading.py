"""Labels as arrays, and a cheap way to tell that they have changed."""

from uuid import UUID

import numpy as np

from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Label, LabelRevision
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.library.models import Photo


def revisions() -> dict[int, UUID]:
    """By concept id, a token that changes with its labels. A concept never labelled has none."""
    return dict(LabelRevision.objects.values_list("concept", "token"))


def ground_truth(concept_id: int, generated: bool | None = None) -> GroundTruth:
    """A concept's labels by ascending photo id: of demo photos, of real ones, or of both."""
    labels = Label.objects.filter(concept=concept_id).order_by("photo_id")
    if generated is not None:
        select = labels.filter if generated else labels.exclude
        labels = select(photo__origin=Photo.Origin.GENERATED)
    if not (
        rows := list(labels.values_list("photo_id", "patches", "presence", "choice", "method"))
    ):
        return GroundTruth.none()
    photos, patches, presence, choices, methods = zip(*rows, strict=True)
    return GroundTruth(
        rows=np.array(photos, np.intp),
        patches=np.frombuffer(b"".join(patches), np.int8).reshape(-1, PATCHES),
        present=np.array(presence, np.int8),
        representative=np.isin(choices, Label.REPRESENTATIVE),
        binding=np.array(methods) != Label.Method.GENERATED.value,
    )
