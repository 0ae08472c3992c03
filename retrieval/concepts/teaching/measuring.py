"""A detector against the library's labels, using only detections that never saw the label."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from retrieval.concepts import detectors
from retrieval.concepts.basis import FEW_LABELS
from retrieval.concepts.detection_index import open_detectors, table_of
from retrieval.concepts.labelling.reading import ground_truth, revisions
from retrieval.concepts.models import Concept, Detector
from retrieval.concepts.prediction.binomial import DetectorRates
from retrieval.concepts.prediction.knowledge import GroundTruth
from retrieval.concepts.teaching.learning import shows
from retrieval.concepts.teaching.quality import Quality
from retrieval.concepts.teaching.trials import Trial
from retrieval.library.filters import scope


@dataclass(frozen=True)
class Measurement:
    """`quality` rests on `tested` of the concept's `labels`; `shipped` stands in if on none."""

    labels: int
    with_concept: int
    tested: int
    provisional: bool
    quality: Quality | None
    shipped: DetectorRates | None

    @property
    def without_concept(self) -> int:
        return self.labels - self.with_concept

    @property
    def small_sample(self) -> bool:
        return not self.provisional and self.tested < FEW_LABELS


def library_labels(concept: Concept) -> GroundTruth:
    """The labels of real photos, or of the demo's while there are no others."""
    return ground_truth(concept.pk, generated=scope().generated)


def trial(detector: Detector, truth: GroundTruth) -> Trial:
    [columns] = open_detectors([detector])
    seen = detectors.seen(detector, truth.rows.tolist())
    decisions, usable = columns.decisions(truth.rows), columns.has(truth.rows)
    taught_on = np.searchsorted(truth.rows, seen.taught_on)
    decisions[taught_on], usable[taught_on] = seen.out_of_fold.decisions[:, 0], True
    usable &= ~np.isin(truth.rows, seen.shipped_with)
    return Trial(truth.rows, truth.patches, decisions, truth.representative)[usable]


def measure(concept: Concept, detector: Detector | None = None) -> Measurement:
    """Of the detector in use, unless another is given."""
    return examine(concept, detector)[0]


def examine(concept: Concept, detector: Detector | None = None) -> tuple[Measurement, Trial | None]:
    """The measurement, and the trial on all usable labels. Kept until either would change."""
    detector = detector or concept.detector
    detections = table_of(detector).open().revision if detector else ""
    state = (revisions().get(concept.pk), detections, scope().revision)
    return _examine(concept, detector, state)


@lru_cache(maxsize=64)
def _examine(
    concept: Concept, detector: Detector | None, state: Hashable
) -> tuple[Measurement, Trial | None]:
    truth = library_labels(concept)
    whole = trial(detector, truth) if detector else None
    tested = whole.fair if whole and len(whole.photos) else None
    measurement = Measurement(
        labels=len(truth.rows),
        with_concept=int(shows(truth.patches).sum()),
        tested=len(tested.photos) if tested else 0,
        provisional=not (tested and tested.representative.any()),
        quality=tested.confusion.quality() if tested else None,
        shipped=detector.calibration.rates if detector and not detector.taught else None,
    )
    return measurement, whole
