"""Photos by their terms in the index: their words, their files' directories, and their names."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from retrieval.library import segments
from retrieval.library.postings import ROWS
from retrieval.library.segments import Segment
from retrieval.library.wording import directory_term

_SIEVE = 2**20


@dataclass(frozen=True)
class Lookup:
    found: NDArray[np.bool_]  # By photo id.
    unknown: NDArray[np.bool_]


def look_up(prefixes: Sequence[bytes], photos: NDArray[np.bool_]) -> Lookup:
    """Which of these photos have, for every prefix, a term that begins with it."""

    def search(segment: Segment) -> NDArray[np.bool_]:
        return reduce(and_, map(segment.postings.beginning_with, prefixes), np.ones(ROWS, bool))

    return _look_up(search, photos)


def look_up_confined(directory: str, photos: NDArray[np.bool_]) -> Lookup:
    """Which of these photos have files in the directory's tree, and none outside it."""

    def search(segment: Segment) -> NDArray[np.bool_]:
        inside, anywhere = (segment.postings.counts(directory_term(d)) for d in (directory, os.sep))
        return (inside > 0) & np.equal(inside, anywhere)

    return _look_up(search, photos)


def look_up_names(hashes: NDArray[np.uint32], photos: NDArray[np.bool_]) -> Lookup:
    """Which of these photos have a name with one of the hashes."""
    sieve = np.zeros(_SIEVE, bool)  # Several times as fast as `np.isin`, which sorts them all.
    sieve[hashes % _SIEVE] = True

    def search(segment: Segment) -> NDArray[np.bool_]:
        ids, names = segment.names[sieve[segment.names[:, 1] % _SIEVE]].T
        found = np.zeros(ROWS, bool)
        found[ids[np.isin(names, hashes)] % ROWS] = True
        return found

    return _look_up(search, photos)


def _look_up(search: Callable[[Segment], NDArray[np.bool_]], photos: NDArray[np.bool_]) -> Lookup:
    columns = segments.store().open()
    found, known = np.zeros((2, max(len(photos), columns.rows) + ROWS), bool)
    for number, segment, current in segments.read(columns):
        ids = slice(number * ROWS, number * ROWS + len(current))
        known[ids], found[ids] = current, current & search(segment)[: len(current)]
    return Lookup(photos & found[: len(photos)], photos & ~known[: len(photos)])
