"""Where photos are, for results that name them."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.library import segments
from retrieval.library.columns import resized
from retrieval.library.id_lists import among
from retrieval.library.models import Folder, Photo
from retrieval.library.paths import ENCODING, RAW_PATH, below
from retrieval.library.postings import ROWS
from retrieval.library.wording import present_files

_WORTH_READING = ROWS // 16  # The database finds fewer paths before a whole segment is read.


def locations(photo_ids: ArrayLike, folder: Path | None = None) -> NDArray[np.object_]:
    """Each photo's absolute path; an imported record's link; "" for a photo that is no more.

    Of several files, it is the oldest that is not offline, and lies in the photos' `folder`.
    """
    ids = np.asarray(photo_ids, np.int64)
    paths, (numbers, rows) = np.empty(len(ids), object), np.divmod(ids, ROWS)
    unknown = np.ones(len(ids), bool)
    if crowded := np.flatnonzero(np.bincount(numbers) >= _WORTH_READING).tolist():
        choosy = folder is not None or Folder.objects.filter(offline=True).exists()
        for number, segment, current in segments.read(segments.store().open(), crowded):
            oldest = segment.oldest_paths()
            usable = resized(current, ROWS) & oldest.astype(bool) & ~(segment.copied & choosy)
            known = np.flatnonzero((numbers == number) & usable[rows])
            paths[known], unknown[known] = oldest[rows[known]], False
    if wanted := ids[unknown].tolist():
        found = _from_database(wanted, folder)
        paths[unknown] = [found.get(photo, "") for photo in wanted]
    return paths


def _from_database(ids: list[int], folder: Path | None) -> dict[int, str]:
    files = present_files().filter(photo__in=among(ids))
    files = files.filter(below(folder)) if folder else files
    paths = files.order_by("-folder__offline", "-pk").values_list("photo", RAW_PATH)
    found = {photo: raw.decode(ENCODING, "surrogateescape") for photo, raw in paths}
    if len(found) < len(ids) and (others := set(ids) - found.keys()):
        rows = Photo.objects.filter(pk__in=among(others)).values_list("pk", "link", "name")
        found |= {pk: link or name for pk, link, name in rows}
    return found
