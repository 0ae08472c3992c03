"""Everything that a study has found so far."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from evaluation.models import Condition, Query, ResultList, Study
from evaluation.scoring.agreement import Agreement, agreement
from evaluation.scoring.anmrr import adapted_nmrr, precision, relevant_ranks, standard_nmrrs
from evaluation.scoring.satisfaction import Satisfaction, satisfaction
from evaluation.studies.ground_truth import Verdicts, verdicts_of, votes_of

Scores = Mapping[int, float]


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

    @property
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

    @property
    def scored(self) -> set[int]:
        """The queries that are complete under every condition, so that means can be compared."""
        return set.intersection(*(set(outcome.adapted) for outcome in self.designed))

    @property
    def has_ratings(self) -> bool:
        return any(outcome.grades for outcome in self.designed)


def findings_of(study: Study, baseline: str | None = None) -> Findings:
    """The baseline is the condition with that id, or else the first."""
    study.require_prepared()
    verdicts = verdicts_of(study)
    lists = list(study.lists.defer(None))
    outcomes = [
        _outcome(study, each, [row for row in lists if row.condition_id == each.pk], verdicts)
        for each in study.conditions.all()
    ]
    designed = [outcome for outcome in outcomes if not outcome.condition.fitted_from_id]
    pairs = {(row.query_id, photo) for row in lists for photo in row.photos}
    return Findings(
        study,
        queries=list(study.queries.select_related("photo").defer("relevant")),
        designed=designed,
        fitted=[outcome for outcome in outcomes if outcome.condition.fitted_from_id],
        baseline=next(
            (each for each in designed if str(each.condition.pk) == baseline), designed[0]
        ),
        pairs=len(pairs),
        judged_pairs=sum(verdicts[query].of(photo) is not None for query, photo in pairs),
        judges=study.judgements.values("judge").distinct().count(),
        agreement=agreement(votes_of(study).values()) if study.is_judged else None,
    )


def _outcome(
    study: Study, condition: Condition, lists: list[ResultList], verdicts: Mapping[int, Verdicts]
) -> Outcome:
    complete = [row for row in lists if verdicts[row.query_id].cover(row.photos)]
    ranks = {
        row.query_id: relevant_ranks(row.photos + row.deeper, verdicts[row.query_id].relevant)
        for row in complete
    }
    counts = {} if study.is_judged else {row.query_id: row.relevant_count for row in complete}
    judged = [verdicts[row.query_id].of(photo) is not None for row in lists for photo in row.photos]
    grades = defaultdict(list)
    answers = study.trials.filter(results__condition=condition).exclude(answered_at=None)
    for participant, grade in answers.values_list("participant", "grade"):
        if grade:
            grades[participant].append(grade)
    return Outcome(
        condition,
        adapted={query: adapted_nmrr(found, study.k) for query, found in ranks.items()},
        standard=standard_nmrrs(ranks, counts),
        precision={query: precision(found, study.k) for query, found in ranks.items()},
        judged=fmean(judged or [0]),
        grades=grades,
        skipped=answers.filter(grade=None).count(),
    )
