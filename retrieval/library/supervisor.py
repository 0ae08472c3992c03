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
from django.db import Error, connection
from tqdm import tqdm

from retrieval.library import indexing, jobs, presence
from retrieval.library.catching_up import catch_up
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job
from retrieval.library.room import demand_room

TICK = 0.5
FALSE_STARTS = 3  # For each worker, before a command that waits for them gives up.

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
            env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
            # Ctrl-C reaches the parent only, which stops its children. Not a new session, to which
            # Linux would give its own share of the processor, however nice its process is.
            process_group=0,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    @property
    def frozen(self) -> bool:
        """Stopped by a signal, which also stops its watchdog while it keeps its lease."""
        if not hasattr(os, "waitid"):
            return False
        try:
            return bool(os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOHANG))
        except ChildProcessError:
            return False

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
        jobs.check_broker()
        self.workers = {
            name: _worker(name) for name in (presence.new_name() for _ in range(workers))
        }
        self.others = [Child(*command) for command in others]
        self.false_starts = 0

    def __enter__(self) -> Self:
        _recover()
        jobs.wake(len(self.workers))
        return self

    def __exit__(self, *_: object) -> None:
        for child in [*self.workers.values(), *self.others]:
            child.stop()
        jobs.release(self.workers)

    def tend(self) -> None:
        for name, worker in list(self.workers.items()):
            if not worker.alive or worker.frozen:
                self._replace(name)
        for index, child in enumerate(self.others):
            if not child.alive:
                log.warning("`%s` ended; starting it again.", child.command[0])
                child.stop()
                self.others[index] = Child(*child.command)
        _recover()
        jobs.wake_idle_workers()

    def _replace(self, name: str) -> None:
        worker = self.workers[name]
        worker.stop()
        status = worker.process.returncode
        idle = not Job.objects.filter(state=Job.State.RUNNING, holder=name).exists()
        if status == jobs.CANNOT_WORK:
            jobs.release([name])
        self.false_starts += status == jobs.CANNOT_WORK or (idle and status > 0)
        log.warning("A worker ended with status %s; starting another.", status)
        del self.workers[name]
        successor = presence.new_name()
        self.workers[successor] = _worker(successor)

    def run_forever(self, routine: Callable[[], None]) -> None:
        while True:
            try:
                self.tend()
                routine()
            except (Error, OSError) as error:  # A full disk or a restarting database.
                log.warning("%s Trying again.", jobs.explain(error))
                connection.close()
                time.sleep(4 * TICK)
            time.sleep(TICK)


def _recover() -> None:
    if jobs.recover():  # The worker may have died between the database and the index.
        catch_up.enqueue()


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
            if time.monotonic() - tended > TICK:
                demand_room(settings.HOME)  # Or the embedded broker would never wake a worker.
                if supervisor:
                    supervisor.tend()
                    if supervisor.false_starts > FALSE_STARTS * len(supervisor.workers):
                        raise LibraryError("The workers cannot run; their messages are above.")
                tended = time.monotonic()
            time.sleep(0.1)


def finish_indexing(title: str) -> None:
    """Wait for all that is queued, even if it was paused; raise if it stopped short."""
    most = 0

    def progress() -> float | None:
        nonlocal most
        jobs.plan_here()
        left = jobs.indexing_jobs().count()
        most = max(most, left)
        return 1 - left / most if left else None

    jobs.resume()
    work_until(progress, title)
    if error := indexing.failure():
        raise LibraryError(f"Indexing stopped short: {error}")


def wait_for(job: Job, title: str) -> Job:
    """Return the finished job, or raise its error."""

    def progress() -> float | None:
        job.refresh_from_db()
        return job.progress if job.active else None

    work_until(progress, title)
    if job.state == Job.State.FAILED:
        raise LibraryError(job.error)
    return job
