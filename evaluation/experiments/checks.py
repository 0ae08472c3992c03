"""Predicted against actual for real detectors, on labelled photos that they never saw."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from evaluation.experiments.trials import ENOUGH_RELEVANT
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import Place
from retrieval.concepts.prediction.binomial import (
    BinomialModel,
    DetectorRates,
    counted_distribution,
)
from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.concepts.prediction.candidates import Floats, Goal, Minimums, Performance, Rule
from retrieval.concepts.prediction.knowledge import GroundTruth, Knowledge, calibrated_model
from retrieval.concepts.prediction.surprise import Ranges
from retrieval.concepts.prediction.tally import Keys, Mask

LOCAL_LABELS = 100


@dataclass(frozen=True)
class Check:
    """One query under the joint goal. `typed` is what the query as typed really gave."""

    conditions: Sequence[Condition]
    predicted: Performance
    actual: Performance
    typed: Performance
    ranges: Ranges | None = None

    @property
    def error(self) -> Floats:
        return np.abs(self.predicted.figures - self.actual.figures)


@dataclass(frozen=True)
class Verdict:
    """Means over some checks. `error` is (precision, recall); `held` and `width` are of ranges."""

    queries: int
    error: Floats
    held: float | None
    width: float | None
    f1: float
    typed_f1: float

    @classmethod
    def of(cls, checks: Iterable[Check]) -> "Verdict | None":
        """Over the checks with enough relevant photos, if there are any."""
        kept = [check for check in checks if check.actual.relevant >= ENOUGH_RELEVANT]
        if not kept:
            return None
        ranged = [
            (low <= actual <= up, up - low)
            for check in kept
            if check.ranges
            for (low, up), actual in zip(
                (check.ranges.precision, check.ranges.recall), check.actual.figures, strict=True
            )
        ]
        held, width = np.mean(ranged, axis=0).tolist() if ranged else (None, None)
        f1, typed_f1 = np.mean([(check.actual.f1, check.typed.f1) for check in kept], axis=0)
        error = np.mean([check.error for check in kept], axis=0)
        return cls(len(kept), error, held, width, f1, typed_f1)


class Rehearsal:
    """A labelled collection searched as a library that is shown only the labels in `revealed`.

    Every concept's examples are of the same photos. Those in `folder` are searched. The labels
    count as imported, unless they are `hand_picked`.
    """

    def __init__(
        self,
        shipped: Mapping[str, Calibration],
        examples: Mapping[str, Examples],
        revealed: Keys,
        hand_picked: bool = False,
    ) -> None:
        self.examples, self.revealed = examples, np.sort(revealed)
        self.knowledge: dict[str, Knowledge] = {}
        self.folder = np.ones(max(map(len, examples.values()), default=0), bool)
        for concept, every in examples.items():
            shown = every[self.revealed]
            labels = GroundTruth.of_examples(shown, self.revealed, imported=not hand_picked)
            worth = labels.import_worth(every.codes[Place.WHOLE], self.folder)
            self.knowledge[concept] = Knowledge.of(
                shipped[concept], labels, np.arange(len(shown)), shown, worth
            )
        self._labels = {
            concept: GroundTruth.of_examples(every, np.arange(len(every)))
            for concept, every in examples.items()
        }

    def narrowed(self, folder: Mask) -> "Rehearsal":
        """With a filter on every search, and the same labels."""
        narrowed = copy(self)
        narrowed.folder = folder
        narrowed.knowledge = {
            concept: known.within(folder, self.examples[concept].codes[Place.WHOLE])
            for concept, known in self.knowledge.items()
        }
        return narrowed

    def calibrated(self, conditions: Sequence[Condition], with_revealed: bool = False) -> Check:
        """The revealed photos are certain to come out right, so they are left out unless asked."""
        settled, relevant = self._truth(conditions)
        passing = self.folder.copy()
        passing[self.revealed] &= with_revealed
        searched = settled & passing
        knowledge = [self.knowledge[condition.concept] for condition in conditions]
        subjects = [
            known.subject(condition, self.examples[condition.concept].codes_for(condition))
            for condition, known in zip(conditions, knowledge, strict=True)
        ]
        model = calibrated_model(subjects, knowledge, searched, portion=float(passing.mean()))

        def actual(rule: Rule) -> Performance:
            retrieved = model.selects(rule)[model.tally.keys]
            return Performance.counted(relevant[searched], retrieved[searched])

        best = model.best(Goal.JOINT, Minimums())
        ranges = model.ranges(best.rule)
        return Check(conditions, best.expected, actual(best.rule), actual(model.typed), ranges)

    def binomial(self, condition: Condition) -> Check:
        """The paper's model at its best: given the true distribution, and p and q as they are."""
        searched, relevant = self._truth([condition])
        examples = self.examples[condition.concept][searched]
        counts = self._labels[condition.concept].truth(condition).low[searched]
        model = BinomialModel(
            condition.user_query,
            DetectorRates.measured(examples.labels, examples.decisions),
            counted_distribution(counts, condition.size),
            len(counts),
        )
        best = model.search_space().best(Goal.JOINT)
        detected = examples.decisions[:, condition.place.mask].sum(axis=1)
        actual, typed = (
            Performance.counted(relevant[searched], interval.holds(detected))
            for interval in (best.system_query, condition.user_query)
        )
        return Check([condition], best.expected, actual, typed)

    def has_enough_relevant(self, conditions: Sequence[Condition]) -> bool:
        if any(condition.concept not in self.examples for condition in conditions):
            return False
        settled, relevant = self._truth(conditions)
        return int((settled & relevant).sum()) >= ENOUGH_RELEVANT

    def _truth(self, conditions: Sequence[Condition]) -> tuple[Mask, Mask]:
        """The folder's photos whose labels settle every condition, and all that meet them."""
        truths = [self._labels[condition.concept].truth(condition) for condition in conditions]
        within = [t.within(c.user_query) for t, c in zip(truths, conditions, strict=True)]
        settled = np.logical_and.reduce([self.folder, *(truth.settled for truth in truths)])
        return settled, np.logical_and.reduce(within)
