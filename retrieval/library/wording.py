"""What photos are found by, as the database has it: words, directories and names."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from retrieval.library.id_lists import among
from retrieval.library.keywords import name_stem
from retrieval.library.models import File, Photo
from retrieval.library.paths import RAW_PATH, SEPARATOR


def word_term(word: str) -> bytes:
    return word.casefold().encode()  # Release 0.1.0 stored signs such as ™ as capitals.


def directory_term(path: str | bytes | Path) -> bytes:
    """Between separators, so that it begins the terms of just the directories inside it."""
    return os.fsencode(path).rstrip(SEPARATOR) + SEPARATOR


def present_files() -> QuerySet[File]:
    return File.objects.filter(photo__isnull=False).exclude(status=File.Status.MISSING)


@dataclass(frozen=True)
class Wording:
    photos: NDArray[np.int64]  # Ascending.
    words: list[str]  # Of each photo.
    owners: NDArray[np.int64]  # The photo of each file, oldest first.
    paths: list[bytes]  # Of each file.

    @classmethod
    def read(cls, photo_ids: Sequence[int]) -> "Wording":
        """Of those of the photos that exist."""
        photos = Photo.objects.filter(_one_of(photo_ids)).order_by("pk").values_list("pk", "words")
        files = present_files().filter(_one_of(photo_ids, "photo")).order_by("pk")
        return cls(*_split(list(photos)), *_split(list(files.values_list("photo", RAW_PATH))))

    def stamps(self) -> NDArray[np.uint32]:
        """For each photo, a number that changes when its terms do. Never 0, which is no photo's."""
        stamps = np.fromiter(map(crc32, map(str.encode, self.words)), np.uint32)
        places = np.fromiter(map(crc32, self.paths), np.uint32)
        read = np.isin(self.owners, self.photos)  # A photo may arrive between the two queries.
        np.add.at(stamps, self.photos.searchsorted(self.owners[read]), places[read])
        return np.maximum(stamps, 1)

    def terms(self) -> dict[int, set[bytes]]:
        worded = zip(self.photos.tolist(), self.words, strict=True)
        terms = {photo: set(word_term(words).split()) for photo, words in worded}
        for photo, path in zip(self.owners.tolist(), self.paths, strict=True):
            if photo in terms:
                terms[photo].add(directory_term(path.rpartition(SEPARATOR)[0]))
        return terms


def name_hash(name: str) -> int:
    return crc32(name_stem(name).encode(errors="replace"))


def hashed_names(photo_ids: Sequence[int]) -> NDArray[np.uint32]:
    """(n, 2): a photo and the hash of a name, for its own and for each of its files'."""
    names = Photo.objects.filter(_one_of(photo_ids)).values_list("pk", "name")
    paths = File.objects.filter(_one_of(photo_ids, "photo")).values_list("photo", RAW_PATH)
    pairs = {(photo, name_hash(name)) for photo, name in names}
    pairs |= {(photo, name_hash(path.decode(errors="replace"))) for photo, path in paths}
    return np.array(list(pairs), np.uint32).reshape(-1, 2)


def _split(rows: list[tuple[int, Any]]) -> tuple[NDArray[np.int64], list[Any]]:
    return np.fromiter(map(itemgetter(0), rows), np.int64), list(map(itemgetter(1), rows))


def _one_of(ids: Sequence[int], field: str = "pk") -> Q:
    if isinstance(ids, range):
        return Q((f"{field}__gte", ids.start), (f"{field}__lt", ids.stop))
    return Q((f"{field}__in", among(ids)))
