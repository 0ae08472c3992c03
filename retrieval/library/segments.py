"""The index's copy of what photos are called and where they are.

Each segment of photo ids has a file, which is written anew only now and then. A column has the
stamp of each photo's `Wording` as it is now. Where the two stamps differ, or one is lacking, the
index says that it does not know, and the database has to be asked.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from retrieval.library.columns import Columns, Store
from retrieval.library.packed_files import PackedFiles
from retrieval.library.paths import write_atomically
from retrieval.library.pipeline import index_folder
from retrieval.library.postings import ROWS, Postings
from retrieval.library.wording import Wording, hashed_names

_MOST_UNSORTED = 1_000  # In a segment. The database looks through as many in a millisecond.


@dataclass(frozen=True)
class Segment:
    stamps: NDArray[np.uint32]  # By row, as they were when the file was written.
    names: NDArray[np.uint32]  # See `hashed_names`.
    files: PackedFiles  # Oldest first.
    postings: Postings


_NO_SEGMENT = Segment(
    np.zeros(ROWS, np.uint32), np.zeros((0, 2), np.uint32), PackedFiles.of([], []), Postings.of({})
)
_loaded: dict[Path, tuple[tuple[int, ...], Segment]] = {}


def store() -> Store:
    return Store(index_folder() / "terms" / "1")


def read(
    columns: Columns, numbers: Iterable[int] | None = None
) -> Iterator[tuple[int, Segment, NDArray[np.bool_]]]:
    """Each segment's number, its file, and the rows that this describes as they are now."""
    if not columns.rows:
        return
    stamps = columns["stamp"]
    for number in range(-(-columns.rows // ROWS)) if numbers is None else numbers:
        ids, segment = slice(number * ROWS, (number + 1) * ROWS), _load(_path(columns, number))
        same = stamps[ids] == segment.stamps[: len(stamps[ids])]
        yield number, segment, columns.present[ids] & same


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


def _sort(numbers: Iterable[int] | None, tolerated: int) -> None:
    columns = store().open()
    for number, _, current in read(columns, numbers):
        first = number * ROWS
        if np.count_nonzero(columns.present[first : first + ROWS] & ~current) > tolerated:
            write_atomically(_path(columns, number), _content(range(first, first + ROWS)))


def _content(ids: range) -> bytes:
    wording = Wording.read(ids)  # First, so that no stamp is newer than the names.
    stamps = np.zeros(ROWS, np.uint32)
    stamps[wording.photos - ids.start] = wording.stamps()
    postings = Postings.of({photo - ids.start: each for photo, each in wording.terms().items()})
    np.savez(
        content := io.BytesIO(),
        stamps=stamps,
        names=hashed_names(ids),
        **vars(PackedFiles.of(wording.owners - ids.start, wording.paths)),
        **vars(postings),
    )
    return content.getvalue()


def _path(columns: Columns, number: int) -> Path:
    return columns.folder / f"postings-{number}.npz"


def _load(path: Path) -> Segment:
    """A file that is absent, incomplete or fails its checksums knows no photo."""
    try:
        status = path.stat()
        version = (status.st_ino, status.st_size, status.st_mtime_ns)
        if path not in _loaded or _loaded[path][0] != version:
            with path.open("rb") as file, np.load(file) as arrays:
                parts = dict(arrays)
            files = PackedFiles(*(parts.pop(field.name) for field in fields(PackedFiles)))
            postings = Postings(*(parts.pop(field.name) for field in fields(Postings)))
            _loaded[path] = version, Segment(**parts, files=files, postings=postings)
    except (OSError, EOFError, KeyError, ValueError, TypeError, BadZipFile):
        return _NO_SEGMENT
    return _loaded[path][1]
