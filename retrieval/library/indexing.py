"""Indexing as a whole: starting it, watching it, and saying what came of it."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import reduce
from operator import or_
from pathlib import Path

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from retrieval.library import jobs
from retrieval.library.catching_up import catch_up, has_gaps
from retrieval.library.extraction import enqueue_files, extract
from retrieval.library.folders import add_folder
from retrieval.library.models import File, Folder, Job
from retrieval.library.paths import below
from retrieval.library.scanning import rescan_when_due, scan

RETRY_AFTER = timedelta(minutes=1)  # Indexing that stopped short, as on a full disk.
UNUSABLE = (File.Status.FAILED, File.Status.UNSUPPORTED)


@dataclass(frozen=True)
class Progress:
    ready: int
    pending: int
    failed: int
    unsupported: int
    missing: int
    queued: int  # Roughly. After an upgrade it counts files that are ready, but to be read again.
    working: bool
    paused: bool
    time_left: timedelta | None
    error: str

    @property
    def total(self) -> int:
        return self.ready + self.pending


def begin(paths: Iterable[str | Path] = ()) -> None:
    """Queue a scan of these folders, or of all if none are given, and mend the index."""
    jobs.recover()
    with transaction.atomic():
        jobs.retry_for_room()
        _failed_jobs().delete()
        plans = Job.objects.filter(state=Job.State.WAITING, priority__in=jobs.LIGHT)
        plans.update(attempts=0)  # Earlier runs that were killed are not held against this one.
        if not [add_folder(path) for path in paths]:
            for folder in Folder.objects.values_list("pk", flat=True):
                scan.enqueue(folder=folder)
        catch_up.enqueue()


class Upkeep:
    """What a supervisor does between ticks, so that nobody has to run `index`."""

    def __init__(self) -> None:
        self._next_audit = 0.0

    def __call__(self) -> None:
        rescan_when_due()
        if (started := time.monotonic()) < self._next_audit or jobs.indexing_jobs().exists():
            return
        if failed := _failed_jobs().order_by("finished_at").last():
            if failed.finished_at and failed.finished_at < timezone.now() - RETRY_AFTER:
                begin()
        elif has_gaps():
            catch_up.enqueue()
        # However large the library, counting it takes a hundredth of the time at most.
        self._next_audit = started + max(5, 100 * (time.monotonic() - started))


def retry(files: QuerySet[File]) -> None:
    with transaction.atomic():
        files.filter(status=File.Status.FAILED).update(status=File.Status.PENDING, reason="")
        enqueue_files(files.filter(status=File.Status.PENDING).values_list("pk", flat=True))


def files_in(paths: Sequence[Path]) -> QuerySet[File]:
    return File.objects.filter(reduce(or_, map(below, paths))) if paths else File.objects.all()


def failure() -> str:
    """Why indexing could not finish, if it could not."""
    return _failed_jobs().values_list("error", flat=True).last() or ""


def progress() -> Progress:
    rare = File.objects.filter(status__in=set(File.Status) - {File.Status.READY})
    counts = dict(rare.values_list("status").annotate(Count("pk")))
    # A table is counted several times faster than the index entries of nearly all its rows.
    counts[File.Status.READY] = max(0, File.objects.count() - sum(counts.values()))
    batches = extract.jobs.filter(state__in=Job.ACTIVE)
    oldest = batches.last()
    queued = batches.count() * len(oldest.arguments["files"]) if oldest else 0
    return Progress(
        **{status: counts.get(status, 0) for status in File.Status.values},
        queued=queued,
        working=jobs.indexing_jobs().exists(),
        paused=jobs.is_paused(),
        time_left=_time_left(counts.get(File.Status.PENDING, queued), oldest) if oldest else None,
        error=failure(),
    )


def _failed_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.FAILED, priority__gt=Job.Priority.INTERACTIVE)


def _time_left(pending: int, oldest: Job) -> timedelta | None:
    """At the pace of the last minute."""
    now = timezone.now()
    since = max(oldest.created_at, now - timedelta(minutes=1))
    read = File.objects.filter(read_at__gte=since).count()
    return (now - since) * pending / read if read else None
