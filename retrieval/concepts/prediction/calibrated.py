"""The calibrated model: precision and recall follow from each photo's probability."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from retrieval.concepts import evidence
from retrieval.concepts.prediction.binomial import mapped_query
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
    interval_sums,
)
from retrieval.concepts.prediction.surprise import Ranges, Surprise
from retrieval.concepts.prediction.tally import Keys, Mask, Subject, Tally

THRESHOLDS = np.array([0.002, *np.arange(1, 200) / 200, 0.998, 0.999, 1])[::-1]
_WORTH_A_LOOK = 0.1

# Hand-picked labels say little of a library, and a detector that only they have tested, less.
_UNTESTED_SURPRISE = 1.6


@dataclass(frozen=True)
class Sample:
    """Labelled photos that test a query: its answer on them is known, but not to the detectors.

    `codes` follows the conditions.
    """

    rows: Keys
    codes: Sequence[evidence.Codes]
    relevant: Mask
    representative: bool


class CalibratedModel:
    """Predictions for one query on the searched rows of one library.

    With several conditions, the only system queries that can be scored are the typed one, the
    mapped one and `also`.
    """

    def __init__(
        self,
        subjects: Sequence[Subject],
        searched: Mask,
        sample: Sample | None = None,
        provisional: bool = False,
        also: Rule | None = None,
    ) -> None:
        self.subjects, self.searched, self.sample = subjects, searched, sample
        self.typed = SystemQueries(tuple(each.condition.user_query for each in subjects))
        self.mapped = SystemQueries(
            tuple(
                mapped_query(each.condition.user_query, each.calibration.rates, each.condition.size)
                if not each.condition.presence
                else each.condition.user_query
                for each in subjects
            )
        )
        self._rules = [
            self.typed,
            self.mapped,
            *([also] if isinstance(also, SystemQueries) else []),
        ]
        untested = provisional or not all(each.calibration.photos for each in subjects)
        self.surprise = Surprise.expected(_UNTESTED_SURPRISE if untested else 1)
        if sample is not None and sample.representative:
            tested = self._sample_tally
            groups = np.flatnonzero(tested.photos)
            relevant = np.bincount(tested.keys, sample.relevant)[groups].astype(float)
            self.surprise = self.surprise.after(
                tested.probability[groups], tested.photos[groups].astype(float), relevant
            )
        self.tally = self._corrected(Tally.of(subjects, searched, self._rules))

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
        candidate = self.search_space.best(goal, minimums)
        optimised = goal not in (Goal.AS_TYPED, Goal.MAPPED) and minimums.recall is None
        if (
            optimised
            and candidate.expected.precision < _WORTH_A_LOOK
            and minimums.precision is None
        ):
            # For what no photo has, the point nearest to the maximum is the whole library.
            return self.predict(Threshold(_WORTH_A_LOOK))
        return candidate

    @cached_property
    def search_space(self) -> SearchSpace:
        typed = self.predict(self.typed)
        occupied = np.flatnonzero(self.tally.photos)
        weights = self.tally.photos[occupied].astype(float), self._relevant[occupied]
        first_passed = np.searchsorted(-THRESHOLDS, -self.tally.probability[occupied])
        rules: list[Rule] = [Threshold(threshold) for threshold in THRESHOLDS.tolist()]
        sums = [np.bincount(first_passed, each, len(rules) + 1)[:-1].cumsum() for each in weights]
        if len(self.subjects) == 1:
            rules += all_system_queries(self.subjects[0].condition.size)
            sums = [
                np.concatenate([by_threshold, self._by_interval(occupied, each)])
                for by_threshold, each in zip(sums, weights, strict=True)
            ]
        retrieved, hits = sums
        whole = typed.expected
        mapped = self.predict(self.mapped)
        return SearchSpace(whole.photos, whole.relevant, rules, retrieved, hits, typed, mapped)

    def ranges(self, rule: Rule) -> Ranges:
        occupied = np.flatnonzero(self.tally.photos)
        photos = self.tally.photos[occupied].astype(float)
        selected = self.selects(rule)[occupied]
        ranges = self.surprise.ranges(self.tally.probability[occupied], photos, selected)
        return ranges.holding(self.predict(rule).expected)

    def measure(self, rule: Rule) -> Performance | None:
        """What the rule does to the searched photos of the sample, by their detections alone."""
        if self.sample is None or not (among := self.searched[self.sample.rows]).any():
            return None
        tally = self._corrected(self._sample_tally)
        retrieved = _selects(tally, rule)[tally.keys]
        return Performance.counted(self.sample.relevant[among], retrieved[among])

    @cached_property
    def _sample_tally(self) -> Tally:
        assert self.sample is not None
        blind = [
            replace(subject, codes=codes, labelled=None)
            for subject, codes in zip(self.subjects, self.sample.codes, strict=True)
        ]
        return Tally.of(blind, np.ones(len(self.sample.rows), bool), self._rules)

    @cached_property
    def _relevant(self) -> Floats:
        return self.tally.photos * self.tally.probability

    def _corrected(self, tally: Tally) -> Tally:
        occupied, probability = np.flatnonzero(tally.photos), tally.probability.copy()
        probability[occupied] = self.surprise.corrected(probability[occupied])
        return replace(tally, probability=probability)

    def _by_interval(self, occupied: Keys, weights: Floats) -> Floats:
        (part,) = self.tally.parts
        decided, size = part.decided[occupied], self.subjects[0].condition.size
        by_label = weights @ (decided & (part.probability[occupied] == 1))
        per_count = np.bincount(part.count[occupied], weights * ~decided, size + 1)
        return interval_sums(per_count.astype(float)) + by_label


def _selects(tally: Tally, rule: Rule) -> Mask:
    if isinstance(rule, Threshold):
        return tally.probability >= rule.probability
    return tally.selects(rule)
