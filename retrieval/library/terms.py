"""The index of photos by their terms: their words, their files' directories, and their names.

Each segment of photo ids has a file of `Postings`, which is written anew only now and then. A
column has the stamp of each photo's terms as they are now. Where the two stamps differ, or one is
lacking, the index says that it does not know, and the database has to be asked.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import and_
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from retrieval.library.columns import Columns, Store
from retrieval.library.paths import write_atomically
from retrieval.library.pipeline import index_folder
from retrieval.library.postings import ROWS, Postings
from retrieval.library.wording import Wording, hashed_names

_MOST_UNSORTED = 1_000  # In a segment. The database looks through as many in a millisecond.
_SIEVE = 2**20


@dataclass(frozen=True)
class _Segment:
    stamps: NDArray[np.uint32]  # By row, as they were when the postings were made.
    names: NDArray[np.uint32]  # See `hashed_names`.
    postings: Postings


_NO_SEGMENT = _Segment(np.zeros(ROWS, np.uint32), np.zeros((0, 2), np.uint32), Postings.of({}))
_loaded: dict[Path, tuple[tuple[int, ...], _Segment]] = {}


def store() -> Store:
    return Store(index_folder() / "terms" / "1")


@dataclass(frozen=True)
class Lookup:
    found: NDArray[np.bool_]  # By photo id.
    unknown: NDArray[np.bool_]


def look_up(prefixes: Sequence[bytes], photos: NDArray[np.bool_]) -> Lookup:
    """Which of these photos have, for every prefix, a term that begins with it."""

    def search(segment: _Segment) -> NDArray[np.bool_]:
        return reduce(and_, map(segment.postings.beginning_with, prefixes), np.ones(ROWS, bool))

    return _look_up(search, photos)


def look_up_names(hashes: NDArray[np.uint32], photos: NDArray[np.bool_]) -> Lookup:
    """Which of these photos have a name with one of the hashes."""
    sieve = np.zeros(_SIEVE, bool)  # Several times as fast as `np.isin`, which sorts them all.
    sieve[hashes % _SIEVE] = True

    def search(segment: _Segment) -> NDArray[np.bool_]:
        ids, names = segment.names[sieve[segment.names[:, 1] % _SIEVE]].T
        found = np.zeros(ROWS, bool)
        found[ids[np.isin(names, hashes)] % ROWS] = True
        return found

    return _look_up(search, photos)


def _look_up(search: Callable[[_Segment], NDArray[np.bool_]], photos: NDArray[np.bool_]) -> Lookup:
    columns = store().open()
    found, known = np.zeros((2, max(len(photos), columns.rows) + ROWS), bool)
    for number, segment, current in _segments(columns):
        ids = slice(number * ROWS, number * ROWS + len(current))
        known[ids], found[ids] = current, current & search(segment)[: len(current)]
    return Lookup(photos & found[: len(photos)], photos & ~known[: len(photos)])


def refresh(photo_ids: Sequence[int]) -> None:
    """Take note of these photos' terms. Call it after the change is committed."""
    _stamp(photo_ids)
    _sort({photo // ROWS for photo in photo_ids}, _MOST_UNSORTED)


def catch_up(rows: int) -> None:
    """Leave no photo of these rows unknown, or wrong because a crash came before `refresh`."""
    _stamp(range(rows))
    _sort(None, 0)


@contextmanager
def changing(photo_ids: Iterable[int]) -> Iterator[None]:
    """Round a transaction that changes many terms. They are unknown until the next `catch_up`."""
    with _lock():
        store().clear(list(photo_ids))
        yield


def _lock() -> FileLock:
    return FileLock(index_folder() / ".terms.lock")


def _stamp(photo_ids: Sequence[int]) -> None:
    for start in range(0, len(photo_ids), ROWS):
        # Held while reading too, or a slower process could overwrite newer stamps with older ones.
        with _lock():
            wording = Wording.read(batch := photo_ids[start : start + ROWS])
            ids, stamps = wording.photos, wording.stamps()
            store().clear(np.setdiff1d(batch, ids, assume_unique=True))
            columns = store().open()
            if len(columns.lacking(ids)) or (len(ids) and (columns["stamp"][ids] != stamps).any()):
                store().write(ids, {"stamp": stamps})


def _sort(segments: Iterable[int] | None, tolerated: int) -> None:
    columns = store().open()
    for segment, _, current in _segments(columns, segments):
        first = segment * ROWS
        if np.count_nonzero(columns.present[first : first + ROWS] & ~current) > tolerated:
            ids, stamps = range(first, first + ROWS), np.zeros(ROWS, np.uint32)
            wording = Wording.read(ids)  # First, so that no stamp is newer than the names.
            stamps[wording.photos - first] = wording.stamps()
            postings = Postings.of({photo - first: each for photo, each in wording.terms().items()})
            np.savez(
                content := io.BytesIO(), stamps=stamps, names=hashed_names(ids), **vars(postings)
            )
            write_atomically(_path(columns, segment), content.getvalue())


def _segments(
    columns: Columns, numbers: Iterable[int] | None = None
) -> Iterator[tuple[int, _Segment, NDArray[np.bool_]]]:
    """Each segment's number, its file, and the rows that this describes as they are now."""
    if not columns.rows:
        return
    stamps = columns["stamp"]
    for segment in range(-(-columns.rows // ROWS)) if numbers is None else numbers:
        ids, stored = slice(segment * ROWS, (segment + 1) * ROWS), _load(_path(columns, segment))
        same = stamps[ids] == stored.stamps[: len(stamps[ids])]
        yield segment, stored, columns.present[ids] & same


def _path(columns: Columns, segment: int) -> Path:
    return columns.folder / f"postings-{segment}.npz"


def _load(path: Path) -> _Segment:
    """A file that is absent or fails its checksums knows no photo."""
    try:
        status = path.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns)
        if path not in _loaded or _loaded[path][0] != version:
            with path.open("rb") as file, np.load(file) as arrays:
                parts = dict(arrays)
            segment = _Segment(parts.pop("stamps"), parts.pop("names"), Postings(**parts))
            _loaded[path] = version, segment
    except (OSError, EOFError, KeyError, ValueError, TypeError, BadZipFile):
        return _NO_SEGMENT
    return _loaded[path][1]
