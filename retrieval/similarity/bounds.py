"""Two lower bounds on the distance from one example.

The coarse one reads 64 bytes of a photo for the MPEG-7 terms and 128 for the learned one. The fine
one reads 384 for each, and comes within a few per cent of the truth.
"""

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity import kernels, sketches
from retrieval.similarity.distances import VECTOR_UNIT
from retrieval.similarity.index import Index, Mask, Rows, Signatures
from retrieval.similarity.measures import LEARNED, TEXTURE, Measure
from retrieval.similarity.records import Records
from retrieval.similarity.threads import share
from retrieval.similarity.vectors import HEAD_WIDTH

_ROUNDING = 1 - 1e-5  # Keeps a bound a bound, whatever single precision does to it.
_SCAN_SHARE, _REFINE_SHARE = 100_000, 10_000  # Fewer rows are not worth waking a thread for.

_FINE_SCALES = np.maximum.reduceat(sketches.FINE_COSTS, sketches.STARTS) / np.iinfo(np.int16).max
_FINE_WEIGHTS = (sketches.FINE_COSTS / _FINE_SCALES[sketches.OWNERS]).astype(np.int16)


class _Mpeg7Part:
    def __init__(
        self, index: Index, record: Records, measure: Measure, factors: NDArray[np.float64]
    ) -> None:
        self._coarse, self._fine = index.mpeg7["coarse"], index.mpeg7["fine"]
        self._logarithmic = measure.is_logarithmic
        values, grouping = sketches.coordinates(record)[0], sketches.grouping()

        positions, owners = grouping.positions(values), list(sketches.OCTET_OWNERS)
        self._query = positions.astype(np.uint8)
        # A row lies anywhere within its step, and so at worst at the end nearest to the example.
        slack = (0.51 + np.abs(positions % 1 - 0.5)).reshape(-1, 8).sum(axis=1)
        scales = grouping.steps / measure.divisors[owners]
        self._terms = np.array([slack, scales, factors[owners]], np.float32)

        fine = sketches.fine_sketch(values).astype(np.int16)
        box = [fine - sketches.FINE_SLACK, fine + sketches.FINE_SLACK]
        self._box = np.clip(box, 0, 255).astype(np.uint8)
        self._scales = _FINE_SCALES / measure.divisors[:LEARNED]
        self._factors = factors.copy()
        self._factors[TEXTURE] *= record["has_texture"][0]

    def add_coarse(self, rows: slice, out: NDArray[np.float32]) -> None:
        kernels.scan_mpeg7(self._coarse[rows], self._query, self._terms, self._logarithmic, out)

    def add_fine(self, rows: Rows, out: NDArray[np.float64]) -> None:
        terms = _FINE_WEIGHTS, self._scales, self._factors, self._logarithmic
        kernels.add_mpeg7(rows, self._fine, self._box, *terms, out)


class _LearnedPart:
    def __init__(
        self, index: Index, vector: NDArray[np.int8], measure: Measure, factors: NDArray[np.float64]
    ) -> None:
        self._head, self._tail = index.learned["head"], index.learned["tail"]
        self._query = vector[0].astype(np.int16)
        scale = 1 / (VECTOR_UNIT * measure.divisors[LEARNED])
        self._terms = np.float32(scale), np.float32(factors[LEARNED]), measure.is_logarithmic

    def add_coarse(self, rows: slice, out: NDArray[np.float32]) -> None:
        kernels.scan_learned(self._head[rows], self._query[:HEAD_WIDTH], *self._terms, out)

    def add_fine(self, rows: Rows, out: NDArray[np.float64]) -> None:
        kernels.add_learned(rows, self._head, self._tail, self._query, *self._terms, out)


class Bounds:
    """`example` has just the parts that the measure uses."""

    def __init__(self, index: Index, example: Signatures, measure: Measure, threads: int) -> None:
        self._threads = threads
        self._unit = float(measure.factors.max())  # In this unit any weights fit single precision.
        factors = measure.factors / self._unit * _ROUNDING
        self._parts: list[_Mpeg7Part | _LearnedPart] = []
        if example.records is not None:
            self._parts.append(_Mpeg7Part(index, example.records, measure, factors))
        if example.vectors is not None:
            self._parts.append(_LearnedPart(index, example.vectors, measure, factors))

    def coarse(self, eligible: Mask) -> NDArray[np.float32]:
        """A score for every row, infinite if it is not eligible. See `coarse_limit`."""
        out = np.empty(len(eligible), np.float32)

        def work(rows: slice) -> None:
            kernels.start_scan(eligible[rows], out[rows])
            for part in self._parts:
                part.add_coarse(rows, out[rows])

        share(work, len(out), self._threads, _SCAN_SHARE)
        return out

    def coarse_limit(self, limit: float) -> np.float32:
        """The highest score that a row within the distance `limit` can have. It is finite."""
        return np.float32(min(limit / self._unit + 1e-6, 1e30))

    def fine(self, rows: Rows) -> NDArray[np.float64]:
        """At most the distance of each row."""
        out = np.zeros(len(rows))

        def work(some: slice) -> None:
            for part in self._parts:
                part.add_fine(rows[some], out[some])

        share(work, len(rows), self._threads, _REFINE_SHARE)
        return out * self._unit
