"""Listing the photos and videos in a tree of folders."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from retrieval.vision.formats import PHOTO_SUFFIXES, VIDEO_SUFFIXES

_SUFFIXES = tuple({*PHOTO_SUFFIXES, *VIDEO_SUFFIXES})
_SKIPPED = {"@eaDir", "#recycle", "#snapshot", "$RECYCLE.BIN", "System Volume Information"}


@dataclass(frozen=True)
class Listing:
    files: dict[str, tuple[int, int]] = field(default_factory=dict)  # Size and time by path.
    unreadable: dict[str, str] = field(default_factory=dict)  # The reason by folder.


def walk(root: str, avoid: Path, beat: Callable[[], None]) -> Listing:
    """List everything below `root` but `avoid`, entering each folder once."""
    listing = Listing()
    entered = {_identity(avoid)}
    folders = [root]
    while folders:
        beat()
        folder = folders.pop()
        try:
            if (identity := _identity(folder)) in entered:
                continue
            entered.add(identity)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.startswith(".") or entry.name in _SKIPPED:
                        continue
                    if entry.is_dir():
                        folders.append(entry.path)
                    elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file():
                        status = entry.stat()
                        listing.files[entry.path] = (status.st_size, status.st_mtime_ns)
        except OSError as error:
            listing.unreadable[folder] = error.strerror or str(error)
    return listing


def _identity(folder: str | Path) -> tuple[int, int]:
    status = Path(folder).stat()
    return status.st_dev, status.st_ino
