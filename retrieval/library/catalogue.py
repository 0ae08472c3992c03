"""The index's own table: which photos are listed, and the facts that filters ask about."""

from binascii import unhexlify
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray

from retrieval.library import segments
from retrieval.library.columns import Columns, Store, resized
from retrieval.library.id_lists import among
from retrieval.library.models import Photo
from retrieval.library.pipeline import index_folder
from retrieval.library.snapshots import once_per_snapshot

UNLISTED = 0  # In the `origin` column, in place of the photo's own.
UNDATED = 0  # In the `day` column, which otherwise holds `date.toordinal()`.
_BATCH = 10_000
_BEGINNING = "S8"  # Of a digest.


def store() -> Store:
    return Store(index_folder() / "catalogue" / "1")


@once_per_snapshot
def open_catalogue() -> Columns:
    return store().open()


def _fingerprints(digests: ArrayLike) -> NDArray[np.uint32]:
    """Enough of each photo's digest to notice that its row describes another photo."""
    digits = np.asarray(digests, _BEGINNING).tobytes()
    return np.frombuffer(unhexlify(digits), ">u4").astype(np.uint32)


@dataclass(frozen=True)
class Differences:
    outdated: list[int]  # Photos whose row is absent or wrong.
    foreign: list[int]  # Rows of photos that this database does not have.


def differences() -> Differences:
    columns = open_catalogue()
    present = columns.present.copy()  # Read first: rows that arrive later are not ours to judge.
    rows = Photo.objects.values_list("pk", "digest").iterator(chunk_size=50_000)
    photos = np.fromiter(rows, [("id", np.int64), ("digest", _BEGINNING)])
    unlisted = np.fromiter(
        Photo.objects.filter(listed=False).values_list("pk", flat=True), np.int64
    )
    indexed = resized(present, int(photos["id"].max(initial=0)) + 1)[photos["id"]]
    outdated = photos["id"][~indexed].tolist()
    if columns.rows:
        known = photos[indexed]
        same = columns["fingerprint"][known["id"]] == _fingerprints(known["digest"])
        present[known["id"][same]] = False
        listed = columns["origin"][known["id"]] != UNLISTED
        outdated += known["id"][~same | (listed == np.isin(known["id"], unlisted))].tolist()
    return Differences(outdated, np.flatnonzero(present).tolist())


def refresh(photo_ids: Iterable[int]) -> None:
    """Copy these photos from the database. Call it after the change is committed."""
    ids = sorted(set(photo_ids))
    segments.refresh(ids)
    for start in range(0, len(ids), _BATCH):
        # Held while reading too, or a slower process could overwrite newer facts with older ones.
        with FileLock(index_folder() / ".catalogue.lock"):
            _copy(ids[start : start + _BATCH])


def _copy(ids: list[int]) -> None:
    photos = Photo.objects.filter(pk__in=among(ids)).order_by("pk")
    facts = ("pk", "digest", "listed", "origin", "taken", "width", "height")
    rows = list(photos.values_list(*facts))
    store().clear(list(set(ids) - {row[0] for row in rows}))
    if not rows:
        return
    found, digests, listed, origins, taken, widths, heights = zip(*rows, strict=True)
    store().write(
        found,
        {
            "fingerprint": _fingerprints(digests),
            "origin": np.where(listed, origins, UNLISTED).astype(np.uint8),
            "day": np.array([_day(moment) for moment in taken], np.int32),
            "width": np.array(widths, np.uint32),
            "height": np.array(heights, np.uint32),
        },
    )


def _day(moment: datetime | None) -> int:
    return moment.toordinal() if moment else UNDATED
