"""Any number of made-up photos whose distances behave like those of real ones.

Each row is drawn round one of about 2,000 real photos: the mean of its 100 nearest, plus half of
a + b − c − d for four of those chosen at random. That is close to a normal law with
the neighbourhood's covariance, so no row is a near-copy of a real photo or of another row. MPEG-7
codes are mixed as normal scores and then given the real photos' distribution, code by code.

Queries are real photos from two other collections. `python -m benchmarks.plausible_photos`
compares real and made-up rows.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from numpy.typing import NDArray

from benchmarks.described_photos import described
from benchmarks.photos import SCRATCH
from retrieval.similarity import sketches, vectors
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.records import RECORD
from retrieval.similarity.search import nearest
from retrieval.similarity.statistics import intrinsic_dimensionality
from retrieval.vision import features

CACHE = SCRATCH / f"knn-{sketches.VERSION}-{vectors.VERSION}-{features.VERSION}"

ALL = slice(None)
SOURCES = {
    "siftflow": slice(0, None, 4),
    "make3d": ALL,
    "coco-panoptic": ALL,
    "coco-things": ALL,
    "not-outdoors": ALL,
}
QUERIES = {"wang": slice(0, None, 20), "msrc": slice(0, None, 21)}

_NEIGHBOURHOOD = 100
_SCORE_UNIT = 64
_SCORE_REACH = 2048


def queries() -> list[Signatures]:
    photos = described(QUERIES).signatures
    return [photos.take([row]) for row in range(len(photos))]


@dataclass(frozen=True)
class _Population:
    neighbours: NDArray[np.intp]  # (photos, 100)
    values: NDArray[np.int16]  # (photos, width)
    means: NDArray[np.int16]

    @classmethod
    def of(cls, neighbours: NDArray[np.intp], values: NDArray[np.floating]) -> "_Population":
        means = np.array([values[rows].mean(axis=0) for rows in neighbours])
        return cls(neighbours, np.rint(values).astype(np.int16), np.rint(means).astype(np.int16))

    def draw(self, count: int, seed: int) -> NDArray[np.int16]:
        random = np.random.default_rng(seed)
        centres = random.integers(len(self.values), size=count)
        members = self.neighbours[centres, random.integers(_NEIGHBOURHOOD, size=(4, count))]
        a, b, c, d = (self.values[rows] for rows in members)
        return self.means[centres] + ((a + b - c - d) >> 1)


@cache
def _model() -> tuple[_Population, NDArray[np.int16], _Population]:
    from scipy.stats import norm, rankdata

    real = described(SOURCES).signatures
    index, everyone = Index.of(real), np.ones(len(real), bool)
    neighbours = np.array(
        [
            nearest(index, real.take([row]), BUILT_IN["default"], everyone, _NEIGHBOURHOOD).ids
            for row in range(len(real))
        ]
    )
    codes = structured_to_unstructured(real.records, np.int16)
    scores = norm.ppf(rankdata(codes, axis=0) / (len(codes) + 1))
    mpeg7 = _Population.of(neighbours, _SCORE_UNIT * scores)
    # For each code, the real value at the quantile that a drawn score has among drawn scores.
    pilot, reach = (
        np.sort(mpeg7.draw(20_000, seed=0), axis=0),
        np.arange(-_SCORE_REACH, _SCORE_REACH),
    )
    lookup = [
        np.sort(column)[drawn.searchsorted(reach) * (len(column) - 1) // len(drawn)]
        for column, drawn in zip(codes.T, pilot.T, strict=True)
    ]
    return mpeg7, np.array(lookup), _Population.of(neighbours, 16.0 * real.vectors)


def draw(count: int, seed: int, *, learned: bool = True) -> Signatures:
    mpeg7, lookup, tokens = _model()
    starts = _SCORE_REACH + 2 * _SCORE_REACH * np.arange(len(lookup))
    codes = lookup.take(mpeg7.draw(count, seed) + starts)
    return Signatures(
        unstructured_to_structured(codes, RECORD),
        vectors.quantised(tokens.draw(count, seed)) if learned else None,
    )


def compare() -> None:
    real = described(SOURCES).signatures
    print("measure  rows     mean distance  dimensionality  query to 1st, 30th  row to 1st, 30th")
    for name in ("cophir", "learned"):
        for kind, photos in [("real", real), ("made up", draw(len(real), seed=1))]:
            index, measure, everyone = Index.of(photos), BUILT_IN[name], np.ones(len(real), bool)
            first, second = np.random.default_rng(0).integers(len(real), size=(2, 50_000))
            pairs = measure.combine(index.between(first, second))
            outside, inside = (
                np.mean([nearest(index, e, measure, everyone, 31).distances for e in examples], 0)
                for examples in (queries(), [photos.take([n]) for n in range(0, len(real), 10)])
            )
            print(
                f"{name:8} {kind:8} {pairs.mean():13.3f} {intrinsic_dimensionality(pairs):15.1f}"
                f" {outside[0]:13.3f} {outside[29]:.3f} {inside[1]:11.3f} {inside[30]:.3f}"
            )


if __name__ == "__main__":
    compare()
