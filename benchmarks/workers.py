"""What a second worker adds."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.indexing import reading_seconds, small_photos
from benchmarks.result import Result
from tests.product import Product, eventually
from tests.services import PostgreSQL, Redis, variables_for

PHOTOS_PER_RUN = 600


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
    return reading_seconds(product) / PHOTOS_PER_RUN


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


BENCHMARKS = {"workers": workers}
