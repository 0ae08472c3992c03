"""A detector's calibration: fitted once for a built-in one, then adapted to each library."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import evidence
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import UNKNOWN, Place
from retrieval.concepts.prediction.binomial import DetectorRates
from retrieval.concepts.prediction.candidates import Floats
from retrieval.concepts.prediction.posterior import (
    TYPICAL_WEIGHTS,
    CoveragePosterior,
    PresencePosterior,
)
from retrieval.concepts.prediction.truth import Truth

# A collection counts as its size to this power, so that the largest does not drown the others.
_COLLECTION_POWER = 0.75
_TYPICAL_PROFILE = np.array([0.6, 0.08, 0.04, 0.05, 0.05, 0.18])


@dataclass(frozen=True)
class Examples:
    """Labelled photos with what a detector that never saw them said of one concept.

    `labels` and `decisions` are (n, 100). `present` is 1, 0 or -1 (unknown) like a patch label.
    """

    labels: NDArray[np.int8]
    present: NDArray[np.int8]
    decisions: NDArray[np.bool_]
    codes: Mapping[Place, evidence.Codes]
    presence_codes: evidence.Codes | None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Examples":
        return Examples(
            self.labels[rows],
            self.present[rows],
            self.decisions[rows],
            {place: codes[rows] for place, codes in self.codes.items()},
            None if self.presence_codes is None else self.presence_codes[rows],
        )

    def codes_for(self, condition: Condition) -> evidence.Codes:
        if condition.presence and self.presence_codes is not None:
            return self.presence_codes
        return self.codes[condition.place]


@dataclass(frozen=True)
class HeldOut:
    """One concept's detections on photos left out of training, and each photo's collection."""

    probabilities: NDArray[np.floating]
    labels: NDArray[np.int8]
    presence: NDArray[np.floating] | None
    present: NDArray[np.int8]
    collection: NDArray[np.integer]

    def examples(self) -> Examples:
        return Examples(
            self.labels,
            self.present,
            self.probabilities >= 0.5,
            {place: evidence.summarise(self.probabilities, place) for place in Place},
            None if self.presence is None else evidence.summarise_presence(self.presence),
        )


@dataclass(frozen=True)
class Calibration:
    """`photos` is how many labelled photos it shipped with; none for a taught detector."""

    coverage: CoveragePosterior
    presence: PresencePosterior
    rates: DetectorRates
    photos: int

    @classmethod
    def untested(cls) -> "Calibration":
        """What to expect of a detector before any label has tested it."""
        platt = np.array([0.0, 1.0])
        return cls(
            CoveragePosterior(TYPICAL_WEIGHTS, np.tile(_TYPICAL_PROFILE, (len(Place), 1))),
            PresencePosterior(platt, _TYPICAL_PROFILE),
            DetectorRates(0.8, 0.97, assumed=True),
            0,
        )

    def adapted(self, examples: Examples, importance: Floats) -> "Calibration":
        """Moved towards these photos, each of which counts as much as its `importance`."""
        if not len(examples):
            return self
        truths = {place: Truth.of_patches(examples.labels, place) for place in Place}
        coverage = self.coverage.updated(examples.codes, truths, importance)
        presence = self.presence
        if examples.presence_codes is not None:
            truth = Truth.of_presence(examples.present)
            presence = presence.updated(examples.presence_codes, truth, importance)
        return replace(self, coverage=coverage, presence=presence)

    def to_bytes(self) -> bytes:
        fields = {
            "coverage": self.coverage.weights.tolist(),
            "coverage_profiles": self.coverage.profiles.tolist(),
            "wariness": self.coverage.wariness,
            "presence": self.presence.weights.tolist(),
            "presence_profile": self.presence.profile.tolist(),
            "rates": astuple(self.rates),
            "photos": self.photos,
        }
        return json.dumps(fields).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        fields = json.loads(data)
        return cls(
            CoveragePosterior(
                np.array(fields["coverage"]),
                np.array(fields["coverage_profiles"]),
                fields["wariness"],
            ),
            PresencePosterior(np.array(fields["presence"]), np.array(fields["presence_profile"])),
            DetectorRates(*fields["rates"]),
            fields["photos"],
        )


def fit(held_out: HeldOut, figure: bool = False) -> Calibration:
    """The calibration to ship. Collections differ on what is a mountain, but not on a `figure`."""
    labelled = np.flatnonzero((held_out.labels != UNKNOWN).any(axis=1))
    if not len(labelled):
        return Calibration.untested()
    examples = held_out.examples()[labelled]
    _, collection, sizes = np.unique(
        held_out.collection[labelled], return_inverse=True, return_counts=True
    )
    importance = sizes[collection].astype(np.float64) ** (_COLLECTION_POWER - 1)
    importance /= importance.mean()
    start = Calibration.untested()
    start = replace(start, coverage=start.coverage.profiled(examples.codes, importance))
    if examples.presence_codes is not None:
        start = replace(
            start, presence=start.presence.profiled(examples.presence_codes, importance)
        )
    fitted = start.adapted(examples, importance)
    rates = DetectorRates.measured(examples.labels, examples.decisions)
    coverage = fitted.coverage if figure else fitted.coverage.for_other_collections()
    return replace(fitted, coverage=coverage, rates=rates, photos=len(examples))
