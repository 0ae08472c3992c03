"""Fixed-width columns on disk, one row per photo id, shared between processes by memory maps.

A store is a folder: a file per field, `present` (written last, so a row appears whole or not at
all), a checksum per block of rows, and a manifest. Files only ever grow.
"""

import json
import mmap
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray

from retrieval.library.paths import write_atomically

BLOCK = 1024
PRESENT = "present"
_CHECKSUMS = "checksums"
_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Columns:
    """A read-only view of a store. Nothing is read until a field is used."""

    folder: Path
    rows: int = 0
    revision: str = ""  # Changes with every write, so it can key a cache.
    layout: Mapping[str, np.dtype[Any]] = field(default_factory=dict, compare=False)

    def __getitem__(self, name: str) -> NDArray[Any]:
        path = self.folder / name
        status = path.stat()
        return np.frombuffer(
            _map(path, status.st_ino, status.st_size), self.layout[name], self.rows
        )

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """Which rows have been written. With no rows at all there are no fields either."""
        return self[PRESENT] if self.rows else np.zeros(0, bool)

    @property
    def version(self) -> str:
        return self.folder.name

    def among(self, mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The present rows that a mask of any length selects, as a mask of this store's length."""
        return self.present & resized(mask, self.rows)

    def lacking(self, ids: ArrayLike) -> NDArray[np.int64]:
        ids = np.asarray(ids, np.int64)
        return ids[~resized(self.present, int(ids.max(initial=-1)) + 1)[ids]]


def resized(mask: NDArray[np.bool_], rows: int) -> NDArray[np.bool_]:
    """The mask cut, or padded with False, to a number of rows."""
    return mask[:rows] if len(mask) >= rows else np.pad(mask, (0, rows - len(mask)))


@lru_cache(maxsize=256)
def _map(path: Path, inode: int, size: int) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)


@lru_cache(maxsize=64)
def _parse(folder: Path, manifest: bytes) -> Columns:
    stated = json.loads(manifest)
    layout = {name: np.dtype((kind, tuple(shape))) for name, kind, shape in stated["fields"]}
    return Columns(folder, stated["rows"], stated["revision"], layout)


@dataclass(frozen=True)
class Store:
    folder: Path

    def open(self) -> Columns:
        """The store as it stands; empty if it is absent or one of its files was cut short."""
        try:
            columns = _parse(self.folder, (self.folder / _MANIFEST).read_bytes())
            with os.scandir(self.folder) as entries:
                sizes = {e.name: e.stat().st_size for e in entries if e.name in columns.layout}
            if all(
                sizes[name] >= columns.rows * kind.itemsize for name, kind in columns.layout.items()
            ):
                return columns
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            pass
        return Columns(self.folder)

    def write(self, ids: ArrayLike, fields: Mapping[str, NDArray[Any]]) -> None:
        """Set the rows `ids`, in ascending order. Every call must bring the same fields."""
        ids = np.asarray(ids, np.int64)
        if not len(ids):
            return
        fields = {**fields, PRESENT: np.ones(len(ids), bool)}
        layout = {
            name: np.dtype((values.dtype, values.shape[1:])) for name, values in fields.items()
        }
        with self._editing(layout, int(ids[-1]) + 1) as editor:
            editor.put(ids, fields)

    def clear(self, ids: ArrayLike) -> None:
        ids = np.asarray(ids, np.int64)
        if len(self.open().lacking(ids)) < len(ids):
            ids = np.unique(ids[ids < self.open().rows])
            with self._editing() as editor:
                editor.put(ids, {PRESENT: np.zeros(len(ids), bool)})

    def damaged_blocks(self, *, repair: bool = False) -> list[int]:
        """Blocks that fail their checksum. Repair drops their rows, to be computed again."""
        if not self.open().rows:
            return []
        with self._editing() as editor:
            damaged = [block for block in range(editor.blocks) if not editor.is_sound(block)]
            for block in damaged if repair else ():
                editor.wipe(block)
                editor.seal(block)
        return damaged

    def delete(self) -> None:
        with self._lock():
            (self.folder / _MANIFEST).unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)

    def _lock(self) -> FileLock:
        return FileLock(self.folder.parent / ".lock")

    @contextmanager
    def _editing(
        self, layout: Mapping[str, np.dtype[Any]] | None = None, rows: int = 0
    ) -> Iterator["_Editor"]:
        with self._lock(), ExitStack() as stack:
            before = self.open()
            if not before.rows:
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.mkdir()
            layout, rows = before.layout or layout or {}, max(rows, before.rows)
            files = {}
            for name in [*layout, _CHECKSUMS]:
                files[name] = os.open(self.folder / name, os.O_RDWR | os.O_CREAT, 0o600)
                stack.callback(os.close, files[name])
            editor = _Editor(files, layout, _blocks_for(before.rows))
            editor.grow(_blocks_for(rows))
            yield editor
            fields = [[name, kind.base.str, kind.shape] for name, kind in layout.items()]
            manifest = {"rows": rows, "revision": secrets.token_hex(8), "fields": fields}
            write_atomically(self.folder / _MANIFEST, json.dumps(manifest).encode())


def _blocks_for(rows: int) -> int:
    return -(-rows // BLOCK)


@dataclass
class _Editor:
    """Changes to a store's open files, under its lock."""

    files: Mapping[str, int]
    layout: Mapping[str, np.dtype[Any]]
    blocks: int

    def grow(self, blocks: int) -> None:
        if blocks > self.blocks:
            for name, kind in self.layout.items():
                os.ftruncate(self.files[name], blocks * BLOCK * kind.itemsize)
            for block in range(self.blocks, blocks):
                self.wipe(block)
                self.seal(block)
            self.blocks = blocks

    def put(self, ids: NDArray[np.int64], fields: Mapping[str, NDArray[Any]]) -> None:
        touched = np.unique(ids // BLOCK).tolist()
        for block in touched:
            if not self.is_sound(block):  # A new checksum must not vouch for old damage.
                self.wipe(block)
        starts = [0, *(np.flatnonzero(np.diff(ids) != 1) + 1).tolist()]
        runs = list(zip(starts, [*starts[1:], len(ids)], strict=True))
        for name, values in fields.items():
            width = self.layout[name].itemsize
            for start, stop in runs:
                self._write(name, values[start:stop].tobytes(), int(ids[start]) * width)
        for block in touched:
            self.seal(block)

    def is_sound(self, block: int) -> bool:
        return os.pread(self.files[_CHECKSUMS], 4, 4 * block) == self._checksum(block)

    def seal(self, block: int) -> None:
        self._write(_CHECKSUMS, self._checksum(block), 4 * block)

    def wipe(self, block: int) -> None:
        self._write(PRESENT, bytes(BLOCK), block * BLOCK)

    def _checksum(self, block: int) -> bytes:
        checksum = 0
        for name, kind in self.layout.items():
            size = BLOCK * kind.itemsize
            checksum = zlib.crc32(os.pread(self.files[name], size, block * size), checksum)
        return checksum.to_bytes(4, "little")

    def _write(self, name: str, content: bytes, offset: int) -> None:
        while content:  # A filling disk takes a part first, and only then raises.
            written = os.pwrite(self.files[name], content, offset)
            content, offset = content[written:], offset + written
