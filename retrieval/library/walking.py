"""Listing the photos and videos in a tree of folders."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from retrieval.library.paths import entries_of
from retrieval.vision.formats import PHOTO_SUFFIXES, VIDEO_SUFFIXES

_SUFFIXES = (".jpg", *PHOTO_SUFFIXES, *VIDEO_SUFFIXES)  # The commonest is tried first.
_SKIPPED = {
    *("@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot"),  # Synology, QNAP
    *("$RECYCLE.BIN", "System Volume Information", "__MACOSX", "lost+found"),
}


@dataclass(frozen=True)
class Listing:
    files: dict[str, tuple[int, int]] = field(default_factory=dict)  # Size and time by path.
    unreadable: dict[str, str] = field(default_factory=dict)  # The reason by path.
    dangling: set[str] = field(default_factory=set)
    mounts: set[str] = field(default_factory=set)  # Folders on another device than their parent.


def walk(root: str, avoid: Collection[str | Path], beat: Callable[[], None]) -> Listing:
    """List each file below `root` once, by its real path if it has one there, else by a link."""
    walker = _Walker(Path(os.path.realpath(root)), {str(path) for path in avoid}, beat)
    walker.descend(root, str(walker.root))
    while walker.links:
        walker.follow(walker.links.popleft())
    return walker.listing


def reaches(root: str | Path, path: Path) -> bool:
    """Whether a walk from `root` comes to `path` without following a link."""
    return path.is_relative_to(root) and not any(map(_is_skipped, path.relative_to(root).parts))


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED


@dataclass
class _Walker:
    root: Path
    avoid: set[str]
    beat: Callable[[], None]
    next_beat: float = 0
    listing: Listing = field(default_factory=Listing)
    links: deque[str] = field(default_factory=deque)
    visited: set[str] = field(default_factory=set)  # Real paths: some mounts make up their inodes.

    def descend(self, top: str, real_top: str) -> None:
        folders: list[tuple[str, str, int | None]] = [(top, real_top, None)]
        links: list[str] = []
        while folders:
            if (now := time.monotonic()) > self.next_beat:  # A beat starts a thread.
                self.beat()
                self.next_beat = now + 1
            folder, real, parent_device = folders.pop()
            if real in self.visited or real in self.avoid:
                continue
            self.visited.add(real)
            try:
                device = Path(folder).stat().st_dev
                if parent_device not in (None, device):
                    self.listing.mounts.add(folder)
                for name in self._read(folder, real, links):
                    folders.append((os.path.join(folder, name), os.path.join(real, name), device))  # noqa: PTH118
            except OSError as error:
                self._note(folder, error)
        self.links.extend(sorted(links))  # So that the same link wins in every scan.

    def _read(self, folder: str, real: str, links: list[str]) -> list[str]:
        """List a folder's files, set its links aside, and return the names of its folders."""
        inner, files, linked = [], self.listing.files, folder != real
        stem = folder.rstrip(os.sep) + os.sep
        with entries_of(folder) as entries:
            for entry in entries:
                name = entry.name
                try:
                    if _is_skipped(name) or (linked and f"{real}/{name}" in self.visited):
                        continue
                    if entry.is_file(follow_symlinks=False):
                        if name.lower().endswith(_SUFFIXES):
                            status = entry.stat()
                            files[stem + name] = (status.st_size, status.st_mtime_ns)
                    elif entry.is_symlink():
                        links.append(stem + name)
                    elif entry.is_dir():
                        inner.append(name)
                except OSError as error:
                    self._note(stem + name, error)
        return inner

    def follow(self, link: str) -> None:
        try:
            target = Path(os.path.realpath(link, strict=True))
            if self.root.is_relative_to(target) or any(reaches(p, target) for p in self.avoid):
                return  # A loop, which would bring in the root's neighbours; or not ours to list.
            if target.is_dir():
                self.descend(link, str(target))
            elif link.lower().endswith(_SUFFIXES) and target.is_file() and self._is_new(target):
                self.visited.add(str(target))
                status = target.stat()
                self.listing.files[link] = (status.st_size, status.st_mtime_ns)
        except PermissionError as error:
            self._note(link, error)
        except OSError:
            self.listing.dangling.add(link)

    def _is_new(self, file: Path) -> bool:
        listable = not _is_skipped(file.name) and file.name.lower().endswith(_SUFFIXES)
        return str(file) not in self.visited and not (listable and str(file.parent) in self.visited)

    def _note(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):  # Deleted a moment ago is just deleted.
            self.listing.unreadable[path] = error.strerror or str(error)
