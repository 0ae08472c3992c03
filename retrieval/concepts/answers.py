"""The outcome of a query under each model, from arrays alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts import basis
from retrieval.concepts.conditions import Condition
from retrieval.concepts.grid import POSITIVE
from retrieval.concepts.prediction.binomial import (
    BinomialModel,
    DetectorRates,
    counted_distribution,
    estimated_distribution,
)
from retrieval.concepts.prediction.calibrated import CalibratedModel
from retrieval.concepts.prediction.candidates import (
    Candidate,
    Goal,
    Minimums,
    Performance,
    Rule,
    SearchSpace,
    system_query_of,
)
from retrieval.concepts.prediction.knowledge import ENOUGH_LABELS, Knowledge, calibrated_model
from retrieval.concepts.prediction.simulation import falsified
from retrieval.concepts.prediction.tally import Keys, Mask, Subject
from retrieval.concepts.query import Basis, ConditionSummary, Measured, Outcome, Query
from retrieval.concepts.ranking import Ranking


@dataclass(frozen=True)
class Holdings:
    """What the library holds for a query. `subjects` and `knowledge` follow its conditions.

    `portion` is how much of the library passes its filters.
    """

    subjects: Sequence[Subject]
    knowledge: Sequence[Knowledge]
    searched: Mask
    not_searched: int
    portion: float = 1

    def model(self, also: Rule | None = None) -> CalibratedModel:
        return calibrated_model(self.subjects, self.knowledge, self.searched, also, self.portion)


def calibrated(query: Query, holdings: Holdings) -> Outcome:
    model = holdings.model(query.rule)
    chosen, marks = _choose(query, model.best, model.predict)
    tally = model.tally

    def describe(rows: Keys) -> tuple[Keys, Mask]:
        counts = np.array([part.count[part.keys[rows]] for part in tally.parts])
        decided = [part.decided[part.keys[rows]] for part in tally.parts]
        return _coverages(counts, query.conditions), np.logical_and.reduce(decided)

    decided = any(part.decided.any() for part in tally.parts)
    selected = tally.photos * model.selects(chosen.rule)
    depth = _depth(tally.parts[0].count, query.conditions[0]) if len(tally.parts) == 1 else None
    outcome = _outcome(
        query,
        holdings,
        model.cloud,
        chosen,
        marks,
        basis.calibrated_basis(query.conditions, holdings.knowledge, decided, model.mostly_outside),
        [part.histogram(c.size) for part, c in zip(tally.parts, query.conditions, strict=True)],
        Ranking(tally.keys, selected, tally.probability, describe, depth),
    )
    measured = _measured(model.measure, model.typed, chosen.rule)
    return replace(outcome, ranges=model.ranges(chosen.rule), measured=measured)


def binomial(query: Query, holdings: Holdings) -> Outcome:
    """The paper's model on real detections. As in the paper, labels select nothing."""
    (subject,), (known,), searched = holdings.subjects, holdings.knowledge, holdings.searched
    condition, rates = subject.condition, _rates(query, known)
    counts = subject.counts(subject.codes)
    truth = known.labels.truth(condition)
    fair = truth.settled & known.labels.representative & searched[known.labels.rows]
    if known.lopsided and fair.sum() < searched.sum():
        fair &= ~known.labels.imported
    if (labels := int(fair.sum())) and labels >= min(ENOUGH_LABELS, searched.sum()):
        complete = counted_distribution(truth.low[fair], condition.size)
    else:
        histogram = np.bincount(counts[searched], minlength=condition.size + 1)
        # The real detector made these counts, whatever p and q the prediction is asked to assume.
        complete, labels = estimated_distribution(histogram, known.calibration.rates), 0
    grounds = basis.binomial_basis(rates, query.distribution, labels)
    model = BinomialModel(condition.user_query, rates, query.distribution.of(complete))
    outcome = _by_counts(query, holdings, model, counts, grounds)

    rule = outcome.chosen.rule
    sober = replace(holdings, subjects=[replace(subject, labelled=None)]).model()
    measured = _measured(sober.measure, sober.typed, rule)
    return replace(outcome, calibrated=sober.predict(rule).expected, measured=measured)


def simulation(query: Query, holdings: Holdings) -> Outcome:
    """The paper's model on the paper's detector: the searched photos' labels, falsified."""
    (condition,), (known,) = query.conditions, holdings.knowledge
    rates, truth = _rates(query, known), known.labels.truth(condition)
    usable = truth.settled & holdings.searched[known.labels.rows]
    rows, truth = known.labels.rows[usable], truth[usable]
    detected = simulated_decisions(query, known)[usable][:, condition.place.mask].sum(axis=1)
    counts, searched = np.zeros((2, len(holdings.searched)), np.intp)
    counts[rows], searched[rows] = detected, 1

    complete = counted_distribution(truth.low, condition.size)
    model = BinomialModel(condition.user_query, rates, query.distribution.of(complete))
    grounds = basis.simulation_basis(rates, condition.concept, len(rows), query.seed)
    unlabelled = int(holdings.searched.sum()) - len(rows)
    holdings = replace(
        holdings, searched=searched > 0, not_searched=holdings.not_searched + unlabelled
    )
    outcome = _by_counts(query, holdings, model, counts, grounds)

    def actual(rule: Rule) -> Performance | None:
        retrieved = system_query_of(rule).holds(detected)
        relevant = truth.within(condition.user_query)
        return Performance.counted(relevant, retrieved) if len(rows) else None

    return replace(outcome, measured=_measured(actual, outcome.typed.rule, outcome.chosen.rule))


def simulated_decisions(query: Query, known: Knowledge) -> NDArray[np.bool_]:
    """(labelled photos, 100). A photo's decisions do not depend on the query's filters."""
    return falsified(known.labels.patches == POSITIVE, _rates(query, known), query.seed)


def _rates(query: Query, known: Knowledge) -> DetectorRates:
    measured = known.calibration.rates
    return DetectorRates(
        measured.p if query.p is None else query.p, measured.q if query.q is None else query.q
    )


def _by_counts(
    query: Query, holdings: Holdings, model: BinomialModel, counts: Keys, grounds: Basis
) -> Outcome:
    keys = np.where(holdings.searched, counts, model.size + 1)
    histogram = np.bincount(keys, minlength=model.size + 2)[:-1]
    # With no photos the figures are still worth seeing; they are then those of one photo.
    model = replace(model, photos=max(int(histogram.sum()), 1))
    space = model.search_space()

    def predict(rule: Rule) -> Candidate:
        return model.predict(system_query_of(rule))

    def describe(rows: Keys) -> tuple[Keys, Mask]:
        return _coverages(counts[None, rows], query.conditions), np.zeros(len(rows), bool)

    chosen, marks = _choose(query, space.best, predict)
    selected = np.append(histogram * chosen.system_query.holds(np.arange(len(histogram))), 0)
    depth = _depth(np.arange(len(selected)), query.conditions[0])
    results = Ranking(keys, selected, np.append(model.probabilities(), 0), describe, depth)
    return _outcome(query, holdings, space.cloud, chosen, marks, grounds, [histogram], results)


def _choose(
    query: Query, best: Callable[[Goal, Minimums], Candidate], predict: Callable[[Rule], Candidate]
) -> tuple[Candidate, dict[Goal, Candidate]]:
    marks = {goal: best(goal, query.minimums) for goal in Goal}
    return (marks[query.goal] if query.rule is None else predict(query.rule)), marks


def _measured(
    measure: Callable[[Rule], Performance | None], typed: Rule, chosen: Rule
) -> Measured | None:
    by_typed, by_chosen = measure(typed), measure(chosen)
    return Measured(by_typed, by_chosen) if by_typed and by_chosen else None


def _depth(counts: Keys, condition: Condition) -> Keys:
    """How far inside the user query each count lies. No count can stray beyond 0 or the whole."""
    wanted, size = condition.user_query, condition.size
    above = counts - wanted.low if wanted.low else size
    below = wanted.up - counts if wanted.up < size else np.full_like(counts, size)
    return np.minimum(above, below)


def _coverages(counts: Keys, conditions: Sequence[Condition]) -> Keys:
    return np.rint(100 * counts.T / [condition.size for condition in conditions]).astype(np.intp)


def _outcome(
    query: Query,
    holdings: Holdings,
    plot: Callable[[], SearchSpace],
    chosen: Candidate,
    marks: dict[Goal, Candidate],
    grounds: Basis,
    histograms: Sequence[Keys],
    results: Ranking,
) -> Outcome:
    minimums = query.minimums.under(query.goal) if query.rule is None else query.minimums
    return Outcome(
        query=query,
        chosen=chosen,
        marks=marks,
        plot=plot,
        minimums=minimums,
        minimums_met=minimums.met_by(chosen.expected),
        basis=grounds,
        conditions=[
            ConditionSummary(subject.condition, subject.calibration.rates, histogram.tolist())
            for subject, histogram in zip(holdings.subjects, histograms, strict=True)
        ],
        searched=int(histograms[0].sum()),
        not_searched=holdings.not_searched,
        results=results,
    )
