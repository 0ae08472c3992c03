"""What a library's labels teach about one detector, and which of them may be believed for what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import PATCHES, POSITIVE, Place
from retrieval.concepts.prediction import trust
from retrieval.concepts.prediction.binomial import DetectorRates
from retrieval.concepts.prediction.calibrated import CalibratedModel, Sample
from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.concepts.prediction.candidates import Floats, Rule
from retrieval.concepts.prediction.tally import Keys, Labelled, Mask, Subject
from retrieval.concepts.prediction.truth import Truth

# More photos than this no longer change the fit; they still correct each query (see Surprise).
MAX_FITTED = 600
# So many representative labels put most of a prediction right, and give the complete distribution.
ENOUGH_LABELS = 100
# With fewer representative photos of the concept, the shipped p and q are the better guess.
_MIN_FOR_RATES = 10


@dataclass(frozen=True)
class GroundTruth:
    """One concept's labels by ascending row: (n, 100) patches, presence, and a fair choice.

    A label that is not `binding` (the demo's own) tests detections without outranking them.
    """

    rows: Keys
    patches: NDArray[np.int8]
    present: NDArray[np.int8]
    representative: Mask
    imported: Mask
    binding: Mask
    _truths: dict[Place | None, Truth] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def none(cls) -> "GroundTruth":
        patches = np.empty((0, PATCHES), np.int8)
        return cls(np.empty(0, np.intp), patches, np.empty(0, np.int8), *np.empty((3, 0), bool))

    @classmethod
    def of_examples(cls, examples: Examples, rows: Keys, imported: bool = True) -> "GroundTruth":
        """Labels that were all imported, or else all picked by hand."""
        fair, binding = np.full(len(rows), imported), np.ones(len(rows), bool)
        return cls(rows, examples.labels, examples.present, fair, fair, binding)

    def __getitem__(self, kept: Mask) -> "GroundTruth":
        return GroundTruth(*(getattr(self, each.name)[kept] for each in fields(self) if each.init))

    def import_worth(self, codes: evidence.Codes, library: Mask) -> float:
        """What an imported label counts for, given the whole-picture codes of a library's rows."""
        rows = self.rows[: np.searchsorted(self.rows, len(library))]
        imported = np.flatnonzero(self.imported[: len(rows)] & library[rows])
        showing, unlabelled = int(np.sum(self.present[imported] == POSITIVE)), library.copy()
        unlabelled[rows] = False
        return trust.of_import(evidence.sighted(codes), rows[imported], showing, unlabelled)

    def truth(self, condition: Condition) -> Truth:
        place = None if condition.presence else condition.place
        if place not in self._truths:
            self._truths[place] = (
                Truth.of_presence(self.present)
                if place is None
                else Truth.of_patches(self.patches, place)
            )
        return self._truths[place]


@dataclass(frozen=True)
class Knowledge:
    """A detector's calibration in one library.

    `tested` are the positions in `labels` that it rests on, with their detections and their worth.
    """

    calibration: Calibration
    labels: GroundTruth
    tested: Keys
    examples: Examples
    worth: Floats
    representative: bool

    @classmethod
    def of(
        cls,
        shipped: Calibration,
        labels: GroundTruth,
        unseen: Keys,
        examples: Examples,
        import_worth: float = 1,
        adapt: Callable[[Calibration, Examples, Floats], Calibration] = Calibration.adapted,
    ) -> "Knowledge":
        """`examples` are detections that never saw their label, at the positions `unseen`."""
        fair = labels.representative[unseen]
        if representative := bool(fair.any()):
            unseen, examples = unseen[fair], examples[fair]
        worth = np.where(labels.imported[unseen], import_worth, 1.0)
        fitted, importance = _worthiest(examples, worth)
        if shipped.photos:  # One that was taught from nothing has only these labels to go by.
            sighted = evidence.sighted(fitted.codes[Place.WHOLE])
            importance = trust.in_fit(importance, sighted, representative)
        calibration = adapt(shipped, fitted, importance)
        showing = (examples.labels == POSITIVE).any(axis=1).sum()
        if (representative and showing >= _MIN_FOR_RATES) if shipped.photos else showing:
            rates = DetectorRates.measured(examples.labels, examples.decisions)
            calibration = replace(calibration, rates=rates)
        return cls(calibration, labels, unseen, examples, worth, representative)

    @property
    def provisional(self) -> bool:
        """Whether it rests on hand-picked labels alone, or on none at all."""
        return not self.representative and (len(self.tested) > 0 or not self.calibration.photos)

    @property
    def lopsided(self) -> bool:
        """Whether the imported photos are so unlike the others that they count under half."""
        imported = self.worth[self.labels.imported[self.tested]]
        return bool(imported.sum() < len(imported) / 2)

    def within(self, searched: Mask, codes: evidence.Codes) -> "Knowledge":
        """For a filtered search: an import that is unlike the library may be like its folder."""
        if not self.lopsided:
            return self
        inside = self.labels.imported[self.tested] & searched[self.labels.rows[self.tested]]
        worth = np.where(inside, self.labels.import_worth(codes, searched), self.worth)
        return replace(self, worth=worth)

    def subject(self, condition: Condition, codes: evidence.Codes) -> Subject:
        labels = self.labels
        labelled = Labelled(labels.rows[labels.binding], labels.truth(condition)[labels.binding])
        return Subject(condition, self.calibration, codes, labelled)


def _worthiest(examples: Examples, worth: Floats) -> tuple[Examples, Floats]:
    """Those to fit, and their worth once they also stand for the others."""
    shuffled = np.random.default_rng(0).permutation(len(examples))
    kept = shuffled[np.argsort(-worth[shuffled], kind="stable")[:MAX_FITTED]]
    return examples[kept], np.minimum(worth[kept] * max(len(examples) / MAX_FITTED, 1), 1)


def calibrated_model(
    subjects: Sequence[Subject],
    knowledge: Sequence[Knowledge],
    searched: Mask,
    also: Rule | None = None,
    portion: float = 1,
) -> CalibratedModel:
    sample = _sample([subject.condition for subject in subjects], knowledge)
    provisional = any(each.provisional for each in knowledge)
    return CalibratedModel(subjects, searched, sample, provisional, also, portion)


def _sample(conditions: Sequence[Condition], knowledge: Sequence[Knowledge]) -> Sample | None:
    """The photos that test every one of the conditions."""
    pairs = list(zip(conditions, knowledge, strict=True))
    settled = [
        known.labels.rows[known.tested][known.labels.truth(condition).settled[known.tested]]
        for condition, known in pairs
    ]
    rows = reduce(lambda some, others: some[np.isin(some, others, assume_unique=True)], settled)
    if not len(rows):
        return None
    codes, relevant, worth = [], np.ones(len(rows), bool), np.ones(len(rows))
    for condition, known in pairs:
        example = np.searchsorted(known.labels.rows[known.tested], rows)
        codes.append(known.examples.codes_for(condition)[example])
        truth = known.labels.truth(condition)[known.tested[example]]
        relevant &= truth.within(condition.user_query)
        worth = np.minimum(worth, known.worth[example])
    return Sample(rows, codes, relevant, worth, all(known.representative for known in knowledge))
