"""Where photos are, for results that name them."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.library import segments
from retrieval.library.columns import resized
from retrieval.library.id_lists import among
from retrieval.library.models import Folder, Photo
from retrieval.library.packed_files import PackedFiles
from retrieval.library.paths import ENCODING, RAW_PATH, below
from retrieval.library.postings import ROWS
from retrieval.library.wording import directory_term, present_files

_NONE = -1
_WORTH_READING = ROWS // 16  # The database finds fewer paths before a whole segment is read.


def locations(photo_ids: ArrayLike, folder: Path | None = None) -> NDArray[np.object_]:
    """Each photo's absolute path; an imported record's link; "" for a photo that is no more.

    Of several files, it is the oldest that is not offline, and lies in the photos' `folder`.
    """
    ids = np.asarray(photo_ids, np.int64)
    paths, (numbers, rows) = np.empty(len(ids), object), np.divmod(ids, ROWS)
    unknown = np.ones(len(ids), bool)
    if crowded := np.flatnonzero(np.bincount(numbers) >= _WORTH_READING).tolist():
        choice = _Choice.of(folder)
        for number, segment, current in segments.read(segments.store().open(), crowded):
            chosen = np.where(resized(current, ROWS), choice.by_row(segment.files), _NONE)[rows]
            known = np.flatnonzero((numbers == number) & (chosen != _NONE))
            paths[known], unknown[known] = segment.files.paths(chosen[known]), False
    if wanted := ids[unknown].tolist():
        found = _from_database(wanted, folder)
        paths[unknown] = [found.get(photo, "") for photo in wanted]
    return paths


@dataclass(frozen=True)
class _Choice:
    """Which of a photo's files to name, told from their directories."""

    wanted: str
    offline: tuple[str, ...]
    undecidable: bool  # An offline folder has one inside it that is not.

    @classmethod
    def of(cls, folder: Path | None) -> "_Choice":
        known = {
            _inside(path): away for path, away in Folder.objects.values_list("path", "offline")
        }
        offline = tuple(path for path, away in known.items() if away)
        undecidable = any(path.startswith(offline) for path, away in known.items() if not away)
        return cls(_inside(folder or os.sep), offline, undecidable)

    def by_row(self, files: PackedFiles) -> NDArray[np.intp]:
        drawbacks = [
            2 * (not each.startswith(self.wanted)) + each.startswith(self.offline)
            for each in files.directories()
        ]
        order = np.argsort(np.array(drawbacks, np.uint8)[files.places], kind="stable")
        rows, best, counts = np.unique(files.owners[order], return_index=True, return_counts=True)
        chosen = np.full(ROWS, _NONE)
        chosen[rows] = np.where(self.undecidable & (counts > 1), _NONE, order[best])
        return chosen


def _inside(folder: str | Path) -> str:
    return os.fsdecode(directory_term(folder))


def _from_database(ids: list[int], folder: Path | None) -> dict[int, str]:
    files = present_files().filter(photo__in=among(ids))
    files = files.filter(below(folder)) if folder else files
    paths = files.order_by("-folder__offline", "-pk").values_list("photo", RAW_PATH)
    found = {photo: raw.decode(ENCODING, "surrogateescape") for photo, raw in paths}
    if len(found) < len(ids) and (others := set(ids) - found.keys()):
        rows = Photo.objects.filter(pk__in=among(others)).values_list("pk", "link", "name")
        found |= {pk: link or name for pk, link, name in rows}
    return found
