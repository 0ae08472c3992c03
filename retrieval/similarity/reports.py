"""Findings about the whole library, which a background job makes and its row keeps."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from retrieval.library import jobs
from retrieval.library.filters import scope
from retrieval.library.jobs import Task
from retrieval.library.models import Job
from retrieval.similarity.tables import TABLES

_REFRESHED_UNASKED = 20_000  # Photos. For more, a new report is minutes of work, so users decide.


@dataclass(frozen=True)
class Report:
    result: Any = None
    made_at: datetime | None = None
    stale: bool = False  # The library has changed since.
    job: Job | None = None  # A newer attempt, under way or failed.


def _revision() -> str:
    return "-".join([scope().revision, *(table.open().revision for table in TABLES)])


def begin(task: Task) -> Job:
    """A job for the library as it stands."""
    arguments = {"revision": _revision()}
    under_way = _jobs(task).filter(state__in=Job.ACTIVE, arguments=arguments).first()
    return under_way or task.enqueue(**arguments)


def latest(task: Task) -> Report:
    """The last report. A new one is begun if there is none, or if it is stale and cheap."""
    revision, photos = _revision(), scope().count
    newest, done = _jobs(task).first(), _jobs(task).filter(state=Job.State.DONE).first()
    outdated = newest is None or newest.arguments["revision"] != revision
    cheap = photos <= _REFRESHED_UNASKED and not jobs.indexing_jobs().exists()
    if photos and outdated and (newest is None or cheap):
        newest = begin(task)
    if done is None:
        return Report(job=newest)
    stale = done.arguments["revision"] != revision
    result = _result(done.pk, done.finished_at)
    return Report(result, done.finished_at, stale, None if newest == done else newest)


def drop_older(task: Task) -> None:
    """For a task to call as it ends: only its own report and the one on show are wanted."""
    shown = _jobs(task).filter(state=Job.State.DONE).first()
    task.jobs.filter(pk__lt=shown.pk if shown else 0).exclude(state__in=Job.ACTIVE).delete()


def _jobs(task: Task) -> QuerySet[Job]:
    return task.jobs.defer("result")


@lru_cache(maxsize=4)
def _result(job: int, finished_at: datetime | None) -> Any:
    return Job.objects.get(pk=job).result
