"""Labels as arrays, and a cheap way to tell that they have changed."""

from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import Q

from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Label, LabelRevision
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.library.models import Photo
from retrieval.library.snapshots import once_per_snapshot

_REVISIONS = LabelRevision.objects.values_list("concept", "token")
_ROWS = Label.objects.order_by("photo_id").values_list(
    "photo_id", "patches", "presence", "choice", "method"
)
_OF_DEMO = Q(photo__in=Photo.objects.filter(origin=Photo.Origin.GENERATED))
_ROWS_IF_GENERATED = {None: _ROWS, True: _ROWS.filter(_OF_DEMO), False: _ROWS.exclude(_OF_DEMO)}


def revisions() -> dict[int, UUID]:
    """By concept id, a token that changes with its labels. A concept never labelled has none."""
    return dict(_REVISIONS.all())


@once_per_snapshot
def label_counts() -> dict[int, int]:
    """By concept id, counted once for each revision."""
    return {concept: _count(concept, revision) for concept, revision in revisions().items()}


@lru_cache(maxsize=1024)
def _count(concept_id: int, revision: UUID) -> int:
    return Label.objects.filter(concept=concept_id).count()


def ground_truth(concept_id: int, generated: bool | None = None) -> GroundTruth:
    """A concept's labels by ascending photo id: of demo photos, of real ones, or of both."""
    if not (rows := list(_ROWS_IF_GENERATED[generated].filter(concept=concept_id))):
        return GroundTruth.none()
    photos, patches, presence, choices, methods = zip(*rows, strict=True)
    return GroundTruth(
        rows=np.array(photos, np.intp),
        patches=np.frombuffer(b"".join(patches), np.int8).reshape(-1, PATCHES),
        present=np.array(presence, np.int8),
        representative=np.isin(choices, Label.REPRESENTATIVE),
        imported=np.array(choices) == Label.Choice.BULK.value,
        binding=np.array(methods) != Label.Method.GENERATED.value,
    )
