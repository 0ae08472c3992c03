"""What a concept's page shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retrieval.charts import Axis, Chart, Point, Series
from retrieval.concepts.grid import NEGATIVE, POSITIVE, SIDE
from retrieval.concepts.models import Concept, Detector
from retrieval.concepts.teaching.measuring import library_labels, trial
from retrieval.library.models import Photo

WORST_SHOWN = 8


@dataclass(frozen=True)
class Mistake:
    """A photo with the (column, row) of each patch that the detector misses or falsely finds."""

    photo: Photo
    missed: list[list[int]]
    false: list[list[int]]


def worst_photos(concept: Concept) -> list[Mistake]:
    if concept.detector is None:
        return []
    tested = trial(concept.detector, library_labels(concept))
    wrong = tested.confusion.wrong
    rows = [row for row in np.argsort(-wrong, kind="stable")[:WORST_SHOWN] if wrong[row]]
    photos = Photo.objects.in_bulk(tested.photos[rows].tolist())
    return [
        Mistake(
            photos[tested.photos[row]],
            missed=_cells((tested.labels[row] == POSITIVE) & ~tested.decisions[row]),
            false=_cells((tested.labels[row] == NEGATIVE) & tested.decisions[row]),
        )
        for row in rows
    ]


def _cells(patches: NDArray[np.bool_]) -> list[list[int]]:
    return np.argwhere(patches.reshape(SIDE, SIDE).T).tolist()


def learning_curve(detector: Detector | None) -> Chart | None:
    if detector is None or not detector.taught:
        return None
    points = [Point(photos, iou) for photos, iou in detector.report["curve"]]
    return Chart(
        "Overlap with the labels against the number of photos taught on",
        Axis("Photos taught on"),
        Axis("IoU", up=1, percent=True),
        [Series("On photos left out", points, "line" if len(points) > 1 else "circle")],
    )
