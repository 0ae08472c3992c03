"""Labels as arrays, and a cheap way to tell that they have changed."""

from functools import lru_cache
from uuid import UUID

import numpy as np

from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Label, LabelRevision
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.library.models import Photo
from retrieval.library.snapshots import once_per_snapshot


def revisions() -> dict[int, UUID]:
    """By concept id, a token that changes with its labels. A concept never labelled has none."""
    return dict(LabelRevision.objects.values_list("concept", "token"))


@once_per_snapshot
def label_counts() -> dict[int, int]:
    """By concept id, counted once for each revision."""
    return {concept: _count(concept, revision) for concept, revision in revisions().items()}


@lru_cache(maxsize=1024)
def _count(concept_id: int, revision: UUID) -> int:
    return Label.objects.filter(concept=concept_id).count()


def ground_truth(concept_id: int, generated: bool | None = None) -> GroundTruth:
    """A concept's labels by ascending photo id: of demo photos, of real ones, or of both."""
    labels = Label.objects.filter(concept=concept_id).order_by("photo_id")
    if generated is not None:
        select = labels.filter if generated else labels.exclude
        labels = select(photo__in=Photo.objects.filter(origin=Photo.Origin.GENERATED))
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
