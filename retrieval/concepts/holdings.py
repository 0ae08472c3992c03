"""What the database and the index hold for a query, as arrays.

Labels are read, and a calibration is fitted to them, once per revision of a concept's labels.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar
from uuid import UUID

import numpy as np

from retrieval.concepts import adaptations, detectors, evidence
from retrieval.concepts.answers import Holdings
from retrieval.concepts.conditions import Condition
from retrieval.concepts.detection_index import DetectorColumns, open_detectors
from retrieval.concepts.grid import Place
from retrieval.concepts.labelling import reading
from retrieval.concepts.models import Detector
from retrieval.concepts.prediction.calibration import Examples
from retrieval.concepts.prediction.knowledge import GroundTruth, Knowledge
from retrieval.concepts.prediction.tally import Mask
from retrieval.concepts.query import Query
from retrieval.concepts.query_text import Vocabulary
from retrieval.library.columns import resized
from retrieval.library.errors import LibraryError
from retrieval.library.filters import Filters, Scope, scope, unread_files
from retrieval.library.snapshots import once_per_snapshot

Value = TypeVar("Value")


class _Latest(Generic[Value]):
    """A cache of one value per subject. An LRU one would keep every revision's labels."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Hashable, Value]] = {}

    def get(self, subject: Hashable, state: Hashable, compute: Callable[[], Value]) -> Value:
        entry = self._entries.get(subject)
        if entry is None or entry[0] != state:
            entry = self._entries[subject] = (state, compute())
        return entry[1]


_LABELS = _Latest[GroundTruth]()
_KNOWLEDGE = _Latest[Knowledge]()


@once_per_snapshot
def vocabulary() -> Vocabulary:
    return detectors.vocabulary(detectors.active().values())


def for_query(query: Query) -> Holdings:
    within, revisions = scope(query.filters), reading.revisions()
    chosen = detectors_of([condition.concept for condition in query.conditions])
    opened = open_detectors(chosen)
    searched = searchable(within, opened)
    knowledge = [
        knowledge_of(detector, columns, revisions.get(detector.concept_id), within.generated)
        for detector, columns in zip(chosen, opened, strict=True)
    ]
    portion = within.count / max(scope(Filters(demo=query.filters.demo)).count, 1)
    if portion < 1:
        knowledge = [
            known.within(searched[: each.columns.rows], each.codes(Place.WHOLE))
            for known, each in zip(knowledge, opened, strict=True)
        ]
    subjects = [
        known.subject(condition, _codes(columns, condition, len(searched)))
        for condition, columns, known in zip(query.conditions, opened, knowledge, strict=True)
    ]
    waiting = within.count - int(np.count_nonzero(searched))
    return Holdings(subjects, knowledge, searched, waiting + unread_files(query.filters), portion)


def detectors_of(concepts: Sequence[str]) -> list[Detector]:
    active = detectors.active()
    if lacking := [name for name in concepts if name not in active]:
        raise LibraryError(f"“{lacking[0]}” has no detector. Teach it first.")
    return [active[name] for name in concepts]


def searchable(within: Scope, opened: Sequence[DetectorColumns]) -> Mask:
    """The photos that every one of the detectors has been applied to, over the longest table."""
    rows = max(each.columns.rows for each in opened)
    masks = [within.mask, *(each.columns.present for each in opened)]
    return np.logical_and.reduce([resized(mask, rows) for mask in masks])


def _codes(columns: DetectorColumns, condition: Condition, rows: int) -> evidence.Codes:
    codes = columns.presence_codes if condition.presence else columns.codes(condition.place)
    return codes if len(codes) == rows else np.pad(codes, (0, rows - len(codes)))


def knowledge_of(
    detector: Detector, columns: DetectorColumns, revision: UUID | None, generated: bool
) -> Knowledge:
    """Demo photos calibrate searches of demo photos, and nothing else."""
    labels = labels_of(detector.concept_id, revision, generated)
    indexed, worth = columns.has(labels.rows), 1.0
    if labels.imported.any():
        library = searchable(scope(Filters(demo=generated)), [columns])
        worth = labels.import_worth(columns.codes(Place.WHOLE), library)
    # Not the table's revision: that changes with every photo that arrives, labelled or not.
    state = (detector.pk, columns.columns.folder, revision, int(indexed.sum()), worth)
    name = f"{detector.concept_id}{'-demo' if generated else ''}"
    return _KNOWLEDGE.get(
        name, state, lambda: _learn(name, detector, columns, labels[indexed], worth)
    )


def labels_of(concept_id: int, revision: UUID | None, generated: bool) -> GroundTruth:
    if revision is None:
        return GroundTruth.none()
    subject = (concept_id, generated)
    return _LABELS.get(subject, revision, lambda: reading.ground_truth(*subject))


def _learn(
    name: str,
    detector: Detector,
    columns: DetectorColumns,
    labels: GroundTruth,
    import_worth: float,
) -> Knowledge:
    rows = labels.rows
    decisions, presence = columns.decisions(rows), columns.presence_codes[rows]
    codes = {place: columns.codes(place)[rows] for place in Place}
    unseen = np.arange(len(rows))
    if len(rows):
        seen = detectors.seen(detector, rows.tolist())
        taught_on, fair = np.searchsorted(rows, seen.taught_on), seen.out_of_fold
        decisions[taught_on] = fair.decisions[:, 0]
        presence[taught_on] = evidence.summarise_presence(fair.presence[:, 0])
        for place in Place:
            codes[place][taught_on] = evidence.summarise(fair.patches[:, 0], place)
        unseen = np.flatnonzero(~np.isin(rows, seen.shipped_with))
    asked = presence if detector.has_presence else None
    examples = Examples(labels.patches, labels.present, decisions, codes, asked)
    adapt = partial(adaptations.adapted, name)
    return Knowledge.of(detector.calibration, labels, unseen, examples[unseen], import_worth, adapt)
