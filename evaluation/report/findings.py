"""Everything that a study has found so far."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean

from django.db.models import Exists, OuterRef

from evaluation.models import Condition, Judgement, Query, ResultList, Study
from evaluation.scoring.agreement import Agreement, agreement
from evaluation.scoring.anmrr import adapted_nmrr, precision, relevant_ranks, standard_nmrrs
from evaluation.scoring.satisfaction import Satisfaction, satisfaction
from evaluation.studies.ground_truth import Verdicts, tallies_of, verdicts_of

Scores = Mapping[int, float]
Answer = tuple[int, int | None]  # A participant and their grade. A skip has none.


@dataclass(frozen=True)
class Outcome:
    """One condition's. Scores are by query, and exist only for lists that are judged in full."""

    condition: Condition
    adapted: Scores
    standard: Scores
    precision: Scores
    judged: float  # The share of its results.
    grades: Mapping[int, list[int]]  # By participant.
    skipped: int

    @cached_property
    def satisfaction(self) -> Satisfaction | None:
        return satisfaction(self.grades.values())

    @property
    def mean_grades(self) -> Scores:
        return {participant: fmean(grades) for participant, grades in self.grades.items()}


@dataclass(frozen=True)
class Findings:
    study: Study
    queries: list[Query]
    designed: list[Outcome]
    fitted: list[Outcome]
    baseline: Outcome
    pairs: int  # Of a query and a result, pooled.
    judged_pairs: int
    judges: int
    agreement: Agreement | None

    @cached_property
    def scored(self) -> set[int]:
        """The queries that are complete under every condition, so that means can be compared."""
        return set.intersection(*(set(outcome.adapted) for outcome in self.designed))

    @property
    def has_ratings(self) -> bool:
        return any(outcome.grades for outcome in self.designed)


def findings_of(study: Study, baseline: str | None = None) -> Findings:
    """The baseline is the condition with that id, or else the first."""
    study.require_prepared()
    tallies = tallies_of(study.judgements) if study.is_judged else {}
    verdicts, answers = verdicts_of(study, tallies), _answers(study)
    lists, pools = defaultdict(list), defaultdict(set)
    for row in study.lists.defer(None):
        lists[row.condition_id].append(row)
        pools[row.query_id].update(row.photos)
    outcomes = [
        _outcome(each, lists[each.pk], verdicts, answers[each.pk])
        for each in study.conditions.all()
    ]
    designed = [outcome for outcome in outcomes if not outcome.condition.fitted_from_id]
    return Findings(
        study,
        queries=list(
            study.queries.select_related("photo").only("study", "category", "photo__name")
        ),
        designed=designed,
        fitted=[outcome for outcome in outcomes if outcome.condition.fitted_from_id],
        baseline=next(
            (each for each in designed if str(each.condition.pk) == baseline), designed[0]
        ),
        pairs=sum(map(len, pools.values())),
        judged_pairs=sum(verdicts[query].count_judged(pool) for query, pool in pools.items()),
        judges=study.participants.filter(
            Exists(Judgement.objects.filter(judge=OuterRef("pk")))
        ).count(),
        agreement=agreement(chain.from_iterable(row.values() for row in tallies.values())),
    )


def _answers(study: Study) -> Mapping[int, list[Answer]]:
    """By condition."""
    answers = defaultdict(list)
    trials = study.trials.exclude(answered_at=None)
    for condition, who, grade in trials.values_list("results__condition", "participant", "grade"):
        answers[condition].append((who, grade))
    return answers


def _outcome(
    condition: Condition,
    lists: list[ResultList],
    verdicts: Mapping[int, Verdicts],
    answers: list[Answer],
) -> Outcome:
    study = condition.study
    complete = [row for row in lists if verdicts[row.query_id].cover(row.photos)]
    ranks = {
        row.query_id: relevant_ranks(row.photos + row.deeper, verdicts[row.query_id].relevant)
        for row in complete
    }
    counts = {} if study.is_judged else {row.query_id: row.relevant_count for row in complete}
    judged = sum(verdicts[row.query_id].count_judged(row.photos) for row in lists)
    grades = defaultdict(list)
    for participant, grade in answers:
        if grade:
            grades[participant].append(grade)
    return Outcome(
        condition,
        adapted={query: adapted_nmrr(found, study.k) for query, found in ranks.items()},
        standard=standard_nmrrs(ranks, counts),
        precision={query: precision(found, study.k) for query, found in ranks.items()},
        judged=judged / (sum(len(row.photos) for row in lists) or 1),
        grades=grades,
        skipped=sum(grade is None for _, grade in answers),
    )
