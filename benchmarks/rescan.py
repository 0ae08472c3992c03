"""Looking for changes in 100,000 unchanged files, against a bare walk with `stat`."""

import os
from pathlib import Path

from benchmarks.result import Result
from benchmarks.timing import seconds
from benchmarks.whole_library import shell, whole_library

FILES = 100_000
_ROUNDS = 7

_TIME_A_SCAN = """
import time
from retrieval.library import jobs, scanning
start = time.perf_counter()
scanning.scan.enqueue_many({"folder": folder.pk} for folder in Folder.objects.all())
jobs.drain("benchmark")
print(time.perf_counter() - start)
assert not scanning.scan.jobs.exists() and not File.objects.exclude(status="ready").exists()
"""


def _bare_walk(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118 (pathlib is slower)


def rescan() -> list[Result]:
    """The scan that the schedule runs, and `index` from start to finish. Each at its best."""
    with whole_library(FILES) as (product, root):

        def index() -> None:
            assert product.json("index")["unchanged"] == FILES

        rounds = [
            (
                seconds(lambda: _bare_walk(root)),
                float(shell(product, _TIME_A_SCAN)),
                seconds(index),
            )
            for _ in range(_ROUNDS)
        ]
    walk, scan, command = map(min, zip(*rounds, strict=True))
    return [Result("rescan", scan, walk, "s"), Result("rescan-by-index", command, walk, "s")]


BENCHMARKS = {"rescan": rescan}
