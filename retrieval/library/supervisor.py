"""Starts Tessera's own processes, restarts those that die, and waits for their work."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from django.conf import settings
from django.db import DatabaseError, connection
from tqdm import tqdm

from retrieval.library import jobs, presence
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job

TICK = 0.5

# A worker is one core's worth: libraries that start threads of their own only fight each other.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

log = logging.getLogger(__name__)


class Child:
    """A management command in a process that ends when its parent does; see `end_with_parent`."""

    def __init__(self, *command: str) -> None:
        self.command = command
        search_path = [str(settings.BASE_DIR), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", settings.SITE_PACKAGE, *command],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,  # Standard output is for the parent's answer alone.
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(search_path)},
            start_new_session=True,  # Ctrl-C reaches the parent only, which stops its children.
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        """Every process is built to survive a kill, so there is no second, gentler way out."""
        self.process.kill()
        self.process.communicate()


def end_with_parent() -> None:
    """Exit as soon as the pipe from the parent closes, as it does even if the parent is killed."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Supervisor:
    """Keeps Celery workers, and any other commands given, running for the length of a `with`."""

    def __init__(self, workers: int, others: Sequence[Sequence[str]] = ()) -> None:
        self.workers = {
            name: _worker(name) for name in (presence.new_name() for _ in range(workers))
        }
        self.others = [Child(*command) for command in others]

    def __enter__(self) -> Self:
        jobs.recover()
        jobs.wake(len(self.workers))
        return self

    def __exit__(self, *_: object) -> None:
        for child in [*self.workers.values(), *self.others]:
            child.stop()
        jobs.release(self.workers)

    def tend(self) -> None:
        for name, worker in list(self.workers.items()):
            if not worker.alive:
                log.warning(
                    "A worker ended with status %s; starting another.", worker.process.returncode
                )
                self.workers.pop(name).stop()
                successor = presence.new_name()
                self.workers[successor] = _worker(successor)
        for index, child in enumerate(self.others):
            if not child.alive:
                log.warning("`%s` ended; starting it again.", child.command[0])
                child.stop()
                self.others[index] = Child(*child.command)
        jobs.recover()
        jobs.wake_idle_workers()

    def run_forever(self, routine: Callable[[], None]) -> None:
        while True:
            try:
                self.tend()
                routine()
            except (DatabaseError, OSError) as error:  # A full disk or a restarting database.
                log.warning("Will try again: %s", error)
                connection.close()
            time.sleep(TICK)


def _worker(name: str) -> Child:
    return Child("run_worker", name)


@contextmanager
def _progress_bar(title: str) -> Iterator[tqdm]:
    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(desc=title, total=1.0, bar_format=layout, disable=None, leave=False) as bar:
        yield bar


def work_until(progress: Callable[[], float | None], title: str) -> None:
    """Wait until `progress` returns None, with workers of our own whenever no others are alive."""
    with ExitStack() as stack, _progress_bar(title) as bar:
        supervisor, tended = None, time.monotonic()
        while (share := progress()) is not None:
            bar.update(share - bar.n)
            if supervisor is None and not presence.live_workers():
                supervisor = stack.enter_context(Supervisor(settings.WORKERS))
            if supervisor and time.monotonic() - tended > TICK:
                supervisor.tend()
                tended = time.monotonic()
            time.sleep(0.1)


def wait_for(job: Job, title: str) -> Job:
    """Return the finished job, or raise its error."""

    def progress() -> float | None:
        job.refresh_from_db()
        return job.progress if job.active else None

    work_until(progress, title)
    if job.state == Job.State.FAILED:
        raise LibraryError(job.error)
    return job
