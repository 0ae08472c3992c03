"""What a concept's page shows."""

from dataclasses import dataclass

import numpy as np

from retrieval.charts import Axis, Chart, Point, Series
from retrieval.concepts.grid import NEGATIVE, POSITIVE, SIDE
from retrieval.concepts.models import Detector
from retrieval.concepts.teaching.trials import Trial
from retrieval.library.models import Photo

WORST_SHOWN = 10


@dataclass(frozen=True)
class Mistake:
    """A photo with the numbers of the patches that the detector misses or falsely finds."""

    photo: Photo
    missed: list[int]
    false: list[int]

    @property
    def rings(self) -> str:
        return _path(self.missed, "m.3 .5a.2 .2 0 1 0 .4 0a.2 .2 0 1 0-.4 0")

    @property
    def crosses(self) -> str:
        return _path(self.false, "m.3 .3l.4 .4m0-.4l-.4 .4")


def _path(patches: list[int], mark: str) -> str:
    """An SVG path on a 10×10 square."""
    return "".join(f"M{patch % SIDE} {patch // SIDE}{mark}" for patch in patches)


def worst_photos(tested: Trial | None) -> list[Mistake]:
    if tested is None:
        return []
    wrong = tested.confusion.wrong
    rows = [row for row in np.argsort(-wrong, kind="stable")[:WORST_SHOWN] if wrong[row]]
    photos = Photo.objects.in_bulk(tested.photos[rows].tolist())
    return [
        Mistake(
            photos[tested.photos[row]],
            missed=np.flatnonzero(
                (tested.labels[row] == POSITIVE) & ~tested.decisions[row]
            ).tolist(),
            false=np.flatnonzero((tested.labels[row] == NEGATIVE) & tested.decisions[row]).tolist(),
        )
        for row in rows
    ]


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
