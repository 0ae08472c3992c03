"""Groups of near copies, in time n log n.

Photos are sorted many times over by the signs of random projections, which brings like ones
together, and each is compared only with those that follow it closely. Unlike search this may miss
a pair, the more likely the larger the library and the further the copy.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from retrieval.similarity import distances
from retrieval.similarity.index import Index, Rows
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.vectors import HEAD_WIDTH

_SORTINGS = 48
_WINDOW = 16
_PARTNERS = 4
_BATCH = 16_384
# Wide enough for a copy that is halved, recompressed or cropped by a tenth.
_FARTHEST = 8.0
_FARTHEST_LAYOUT = 24


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH) for start in range(0, count, _BATCH))


def _marks(index: Index, photos: Rows) -> NDArray[np.int8]:
    """What a copy changes least: the leading learned coordinates, and Color Layout."""
    marks = np.empty((len(photos), HEAD_WIDTH), np.int8)
    for batch in _batches(len(photos)):
        marks[batch] = index.learned["head"][photos[batch]]
        marks[batch, -12:] = 3 * index.records(photos[batch])["color_layout"].astype(np.int16) - 96
    return marks


def candidate_pairs(
    index: Index, photos: Rows, report: Callable[[float], None] = lambda _: None
) -> Rows:
    """(pairs, 2): at most four a photo, all with descriptors as close as those of copies."""
    from retrieval.similarity.kernels import keep_nearest

    if len(photos) < 2:
        return np.zeros((0, 2), np.intp)
    marks, random = _marks(index, photos), np.random.default_rng(0)
    centre = marks.mean(axis=0, dtype=np.float32)
    partners = np.full((len(photos), _PARTNERS), -1)
    squares = np.full(partners.shape, np.iinfo(np.int32).max)
    for done in range(_SORTINGS):
        report(done / _SORTINGS)
        planes = random.standard_normal((HEAD_WIDTH, 32), np.float32)
        sides = [
            np.packbits(marks[b] @ planes > centre @ planes, axis=1) for b in _batches(len(marks))
        ]
        keep_nearest(
            marks, np.vstack(sides).view(">u4")[:, 0].argsort(), _WINDOW, partners, squares
        )
    rows, places = np.nonzero(partners >= 0)
    shape = len(photos), len(photos)
    numbers = np.ravel_multi_index(tuple(np.sort([rows, partners[rows, places]], axis=0)), shape)
    pairs = photos[np.column_stack(np.unravel_index(np.unique(numbers), shape))]
    return np.vstack([_close(index, pairs[batch]) for batch in _batches(len(pairs))])


def _close(index: Index, pairs: Rows) -> Rows:
    layouts = (index.records(side)["color_layout"] for side in pairs.T)
    pairs = pairs[distances.color_layout(*layouts) <= _FARTHEST_LAYOUT]
    return pairs[BUILT_IN["default"].combine(index.between(*pairs.T)) <= _FARTHEST]


def grouped(pairs: Rows, confirm: Callable[[int, int], bool]) -> list[list[int]]:
    """The photos that confirmed pairs connect. A pair that is connected already is not asked."""
    group_of: dict[int, list[int]] = {}
    for pair in pairs.tolist():
        smaller, larger = sorted((group_of.setdefault(each, [each]) for each in pair), key=len)
        if smaller is not larger and confirm(*pair):
            larger += smaller
            group_of.update(dict.fromkeys(smaller, larger))
    return [sorted(group) for photo, group in group_of.items() if group[0] == photo and group[1:]]
