"""The index's own table: which photos are listed, and the facts that filters ask about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Q
from filelock import FileLock
from numpy.typing import NDArray

from retrieval.library.columns import Columns, Store, resized
from retrieval.library.keywords import SIGNATURE_BITS, signature_of_all, words_of
from retrieval.library.models import Photo
from retrieval.library.pipeline import index_folder
from retrieval.library.snapshots import once_per_snapshot

UNLISTED = 0  # In the `origin` column, in place of the photo's own.
UNDATED = 0  # In the `day` column, which otherwise holds `date.toordinal()`.
_BATCH = 10_000
_MOST_WORDS = 20
_MOST_CANDIDATES = 30_000


def store() -> Store:
    return Store(index_folder() / "catalogue" / "1")


@once_per_snapshot
def open_catalogue() -> Columns:
    return store().open()


def fingerprint(digest: str) -> int:
    """Enough of a photo's digest to notice that its row describes another photo."""
    return int(digest[:8], 16)


@dataclass(frozen=True)
class Differences:
    outdated: list[int]  # Photos whose row is absent or wrong.
    foreign: list[int]  # Rows of photos that this database does not have.


def differences() -> Differences:
    columns = open_catalogue()
    present = columns.present.copy()  # Read first: rows that arrive later are not ours to judge.
    rows = Photo.objects.values_list("pk", "digest", "listed").iterator(chunk_size=50_000)
    photos = np.fromiter(
        ((pk, fingerprint(digest), listed) for pk, digest, listed in rows),
        [("id", np.int64), ("fingerprint", np.uint32), ("listed", bool)],
    )
    indexed = resized(present, int(photos["id"].max(initial=0)) + 1)[photos["id"]]
    outdated = photos["id"][~indexed].tolist()
    if columns.rows:
        known = photos[indexed]
        same = columns["fingerprint"][known["id"]] == known["fingerprint"]
        present[known["id"][same]] = False
        listed = columns["origin"][known["id"]] != UNLISTED
        outdated += known["id"][~same | (listed != known["listed"])].tolist()
    return Differences(outdated, np.flatnonzero(present).tolist())


def refresh(photo_ids: Iterable[int]) -> None:
    """Copy these photos from the database. Call it after the change is committed."""
    ids = sorted(set(photo_ids))
    for start in range(0, len(ids), _BATCH):
        # Held while reading too, or a slower process could overwrite newer facts with older ones.
        with FileLock(index_folder() / ".catalogue.lock"):
            _copy(ids[start : start + _BATCH])


def _copy(ids: list[int]) -> None:
    photos = Photo.objects.filter(pk__in=ids).order_by("pk")
    facts = ("pk", "digest", "listed", "origin", "taken", "width", "height", "words")
    rows = list(photos.values_list(*facts))
    store().clear(list(set(ids) - {row[0] for row in rows}))
    if not rows:
        return
    found, digests, listed, origins, taken, widths, heights, words = zip(*rows, strict=True)
    store().write(
        found,
        {
            "fingerprint": np.array([fingerprint(digest) for digest in digests], np.uint32),
            "origin": np.where(listed, origins, UNLISTED).astype(np.uint8),
            "day": np.array([_day(moment) for moment in taken], np.int32),
            "width": np.array(widths, np.uint32),
            "height": np.array(heights, np.uint32),
            **_signatures([text.split() for text in words]),
        },
    )


def _signatures(texts: Sequence[Iterable[str]]) -> dict[str, NDArray[np.uint64]]:
    packed = b"".join(signature_of_all(words).to_bytes(SIGNATURE_BITS // 8) for words in texts)
    parts = np.frombuffer(packed, np.uint64).reshape(len(texts), -1)
    return {f"words-{number}": part for number, part in enumerate(parts.T)}


def with_words(text: str, prefix: str = "") -> Q:
    """Photos whose name, title or keywords have a word that begins with each word of the text.

    The signatures rule out most photos, which spares the database a scan for a rare word.
    """
    words, columns = words_of(text)[:_MOST_WORDS], open_catalogue()
    exact = Q(*((f"{prefix}words__contains", f" {word}") for word in words))
    if not columns.rows:
        return exact
    possible = columns.present.copy()
    for name, (bits,) in _signatures([words]).items():
        if bits:
            possible &= columns[name] & bits == bits
    if np.count_nonzero(possible) > _MOST_CANDIDATES:
        return exact
    return exact & Q((f"{prefix}pk__in", np.flatnonzero(possible).tolist()))


def _day(moment: datetime | None) -> int:
    return moment.toordinal() if moment else UNDATED
