"""The calibrated model: precision and recall follow from each photo's probability."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from retrieval.concepts import evidence
from retrieval.concepts.prediction import trust
from retrieval.concepts.prediction.candidates import (
    Candidate,
    Floats,
    Goal,
    Minimums,
    Performance,
    Rule,
    SearchSpace,
    SystemQueries,
    Threshold,
    all_system_queries,
    interval_position,
    interval_sums,
    system_query_of,
)
from retrieval.concepts.prediction.surprise import Ranges, Surprise
from retrieval.concepts.prediction.tally import Keys, Mask, Subject, Tally

THRESHOLDS = np.array([0.002, *np.arange(1, 200) / 200, 0.998, 0.999, 1])[::-1]
_RULES = [Threshold(threshold) for threshold in THRESHOLDS.tolist()]
_WORTH_A_LOOK, _EVEN_ODDS = Threshold(0.1), Threshold(0.5)

# Hand-picked labels say little of a library, and a detector that only they have tested, less.
_UNTESTED_SURPRISE = 1.4
# The photos of one folder share a subject, and with it the detector's errors.
_FOLDER_SURPRISE = 0.3
# On left-out training sources, open-ended queries lost F1 on average where less gain was predicted.
_CREDIBLE_GAIN = 0.01


@dataclass(frozen=True)
class Sample:
    """Labelled photos that test a query: its answer on them is known, but not to the detectors.

    `codes` follows the conditions. For `worth`, see `trust`.
    """

    rows: Keys
    codes: Sequence[evidence.Codes]
    relevant: Mask
    worth: Floats
    representative: bool


class CalibratedModel:
    """Predictions for one query on the searched rows of one library.

    With several conditions, the only system queries that can be scored are the typed one, the
    mapped one and `also`. `portion` is how much of the library passes the search's filters.
    """

    def __init__(
        self,
        subjects: Sequence[Subject],
        searched: Mask,
        sample: Sample | None = None,
        provisional: bool = False,
        also: Rule | None = None,
        portion: float = 1,
    ) -> None:
        self.subjects, self.searched, self.sample = subjects, searched, sample
        self.typed = SystemQueries(tuple(each.condition.user_query for each in subjects))
        self.mapped = SystemQueries(tuple(each.mapped_query for each in subjects))
        self.also = also
        self.fairly_tested = sample is not None and sample.representative
        self.surprise = _before_labels(subjects, self.fairly_tested, provisional, portion)
        self.mostly_outside = False  # Whether the filters take half of the sample's worth away.
        if sample is not None and self.fairly_tested:
            inside = trust.within_filters(searched[sample.rows], portion)
            tested, worth = self._blind.tally, sample.worth * inside
            self.mostly_outside = bool(inside.mean() < 0.5)
            photos, relevant = (
                np.bincount(tested.keys, each).astype(float)
                for each in (worth, worth * sample.relevant)
            )
            self.surprise = self.surprise.after(tested.probability, photos, relevant)
        rules = [self.typed, self.mapped]
        if len(subjects) > 1 and isinstance(also, SystemQueries):
            rules.append(also)
        self.tally: Tally = self._corrected(Tally.of(subjects, searched, rules))

    def selects(self, rule: Rule) -> Mask:
        """Which of the tally's keys the rule selects."""
        return _selects(self.tally, rule) & (self.tally.photos > 0)

    def predict(self, rule: Rule) -> Candidate:
        selected, photos = self.selects(rule), self.tally.photos
        relevant = self._relevant
        return Candidate(
            rule,
            Performance(
                int(photos.sum()),
                float(relevant.sum()),
                int(photos @ selected),
                float(relevant @ selected),
            ),
        )

    def best(self, goal: Goal, minimums: Minimums) -> Candidate:
        """The best threshold, unless its lead over the typed query is not to be believed."""
        candidate, typed = self._best_threshold(goal, minimums), self._thresholds.typed
        doubtful = (
            goal is Goal.JOINT
            and not self.fairly_tested
            and all(each.condition.open_ended for each in self.subjects)
            and typed.expected.precision >= _WORTH_A_LOOK.probability
            and candidate.expected.f1 < typed.expected.f1 + _CREDIBLE_GAIN
        )
        return typed if doubtful and minimums.met_by(typed.expected) else candidate

    def _best_threshold(self, goal: Goal, minimums: Minimums) -> Candidate:
        """Goals choose among thresholds: for the photos it retrieves, no rule does better."""
        space = self._thresholds
        candidate = space.best(goal, minimums)
        if not isinstance(candidate.rule, Threshold):
            return candidate if goal in (Goal.AS_TYPED, Goal.MAPPED) else self.predict(_EVEN_ODDS)
        if minimums == Minimums() and candidate.expected.precision < _WORTH_A_LOOK.probability:
            # For what no photo has, the point nearest to the maximum is the whole library.
            return self.predict(_WORTH_A_LOOK)
        # Where labels leave little to decide, many thresholds retrieve the same photos. Taking the
        # one that suits the detections alone keeps the measured figures meaningful.
        alike = np.flatnonzero(space.retrieved == candidate.expected.retrieved)
        tied = self.sample and len(alike) > 1
        ideal = self._blind._best_threshold(goal, minimums).rule if tied else None
        aim = (ideal if isinstance(ideal, Threshold) else _EVEN_ODDS).probability
        return space[int(alike[np.abs(THRESHOLDS[alike] - aim).argmin()])]

    def cloud(self) -> SearchSpace:
        """The thresholds, and for one condition the intervals S."""
        space = self._thresholds
        if len(self.subjects) > 1:
            return space.cloud()
        count, size = self.tally.parts[0].count, self.subjects[0].condition.size
        retrieved, hits = (
            np.concatenate(
                [known, interval_sums(np.bincount(count, weights, size + 1).astype(float))]
            )
            for known, weights in [
                (space.retrieved, self.tally.photos),
                (space.hits, self._relevant),
            ]
        )
        # The mapped query gets no dot: labels outrank it, so it would not do what these sums say.
        hits[len(space.rules) + interval_position(system_query_of(self.mapped), size)] = 0
        rules = [*space.rules, *all_system_queries(size)]
        return replace(space, rules=rules, retrieved=retrieved, hits=hits).cloud()

    @cached_property
    def _thresholds(self) -> SearchSpace:
        first_passed = np.searchsorted(-THRESHOLDS, -self.tally.probability)
        retrieved, hits = (
            np.bincount(first_passed, weights, len(THRESHOLDS) + 1)[:-1].cumsum(dtype=float)
            for weights in (self.tally.photos, self._relevant)
        )
        typed, mapped = self.predict(self.typed), self.predict(self.mapped)
        whole = typed.expected
        return SearchSpace(whole.photos, whole.relevant, _RULES, retrieved, hits, typed, mapped)

    def ranges(self, rule: Rule) -> Ranges:
        photos = self.tally.photos.astype(float)
        selected = self.selects(rule)
        ranges = self.surprise.ranges(self.tally.probability, photos, selected)
        return ranges.holding(self.predict(rule).expected)

    def measure(self, rule: Rule) -> Performance | None:
        """What the rule does to the searched photos of the sample, by their detections alone."""
        if self.sample is None or not (among := self.searched[self.sample.rows]).any():
            return None
        tally = self._corrected(self._blind.tally)
        retrieved = _selects(tally, rule)[tally.keys]
        return Performance.counted(self.sample.relevant[among], retrieved[among])

    @cached_property
    def _blind(self) -> "CalibratedModel":
        """The sample as a library without labels."""
        assert self.sample is not None
        blind = [
            replace(subject, codes=codes, labelled=None)
            for subject, codes in zip(self.subjects, self.sample.codes, strict=True)
        ]
        return CalibratedModel(blind, np.ones(len(self.sample.rows), bool), also=self.also)

    @cached_property
    def _relevant(self) -> Floats:
        return self.tally.photos * self.tally.probability

    def _corrected(self, tally: Tally) -> Tally:
        return replace(tally, probability=self.surprise.corrected(tally.probability))


def _before_labels(
    subjects: Sequence[Subject], fairly_tested: bool, provisional: bool, portion: float
) -> Surprise:
    conditions = [each.condition for each in subjects]
    taught = not all(each.calibration.photos for each in subjects)
    if taught and (provisional or fairly_tested):
        return Surprise.freshly_taught(conditions)
    scale = _UNTESTED_SURPRISE if provisional or taught else 1
    return Surprise.expected(conditions, scale * (1 + _FOLDER_SURPRISE * trust.oddness(portion)))


def _selects(tally: Tally, rule: Rule) -> Mask:
    if isinstance(rule, Threshold):
        return tally.probability >= rule.probability
    return tally.selects(rule)
