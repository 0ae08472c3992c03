"""The satisfaction survey: handing out result lists and taking their grades."""

import random
from dataclasses import dataclass

from django.db.models import Count, Q
from django.utils import timezone

from evaluation.models import Participant, Study, Trial
from evaluation.survey.order import Cell, next_cell
from evaluation.survey.participants import hidden_photos


@dataclass(frozen=True)
class Turn:
    position: int
    query: int  # Photo ids.
    results: list[int]
    done: int
    left: int  # With this one.

    @property
    def total(self) -> int:
        return self.done + self.left


@dataclass(frozen=True)
class _Offer:
    pk: int
    query: int
    results: list[int]
    handed_out: int


def current_turn(study: Study, participant: Participant) -> Turn | None:
    """The same until it is answered, however often the page is loaded. None when all is done."""
    offers = _offers(study)
    trials = list(participant.trials.order_by("position").select_related("results"))
    rated = [_cell(trial) for trial in trials if trial.grade]
    skipped = [_cell(trial) for trial in trials if trial.answered_at and not trial.grade]
    left = min(study.ratings - len(rated), len(offers.keys() - {*rated, *skipped}))
    if left <= 0:
        return None
    # A list is no longer on offer once the owner has withdrawn one of its pictures.
    if trials and not trials[-1].answered_at and (offer := offers.get(_cell(trials[-1]))):
        return Turn(trials[-1].position, offer.query, offer.results, len(rated), left)

    counts = {cell: offer.handed_out for cell, offer in offers.items()}
    cell = next_cell(counts, rated, skipped, study.ratings, random.Random())
    # Of two simultaneous requests one wins, and both then show its list.
    trial = Trial(participant=participant, position=len(trials) + 1, results_id=offers[cell].pk)
    Trial.objects.bulk_create([trial], ignore_conflicts=True)
    return current_turn(study, participant)


def answer(participant: Participant, position: int, grade: int | None) -> None:
    """Only the first answer to a trial counts. Without a grade it is skipped."""
    unanswered = participant.trials.filter(position=position, answered_at=None)
    unanswered.update(grade=grade, answered_at=timezone.now())


def _cell(trial: Trial) -> Cell:
    return Cell(trial.results.condition_id, trial.results.query_id)


def _offers(study: Study) -> dict[Cell, _Offer]:
    hidden = hidden_photos(study)
    unskipped = Q(results__query__study=study) & (Q(answered_at=None) | Q(grade__isnull=False))
    counts = dict(Trial.objects.filter(unskipped).values_list("results").annotate(Count("pk")))
    lists = study.lists.filter(condition__fitted_from=None)
    return {
        Cell(condition, query): _Offer(pk, photo, results, counts.get(pk, 0))
        for pk, condition, query, photo, results in lists.values_list(
            "pk", "condition", "query", "query__photo", "photos"
        )
        if hidden.isdisjoint([photo, *results])
    }
