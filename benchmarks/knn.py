"""One query for the 30 nearest photos, on one thread, against FAISS scanning the same rows.

The rows are those of `plausible_photos`, in memory-mapped files as in a library. They are made on
first use and kept in the temporary folder: 1.2 GB, and 8 GB for 10 M. The two sides take turns,
and each reports its mean over the queries in its best round.
"""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from benchmarks import plausible_photos
from benchmarks.result import Result
from retrieval.similarity import sketches
from retrieval.similarity.index import Index, Signatures, learned_fields, mpeg7_fields
from retrieval.similarity.measures import BUILT_IN, DESCRIPTORS
from retrieval.similarity.search import nearest

MILLION = 1_000_000
K = 30
_ROUNDS = 4  # The first brings the files into memory.
_BATCH = 2_000
_BASELINE_QUERIES = 10  # A full scan takes the same time for any query.


def library(rows: int) -> Index:
    """Above a million rows, only with the MPEG-7 descriptors."""
    folder, learned = plausible_photos.CACHE / str(rows), rows <= MILLION
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files: dict[str, Any] = {}
        for start in range(0, rows, _BATCH):
            photos = plausible_photos.draw(_BATCH, seed=1 + start, learned=learned)
            fields = {
                **mpeg7_fields(photos.records),
                **(learned_fields(photos.vectors) if learned else {}),
            }
            for name, values in fields.items():
                if name not in files:
                    shape = (rows, values.shape[1])
                    files[name] = open_memmap(folder / f"{name}.npy", "w+", values.dtype, shape)
                files[name][start : start + _BATCH] = values
        (folder / "complete").touch()
    fields = {path.stem: np.asarray(np.load(path, "r")) for path in folder.glob("*.npy")}
    return Index(fields, np.ones(rows, bool), fields, np.ones(rows * learned, bool))


Round = Callable[[], float]


def _round(search: Callable[[Any], object], queries: Iterable[Any]) -> Round:
    """What runs all the queries, and gives the milliseconds for one."""
    queries = list(queries)

    def run() -> float:
        start = time.thread_time()
        for query in queries:
            search(query)
        return 1000 * (time.thread_time() - start) / len(queries)

    return run


def _expanded(photos: Signatures) -> NDArray[np.float32]:
    """The 340 floats whose L1 distance is `cophir` without Color Layout, which FAISS cannot do."""
    cophir = BUILT_IN["cophir"]
    costs = sketches.COSTS * (cophir.factors / cophir.divisors)[sketches.OWNERS]
    kept = (costs > 0) & (DESCRIPTORS.index("color_layout") != sketches.OWNERS)
    return (sketches.coordinates(photos.records)[:, kept] * costs[kept]).astype(np.float32)


def _floats(photos: Signatures) -> NDArray[np.float32]:
    return photos.vectors.astype(np.float32)


def _faiss(learned: bool) -> Round:
    import faiss

    faiss.omp_set_num_threads(1)
    index = library(MILLION)
    if learned:
        baseline, convert = faiss.IndexScalarQuantizer(384, faiss.ScalarQuantizer.QT_8bit), _floats
        baseline.train(convert(index.signatures(np.arange(100_000))))
    else:
        baseline, convert = faiss.IndexFlat(340, faiss.METRIC_L1), _expanded
    for rows in np.arange(MILLION).reshape(-1, _BATCH):
        baseline.add(convert(index.signatures(rows)))
    queries = map(convert, plausible_photos.queries()[:_BASELINE_QUERIES])
    return _round(lambda query: baseline.search(query, K), queries)


def _tessera(measure_name: str, rows: int, share: float) -> Round:
    index, measure = library(rows), BUILT_IN[measure_name]
    mask = np.random.default_rng(0).random(rows) < share
    return _round(
        lambda query: nearest(index, query, measure, index.searchable(measure, mask), K),
        plausible_photos.queries(),
    )


def _compare(name: str, measure_name: str, rows: int = MILLION, share: float = 1) -> Result:
    """FAISS has no form of `default`, so it scans both ways; its 10 M are ten scans of 1 M."""
    measure = BUILT_IN[measure_name]
    scans = [False] * measure.uses_mpeg7 + [True] * measure.uses_learned
    rounds = [_tessera(measure_name, rows, share), *map(_faiss, scans)]
    ours, *theirs = np.min([[run() for run in rounds] for _ in range(_ROUNDS)], axis=0).tolist()
    return Result(name, ours, sum(theirs) * rows / MILLION, "ms")


BENCHMARKS: dict[str, Callable[[], Result]] = {
    name: partial(_compare, name, *arguments)
    for name, arguments in {
        "knn-cophir": ("cophir",),
        "knn-learned": ("learned",),
        "knn-default": ("default",),
        "knn-log": ("cophir-log",),
        "knn-filtered": ("cophir", MILLION, 0.3),
        "knn-cophir-10m": ("cophir", 10 * MILLION),
    }.items()
}
