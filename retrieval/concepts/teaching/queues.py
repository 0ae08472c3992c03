"""What to label next."""

from collections.abc import Collection

import numpy as np
from django.db import models
from numpy.typing import NDArray

from retrieval.concepts.detection_index import open_detectors
from retrieval.concepts.grid import Place
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching import picking
from retrieval.concepts.teaching.stored import searchable_photos, stored_features

_MOST_WEIGHED = 50_000
_RECENT_LABELS = 300


class Queue(models.TextChoices):
    IMPROVE = "improve", "Improve the detector"
    CHECK = "check", "Check the accuracy"


def next_photos(
    concept: Concept, queue: str, skip: Collection[int] = (), count: int = 1
) -> list[int]:
    labels = concept.labels.order_by("-saved_at")
    if queue == Queue.CHECK:
        # A hand-picked photo keeps its turn: a sample without those would not be fair.
        labels = labels.filter(choice__in=Label.REPRESENTATIVE)
    done = list(labels.values_list("photo", flat=True))
    photos = searchable_photos()
    photos = photos[~np.isin(photos, [*done, *skip])]
    if queue == Queue.CHECK:
        return picking.sampling_order(photos, count).tolist()
    weighed = picking.sampling_order(photos, _MOST_WEIGHED)
    return _most_instructive(concept, weighed, done[:_RECENT_LABELS], count)


def _most_instructive(
    concept: Concept, photos: NDArray[np.int64], labelled: list[int], count: int
) -> list[int]:
    doubts = np.ones(len(photos))
    if concept.detector:
        [columns] = open_detectors([concept.detector])
        detected = columns.has(photos)
        doubts[detected] = picking.doubt(columns.codes(Place.WHOLE)[photos[detected]])
    doubt_of = {photos[row]: doubts[row] for row in picking.shortlist(doubts, count)}
    candidates, features = stored_features(doubt_of)
    if not len(candidates):  # After an upgrade, until the photos have been read again.
        return [int(photo) for photo in doubt_of][:count]
    picked = picking.uncertain_and_varied(
        np.array([doubt_of[photo] for photo in candidates]),
        picking.scenes_of(features),
        picking.scenes_of(stored_features(labelled)[1]),
        count,
    )
    return candidates[picked].tolist()
