"""File names as the operating system has them: any bytes, compared exactly."""

import errno
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from django.db import models
from django.db.models.functions import Cast, Substr

ENCODING = sys.getfilesystemencoding()
SEPARATOR = os.fsencode(os.sep)


class PathField(models.BinaryField):
    """A `str` in Python and bytes in the database, which would refuse a name that is not UTF-8."""

    _pyi_private_get_type: str  # type: ignore[assignment]  # How django-stubs is told so.

    def from_db_value(self, value: bytes | None, *_: Any) -> str | None:
        return None if value is None else str(value, ENCODING, "surrogateescape")

    def get_prep_value(self, value: str | Path | None) -> bytes | None:
        return None if value is None else os.fsencode(value)


# A file's path as bytes. Django's conversion of each row takes as long as reading it.
RAW_PATH = models.ExpressionWrapper(models.F("path"), models.BinaryField())


def below(folder: str | Path, field: str = "path") -> models.Q:
    """Everything inside a folder, as a range that the database's index can serve."""
    stem = os.fspath(folder).rstrip(os.sep)
    after_separator = chr(ord(os.sep) + 1)
    return models.Q(**{f"{field}__gt": stem + os.sep, f"{field}__lt": stem + after_separator})


def moved(old: str | Path, new: str | Path) -> models.Func:
    """The path of a file `below` the old folder, if that is put in the new one's place."""
    old_stem, new_stem = (os.fsencode(os.fspath(each).rstrip(os.sep)) for each in (old, new))
    rest = Substr("path", len(old_stem) + 1, output_field=models.BinaryField())
    joined = models.Func(models.Value(new_stem), rest, function="", arg_joiner="||")
    return Cast(joined, models.BinaryField())  # SQLite joins into text.


def legible(path: str | Path) -> str:
    """The path for people to read: bytes that are not UTF-8 become �."""
    return os.fspath(path).encode(errors="surrogateescape").decode(errors="replace")


def open_regular(path: str) -> BufferedReader:
    """Open for reading. A pipe or device put in a photo's place would block for ever."""
    if not stat.S_ISREG(Path(path).stat().st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return Path(path).open("rb")


@contextmanager
def entries_of(folder: str | Path) -> Iterator[Iterator[os.DirEntry[str]]]:
    """As `os.scandir`, but an entry has no path, which its `stat` would follow from the top."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: bytes, *, only_copy: bool = False) -> None:
    """Readers see the old file or the whole new one; of an `only_copy`, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            draft.write(content)
            draft.flush()
            if only_copy:
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
