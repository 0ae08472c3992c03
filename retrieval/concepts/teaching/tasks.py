"""Teaching and switching detectors, as background jobs. Searches go on meanwhile."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from filelock import FileLock

from retrieval.concepts import detectors
from retrieval.concepts.detection_index import TAUGHT_PREFIX, table_of
from retrieval.concepts.models import Concept, Detector
from retrieval.concepts.teaching import lessons
from retrieval.concepts.teaching.measuring import library_labels, measure, trial
from retrieval.concepts.teaching.stored import awaits_features
from retrieval.concepts.teaching.trials import Comparison, new_one_wins
from retrieval.library.catching_up import stores
from retrieval.library.errors import LibraryError
from retrieval.library.filters import scope
from retrieval.library.jobs import Run, task
from retrieval.library.models import Job
from retrieval.library.pipeline import FILL_BATCH, index_folder


def begin_teaching(concept: Concept, force: bool = False) -> Job:
    """Queue a teaching. With `force`, the new detector is used even if it measures worse."""
    lessons.check_labels(concept, library_labels(concept).patches)
    if awaits_features(concept):  # It would learn from only a part of the labels, and stay so.
        raise LibraryError(
            "The labelled photos have yet to be read again with a new image model. "
            f"Teach “{concept}” when indexing has ended."
        )
    return teach.enqueue(concept=concept.pk, force=force)


def begin_switch(detector: Detector) -> Job:
    """Queue a change to any of a concept's detectors, earlier or later."""
    if detector.outdated:
        raise LibraryError(f"{detector} was made for an earlier image model. Teach it again.")
    return switch.enqueue(concept=detector.concept_id, detector=detector.pk)


def jobs_of(concept: Concept) -> QuerySet[Job]:
    """Newest first."""
    return (teach.jobs | switch.jobs).filter(arguments__concept=concept.pk)


@task(Job.Priority.INTERACTIVE)
def teach(run: Run, concept: int, force: bool) -> dict[str, Any]:
    with _turn():
        subject = _existing(Concept.objects.filter(pk=concept))
        truth = library_labels(subject)
        old, new = subject.detector, lessons.train(subject, truth)
        table = table_of(new)
        table.fill(table.store.open().lacking(truth.rows).tolist())
        comparison = None
        if old and not old.outdated:
            comparison = Comparison.of(trial(old, truth), trial(new, truth))
        if in_use := force or new_one_wins(comparison):
            _put_in_use(new, run)
    measurement = measure(subject, new)
    return {
        "concept": subject.name,
        "detector": new.pk,
        "in_use": in_use,
        "compared_iou": comparison and asdict(comparison),
        "labels": measurement.labels,
        "tested": measurement.tested,
        "provisional": measurement.provisional,
        **_figures(asdict(measurement.quality) if measurement.quality else {}),
    }


@task(Job.Priority.INTERACTIVE)
def switch(run: Run, concept: int, detector: int) -> None:
    with _turn():
        _put_in_use(_existing(Detector.objects.filter(pk=detector, concept=concept)), run)


@task(Job.Priority.BULK)
def teach_again(run: Run, concept: int) -> None:
    """For new features, as a part of indexing. If its labels are gone, the old detector stays."""
    with _turn(), suppress(LibraryError):
        subject = _existing(Concept.objects.filter(pk=concept))
        _put_in_use(lessons.train(subject, library_labels(subject)), run)


def tidy_up() -> None:
    """After indexing: replace detectors that no longer suit the library, and drop unused tables."""
    has_real_photos = scope().count > 0 and not scope().generated
    for detector in detectors.active().values():
        outgrown = has_real_photos and detector.taught and detector.report["demo"]
        if outgrown and (shipped := detector.concept.shipped_detector):
            begin_switch(shipped)
        elif detector.outdated:
            teach_again.enqueue(concept=detector.concept_id)
    with _turn():
        used = {table.name for table in detectors.tables()}
        for store in stores():
            name = store.folder.parent.name
            if name.startswith(TAUGHT_PREFIX) and name not in used:
                store.delete()


def _turn() -> FileLock:
    """One at a time, so that each compares with the detector in use and loses no table."""
    return FileLock(index_folder() / ".teaching.lock")


def _existing(rows: QuerySet[Any]) -> Any:
    if row := rows.first():
        return row
    raise LibraryError("It was deleted meanwhile.")


def _put_in_use(detector: Detector, run: Run) -> None:
    """Complete its table, then switch with one UPDATE."""
    table = table_of(detector)
    lacking = table.lacking()
    for start in range(0, len(lacking), 4 * FILL_BATCH):
        run.report(start / len(lacking))
        table.fill(lacking[start : start + 4 * FILL_BATCH])
    Concept.objects.filter(pk=detector.concept_id).update(detector=detector)
    table.fill(table.lacking())  # Photos indexed meanwhile were given to the old detector.


def _figures(quality: dict[str, Any]) -> dict[str, Any]:
    """Each figure as a number, beside its 90 % range."""
    figures: dict[str, Any] = {}
    for name in ("p", "q", "iou", "count_error"):
        estimate = quality.get(name) or {}
        figures[name] = estimate.get("value")
        ranged = estimate.get("low") is not None
        figures[f"{name}_interval"] = [estimate["low"], estimate["high"]] if ranged else None
    return figures
