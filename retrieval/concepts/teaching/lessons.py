"""From a concept's labels to a stored, cross-validated detector."""

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from retrieval.concepts.detection_index import network_of
from retrieval.concepts.grid import UNKNOWN
from retrieval.concepts.models import Concept, Detector, TrainingPhoto
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.concepts.teaching import picking
from retrieval.concepts.teaching.learning import FOLDS, LIBRARY_SAMPLE, Lesson, lacking, shows
from retrieval.concepts.teaching.quality import Confusion
from retrieval.concepts.teaching.stored import searchable_photos, stored_features
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.vision.features import VERSION

# More no longer improve the detector. The rest still measure it.
MOST_PHOTOS = 600

_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2)


def check_labels(concept: Concept, labels: NDArray[np.int8]) -> None:
    """Raise a `LibraryError` that says what to add, unless these labels are enough to teach."""
    if wanted := [f"{n} more photo{'s' * (n > 1)} {kind}" for kind, n in lacking(labels).items()]:
        raise LibraryError(
            f"To teach “{concept}”, label at least {' and '.join(wanted)}. "
            "About 10 photos with it and 10 without make a good start."
        )


def train(concept: Concept, truth: GroundTruth) -> Detector:
    """The same labels in the same library give the same detector, and no second row."""
    photos, features = stored_features(_chosen(truth))
    positions = np.searchsorted(truth.rows, photos)
    labels = truth.patches[positions]
    check_labels(concept, labels)
    shipped = concept.shipped_detector
    base = network_of(shipped) if shipped else None
    _, library = stored_features(picking.sampling_order(searchable_photos(), LIBRARY_SAMPLE))
    lesson = Lesson(features, labels, library, base, picked=~truth.representative[positions])

    network = lesson.network()
    if same := concept.detectors.filter(digest=network.digest).first():
        return same
    out_of_fold = lesson.out_of_fold()
    presence = base.detect(features).presence[:, 0] if base else out_of_fold.max(axis=1)
    curve = _learning_curve(lesson, out_of_fold)
    report = {"photos": len(photos), "iou": curve[-1][1], "curve": curve, "demo": scope().generated}
    with transaction.atomic():
        detector = concept.detectors.create(
            built_in=shipped.built_in if shipped else "",
            weights=network.to_bytes(),
            digest=network.digest,
            feature_version=VERSION,
            report=report,
        )
        TrainingPhoto.objects.bulk_create(
            TrainingPhoto(detector=detector, photo_id=photo, out_of_fold=row.tobytes())
            for photo, row in zip(
                photos.tolist(), np.c_[out_of_fold, presence].astype("<f4"), strict=True
            )
        )
    return detector


def _chosen(truth: GroundTruth) -> NDArray[np.int64]:
    """Photos that somebody picked come first, and a rare concept keeps a third of the places."""
    order = np.searchsorted(truth.rows, picking.sampling_order(truth.rows))
    order = order[(truth.patches[order] != UNKNOWN).any(axis=1)]
    order = order[np.argsort(truth.representative[order], kind="stable")]
    reserved = order[shows(truth.patches[order])][: MOST_PHOTOS // 3]
    return truth.rows[np.r_[reserved, order[~np.isin(order, reserved)]][:MOST_PHOTOS]]


def _learning_curve(lesson: Lesson, out_of_fold: NDArray[np.float32]) -> list[list[float]]:
    """Pairs of the number of photos taught on and the cross-validated IoU."""
    photos = len(lesson.labels) * (1 - 1 / FOLDS)
    runs = {share: lesson.out_of_fold(share) for share in _CURVE_SHARES if share * photos >= 3}
    return [
        [round(share * photos), Confusion.of(lesson.labels, probabilities >= 0.5).iou]
        for share, probabilities in (runs | {1: out_of_fold}).items()
    ]
