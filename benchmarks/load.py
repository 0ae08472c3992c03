"""Twenty clients searching for a minute while indexing runs, against the same clients alone."""

import math
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.client import Client, serving
from benchmarks.indexing import distinct_photos, reading_seconds
from benchmarks.interfaces import URLS, parameters
from benchmarks.libraries import copy_of_library
from benchmarks.result import Result
from tests.product import Product

SIZE = 100_000
CLIENTS = 20
_TRIAL = 500 * min(os.cpu_count() or 1, 8)  # So that starting the workers counts for little.
_SEARCHES = [
    "Page: search, one condition",
    "Page: search, three conditions",
    "Page: similar",
    "API: query",
]


def _answer_times(client: Client, seconds: float) -> list[float]:
    """Any answer other than 200 ends the benchmark."""
    end = time.monotonic() + seconds

    def search(seed: int) -> list[float]:
        own, draw, times = replace(client), random.Random(seed), []
        while time.monotonic() < end:
            url = URLS[draw.choice(_SEARCHES)].format(**parameters(draw, SIZE))
            times.append(own.milliseconds(url))
        return times

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [each for times in pool.map(search, range(CLIENTS)) for each in times]


def _private_megabytes(pid: int) -> int:
    status = dict(
        line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines()[1:]
    )
    return int(status["RssAnon"].split()[0]) // 1024


def _photos_for_a_minute(product: Product, scratch: Path) -> Path:
    """Half as many again as this machine indexes in that time when it has nothing else to do."""
    product.json("index", distinct_photos(scratch / "trial", range(_TRIAL)))
    wanted = math.ceil(1.5 * 60 * _TRIAL / reading_seconds(product))
    return distinct_photos(scratch / "photos", range(_TRIAL, _TRIAL + wanted))


def load() -> Result:
    with copy_of_library(SIZE) as product:
        photos = _photos_for_a_minute(product, product.home.parent)
        with serving(product) as client:
            _answer_times(client, 10)
            idle, memory = _answer_times(client, 20), [_private_megabytes(client.server_pid)]
            indexing, busy = product.spawn("index", photos), []
            for _ in range(3):
                busy += _answer_times(client, 20)
                memory.append(_private_megabytes(client.server_pid))
            assert indexing.poll() is None, "indexing ended before the minute did"
            indexing.terminate()
            indexing.communicate()
    print(f"{len(busy)} answers; the web process held {memory} MB, at 20 s intervals.")
    return Result("load", float(np.percentile(busy, 95)), 5 * float(np.median(idle)), "ms")


BENCHMARKS = {"load": load}
