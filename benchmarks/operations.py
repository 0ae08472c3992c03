"""Keeping a library: rescanning it, and adding workers to it."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks.indexing import small_photos
from benchmarks.result import Result
from tests.product import Product, eventually
from tests.services import PostgreSQL, Redis, variables_for

FILES = 100_000
PHOTOS_PER_RUN = 600

# Extraction would take an hour and has no bearing on a scan, so the files are merely noted as read.
_NOTE_AS_READ = """
from retrieval.library import scanning, walking
folder = Folder.objects.create(path={path!r})
scanning.note_files(folder, walking.walk(folder.path, [], lambda: None).files)
File.objects.update(status="ready", digest="0" * 64)
"""
_TIME_A_SCAN = """
import time
from retrieval.library import jobs, scanning
start = time.perf_counter()
scanning.scan.enqueue(folder=Folder.objects.get().pk)
jobs.drain("benchmark")
print(time.perf_counter() - start)
assert not Job.objects.exists() and not File.objects.exclude(status="ready").exists()
"""


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _bare_walk(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118 (pathlib is slower)


def _shell(product: Product, script: str) -> str:
    result = product.run("shell", "-v", 0, "-c", script)
    assert result.returncode == 0, result.stderr
    return result.stdout


def rescan() -> Result:
    """The scan that the schedule runs, over unchanged files. The best of three, on both sides."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "photos").resolve()
        for album in range(FILES // 200):
            (folder := root / str(2000 + album // 20) / f"album {album}").mkdir(parents=True)
            for number in range(200):
                (folder / f"IMG_{number:04}.JPG").touch()
        product = Product(Path(scratch, "home"))
        product.json("folders")
        _shell(product, _NOTE_AS_READ.format(path=str(root)))
        ours = min(float(_shell(product, _TIME_A_SCAN)) for _ in range(3))
        baseline = min(_seconds(lambda: _bare_walk(root)) for _ in range(3))
    return Result("rescan", ours, baseline, "s")


def _time_per_photo(count: int, scratch: Path, variables: dict[str, str]) -> float:
    """With `count` independent `worker` commands, each held to a core of its own and warmed up."""
    product = Product(scratch / f"home {count}", variables)
    with ExitStack() as stack:
        for core in sorted(os.sched_getaffinity(0))[:count]:
            pin = lambda core=core: os.sched_setaffinity(0, {core})  # noqa: E731
            stack.enter_context(product.running("worker", "--processes", 1, preexec_fn=pin))
        eventually(lambda: len(list(product.home.glob("workers/[!.]*"))) == count)
        product.json("index", scratch / "warm-up")
        assert product.json("index", scratch / "timed")["indexed"] == PHOTOS_PER_RUN
    # From the scan that queued them to the last one stored, which leaves out the command's start.
    last = "File.objects.latest('read_at').read_at"
    first = "Folder.objects.latest('pk').scanned_at"
    return product.evaluate(f"({last} - {first}).total_seconds()") / PHOTOS_PER_RUN


def workers() -> Result:
    """Two single-core workers against one, through PostgreSQL and Redis on the same machine."""
    photos = sorted(small_photos().iterdir())
    with tempfile.TemporaryDirectory() as scratch, PostgreSQL() as postgresql, Redis() as redis:
        for name, some in (("timed", photos[:PHOTOS_PER_RUN]), ("warm-up", photos[-64:])):
            Path(scratch, name).mkdir()
            for path in some:
                shutil.copy(path, Path(scratch, name))
        two, one = (
            _time_per_photo(count, Path(scratch), variables_for(postgresql, redis))
            for count in (2, 1)
        )
    return Result("workers", 1000 * two, 1000 * one, "ms per photo")


BENCHMARKS = {"rescan": rescan, "workers": workers}
