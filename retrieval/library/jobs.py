"""Background work. A job is a row in the database; a Celery message only wakes a worker.

    @task(Job.Priority.INTERACTIVE)
    def count(run: Run, folder: int) -> int: ...

    job = count.enqueue(folder=3)

Arguments and the result are JSON. A task may be cut off and run again, so it must be idempotent.
"""

import faulthandler
import logging
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from celery import current_app, shared_task
from django import db
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

from retrieval.library import presence
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job
from retrieval.library.paths import legible
from retrieval.library.room import NO_ROOM, is_lack_of_room

MAX_ATTEMPTS = 3
PATIENCE = 900
CANNOT_WORK = os.EX_TEMPFAIL  # A worker's exit status when the fault is not its job's.
LIGHT = (Job.Priority.PLANNING, Job.Priority.LAST)
_INDEXING = Job.objects.filter(state__in=Job.ACTIVE, priority__gt=Job.Priority.INTERACTIVE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """One attempt at a job."""

    job: Job
    patience: float

    def beat(self) -> None:
        """Show that the job is moving. Silent for `patience` seconds, its process is ended."""
        # A watchdog in C, which also stops a decoder that hangs while holding the GIL.
        faulthandler.dump_traceback_later(self.patience, exit=True, file=sys.__stderr__ or 2)

    def report(self, progress: float) -> None:
        """Beat, and tell those who wait what share, from 0 to 1, is done."""
        self.beat()
        Job.objects.filter(pk=self.job.pk).update(progress=progress)


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    priority: Job.Priority
    patience: float

    @property
    def name(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"

    @property
    def jobs(self) -> QuerySet[Job]:
        """This task's jobs, newest first. Interactive ones keep their results."""
        return Job.objects.filter(task=self.name).order_by("-pk")

    def enqueue(self, **arguments: Any) -> Job:
        """Queue a job, unless the very same one is already waiting."""
        same = self.jobs.filter(state=Job.State.WAITING, arguments=arguments).first()
        return same or self.enqueue_many([arguments])[0]

    def enqueue_many(self, batches: Iterable[Mapping[str, Any]]) -> list[Job]:
        jobs = [Job(task=self.name, priority=self.priority, arguments=each) for each in batches]
        Job.objects.bulk_create(jobs)
        transaction.on_commit(wake_idle_workers)
        return jobs


def task(
    priority: Job.Priority, patience: float = PATIENCE
) -> Callable[[Callable[..., Any]], Task]:
    """Make a module-level function a task. One that raises `LibraryError` fails with its text."""
    return lambda function: Task(function, priority, patience)


def indexing_jobs() -> QuerySet[Job]:
    return _INDEXING.all()


def _pause_marker() -> Path:
    return settings.HOME / "paused"


def is_paused() -> bool:
    return _pause_marker().exists()


def pause() -> None:
    _pause_marker().touch()


def resume() -> None:
    _pause_marker().unlink(missing_ok=True)
    wake_idle_workers()


def _next_job() -> Job | None:
    job = Job.objects.filter(state=Job.State.WAITING).order_by("priority", "pk").first()
    if job is None or job.priority == Job.Priority.INTERACTIVE:
        return job
    held_back = job.priority == Job.Priority.LAST and (
        indexing_jobs().filter(state=Job.State.RUNNING).exists()
    )
    return None if held_back or is_paused() else job


def _claim(holder: str, priorities: Collection[int]) -> Job | None:
    while (job := _next_job()) and job.priority in priorities:
        unclaimed = Job.objects.filter(pk=job.pk, state=Job.State.WAITING, attempts=job.attempts)
        job.attempts += 1
        if unclaimed.update(state=Job.State.RUNNING, holder=holder, attempts=job.attempts):
            return job
    return None


def _run(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk)
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise LibraryError(f"Its worker died {MAX_ATTEMPTS} times.")
        work: Task = import_string(job.task)
        run = Run(job, work.patience)
        run.beat()
        result = work.function(run, **job.arguments)
        if job.priority == Job.Priority.INTERACTIVE:
            row.update(state=Job.State.DONE, result=result, progress=1, finished_at=timezone.now())
        else:
            row.delete()
    except Exception as error:
        if isinstance(error, db.OperationalError | db.InterfaceError):
            raise  # Locked, full or restarting: the job is not at fault, and will be run again.
        if not isinstance(error, LibraryError | OSError):
            log.exception("%s failed", job.task)
        row.update(state=Job.State.FAILED, error=explain(error), finished_at=timezone.now())
    finally:
        faulthandler.cancel_dump_traceback_later()


def explain(error: Exception) -> str:
    """One line for users."""
    match error:
        case _ if is_lack_of_room(error):
            text = NO_ROOM
        case OSError(strerror=str(cause), filename=str(path)):
            text = f"{path}: {cause}."
        case OSError(strerror=str(cause)):
            text = f"{cause}."
        case LibraryError() | OSError():
            text = str(error)
        case db.Error():
            text = f"The database cannot be used: {error}"
        case _:
            text = "It met a fault in Tessera. The log has the details."
    return " ".join(line.strip() for line in legible(text).replace("\0", "").splitlines())


def drain(holder: str, priorities: Collection[int] = Job.Priority.values) -> None:
    """Run jobs, most urgent first, until none can start."""
    while job := _claim(holder, priorities):
        _run(job)


def plan_here() -> None:
    """Run scans and audits in this process: if nothing has changed, no worker need start."""
    if (job := _next_job()) and job.priority in LIGHT:
        with presence.as_guest() as holder:
            try:
                drain(holder, LIGHT)
            except KeyboardInterrupt:
                release([holder])
                raise


@shared_task(bind=True, name="tessera.work")
def work(self: Any) -> None:
    try:
        drain(self.request.hostname.partition("@")[2])
    except Exception as error:
        try:
            log.error("%s", explain(error))
        finally:
            os._exit(CANNOT_WORK)  # The one way to give up a lease without the database.


def check_broker() -> None:
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        raise LibraryError(f"Redis cannot be reached; check TESSERA_REDIS_URL. {error}") from error


def wake(workers: int) -> None:
    try:
        # A connection of its own, as a kept one would not notice that the broker was wiped.
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            for _ in range(workers):
                work.apply_async(connection=broker, retry=False)
    except Exception as error:  # The job is safe in the database, and supervisors keep trying.
        _warn_once(f"The broker cannot be reached: {error}".splitlines()[0], time.time() // 60)


@lru_cache(maxsize=1)
def _warn_once(message: str, minute: float) -> None:
    log.warning("%s", message)


def wake_idle_workers() -> None:
    if (workers := presence.live_workers()) and _next_job():
        busy = Job.objects.filter(state=Job.State.RUNNING).values_list("holder", flat=True)
        if idle := workers - set(busy):
            wake(len(idle))


def recover() -> int:
    """Queue again the jobs whose worker has died, and count them."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    holders = set(running.values_list("holder", flat=True))
    if dead := holders - presence.live_holders():
        return running.filter(holder__in=dead).update(state=Job.State.WAITING, holder="")
    return 0


def retry_for_room() -> None:
    """Queue again the background jobs that met a full disk: no scan finds the need for some."""
    background = Job.objects.filter(priority__gt=Job.Priority.INTERACTIVE)
    background.filter(state=Job.State.FAILED, error=NO_ROOM).update(
        state=Job.State.WAITING, holder="", attempts=0, error="", finished_at=None
    )


def release(holders: Iterable[str]) -> None:
    """Queue again the jobs of workers that were stopped on purpose; that attempt does not count."""
    Job.objects.filter(state=Job.State.RUNNING, holder__in=holders).update(
        state=Job.State.WAITING, holder="", attempts=F("attempts") - 1
    )
