"""The photos and features that teaching draws on. No photo is ever opened."""

from collections.abc import Iterable

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from retrieval.concepts.detection_index import shipped_table
from retrieval.concepts.models import Concept
from retrieval.library.backbone import BACKBONE
from retrieval.library.filters import scope
from retrieval.library.models import File
from retrieval.vision.features import Features


def searchable_photos() -> NDArray[np.int64]:
    """The listed photos that have features: the real ones, or the demo's if there are none."""
    return np.flatnonzero(shipped_table().open().among(scope().mask))


def stored_features(photo_ids: Iterable[int]) -> tuple[NDArray[np.int64], Features]:
    """The ids, ascending, of those that have current features, and those features."""
    blobs = BACKBONE.load([int(photo) for photo in photo_ids])
    return np.array(list(blobs), np.int64), Features.stack(blobs.values())


def awaits_features(concept: Concept) -> bool:
    """Whether some of its labelled photos are still to be read with the current image model."""
    unread = concept.labels.filter(~Exists(BACKBONE.stored.filter(photo=OuterRef("photo"))))
    files = File.objects.filter(photo__in=unread.values("photo"), folder__offline=False)
    return File.Status.READY in set(files.values_list("status", flat=True).distinct())
