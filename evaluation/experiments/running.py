"""Running the experiments as a job. Its result, a list of tables, is the stored report."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from evaluation.experiments import tables
from evaluation.experiments.checks import LOCAL_LABELS, Check, Rehearsal
from evaluation.experiments.table import Table
from evaluation.experiments.trials import CONCEPTS, USER_QUERIES, Trial, trials
from retrieval.concepts import detectors, holdings
from retrieval.concepts.conditions import Condition
from retrieval.concepts.detection_index import open_detectors
from retrieval.concepts.grid import Place
from retrieval.concepts.labelling import reading
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.prediction.tally import Keys
from retrieval.concepts.prediction.truth import Truth
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.jobs import Run, task
from retrieval.library.models import Job, Photo

MIN_PHOTOS = 10
TOO_FEW = (
    f"The experiments need {MIN_PHOTOS} or more photos labelled for one of {', '.join(CONCEPTS)}. "
    "Label some, or import labels."
)


def begin(seed: int = 0) -> Job:
    """Demo photos are used only while the library has no others."""
    labels = Label.objects.filter(concept__name__in=CONCEPTS)
    if not scope().generated:
        labels = labels.exclude(photo__origin=Photo.Origin.GENERATED)
    if not labels.exists():
        raise LibraryError(TOO_FEW)
    return run_experiments.enqueue(seed=seed)


def latest() -> Job | None:
    return run_experiments.jobs.filter(state=Job.State.DONE).first()


def tables_of(job: Job) -> list[Table]:
    return [Table(**fields) for fields in job.result["tables"]]


@task(Job.Priority.INTERACTIVE)
def run_experiments(run: Run, seed: int) -> dict[str, Any]:
    generated = scope().generated
    if not (counts := dict(_true_counts(generated))):
        raise LibraryError(TOO_FEW)
    done: list[Trial] = []
    for step, concept in enumerate(counts, start=1):
        done += trials(concept, counts[concept], seed)
        run.report(step / (len(counts) + 1))
    report = [
        *tables.real(_real_checks(generated, seed)),
        *tables.simulated(done),
        tables.distributions(counts),
        tables.jackknife(done),
    ]
    return {
        "photos": max(len(each) for each in counts.values()),
        "generated": generated,
        "tables": [asdict(table) for table in report],
    }


def _true_counts(generated: bool) -> Iterator[tuple[str, Keys]]:
    for concept in Concept.objects.filter(name__in=CONCEPTS):
        truth = Truth.of_patches(reading.ground_truth(concept.pk, generated).patches, Place.WHOLE)
        if truth.settled.sum() >= MIN_PHOTOS:
            yield concept.name, truth.low[truth.settled]


def _real_checks(generated: bool, seed: int) -> dict[str, list[Check]]:
    checks: dict[str, list[Check]] = defaultdict(list)
    active, revisions = detectors.active(), reading.revisions()
    for (concept, detector), columns in zip(
        active.items(), open_detectors(list(active.values())), strict=True
    ):
        revision = revisions.get(detector.concept_id)
        examples = holdings.knowledge_of(detector, columns, revision, generated).examples
        if len(examples) < MIN_PHOTOS:
            continue
        shipped, photos = {concept: detector.calibration}, {concept: examples}
        order = np.random.default_rng(seed).permutation(len(examples))
        conditions = [Condition(concept, user_query) for user_query in USER_QUERIES]
        blind = Rehearsal(shipped, photos, order[:0])
        checks["Binomial"] += map(blind.binomial, conditions)
        checks["Calibrated"] += (blind.calibrated([condition]) for condition in conditions)
        if len(examples) >= 2 * LOCAL_LABELS:
            adapted = Rehearsal(shipped, photos, order[:LOCAL_LABELS])
            name = f"Calibrated on {LOCAL_LABELS} labels"
            checks[name] += (adapted.calibrated([condition]) for condition in conditions)
    return checks
