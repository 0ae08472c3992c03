"""Weights fitted to half of a study's queries, as a new condition and a saved measure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from django.db import transaction

from evaluation.models import Condition, Query, ResultList, Study
from evaluation.scoring.fitting import JudgedResults, Reals, fit_weights, training_half
from evaluation.studies.ground_truth import Verdicts, verdicts_of
from evaluation.studies.lifecycle import lock
from evaluation.studies.preparing import search, update_pictures
from evaluation.studies.searching import Searcher
from retrieval.library.errors import LibraryError
from retrieval.library.jobs import Run, task
from retrieval.library.models import Job
from retrieval.similarity.categories import CATEGORIES
from retrieval.similarity.measures import DESCRIPTORS, Measure, PerDescriptor
from retrieval.similarity.neighbours import raw_distances
from retrieval.similarity.saved_measures import measure_names, save_measure

LEAST_QUERIES = 4
_CANDIDATES_PER_RESULT = 5  # With complete ground truth, how far below the list to learn from.


def judged_queries(condition: Condition, verdicts: Mapping[int, Verdicts]) -> list[Query]:
    lists = condition.lists.defer("deeper").select_related("query")
    return [row.query for row in lists if verdicts[row.query_id].cover(row.photos)]


def request_fit(condition: Condition, name: str) -> None:
    job = fit.enqueue(condition=condition.pk, name=name)
    Study.objects.filter(pk=condition.study_id).update(job=job)


@task(Job.Priority.INTERACTIVE)
def fit(run: Run, condition: int, name: str) -> None:
    start = Condition.objects.select_related("study").get(pk=condition)
    study = start.study
    if study.conditions.filter(fitted_from=start, measure_name=name).exists():
        return
    verdicts, photos = verdicts_of(study), study.collection.photos
    searcher = Searcher.of(start, photos)
    judged = judged_queries(start, verdicts)
    training = training_half({query.pk: query.category for query in judged}, study.seed)
    results = {
        query: _judged_results(searcher, query, verdicts[query.pk], study.k)
        for query in judged
        if query.pk in training
    }
    if not any(each.is_informative for each in results.values()):
        raise LibraryError(
            "No training query has both similar and dissimilar results to learn from."
        )
    measure = _fitted_measure(searcher.measure, results)
    run.report(0.5)
    fitted = Condition(
        study=study,
        name=name,
        measure_name=name,
        measure=measure.to_json(),
        by_category=True,
        size=start.size,
        fitted_from=start,
        training=sorted(training),
    )
    lists = search(fitted, list(study.queries.all()), photos, study.k)
    revision = study.revision
    with transaction.atomic():
        lock(study)
        if study.revision != revision:
            raise LibraryError("The ground truth changed meanwhile. Fit the weights again.")
        if name in measure_names():
            raise LibraryError(f"A measure called {name} was saved meanwhile. Choose another name.")
        save_measure(name, measure)
        fitted.save()
        ResultList.objects.bulk_create(lists)
        update_pictures(study)


def _judged_results(searcher: Searcher, query: Query, verdicts: Verdicts, k: int) -> JudgedResults:
    photos: Sequence[int]
    if verdicts.judged is None:
        photos = searcher.ranking(query, _CANDIDATES_PER_RESULT * k)
    else:
        photos = sorted(verdicts.judged)
    unweighted = replace(searcher.measure, weights=PerDescriptor(*[1] * len(DESCRIPTORS)))
    terms = unweighted.terms(raw_distances(query.photo_id, photos))
    return JudgedResults(terms, np.isin(photos, list(verdicts.relevant)))


def _fitted_measure(start: Measure, results: Mapping[Query, JudgedResults]) -> Measure:
    """Weights for all queries first. Each category moves from those as far as it has reason."""
    overall = fit_weights(list(results.values()), np.array(start.weights, float))
    per_category = {
        category: fit_weights([results[q] for q in results if q.category == category], overall)
        for category in CATEGORIES
    }
    return replace(
        start,
        weights=_rounded(overall),
        category_weights={category: _rounded(each) for category, each in per_category.items()},
    )


def _rounded(weights: Reals) -> PerDescriptor:
    return PerDescriptor(*(float(f"{weight:.3g}") for weight in weights))
