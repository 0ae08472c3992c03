"""Photos by word, folder or name: from the index of terms, or else from the database."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from retrieval.library import terms
from retrieval.library.catalogue import open_catalogue
from retrieval.library.id_lists import among, selected_by
from retrieval.library.keywords import words_of
from retrieval.library.models import Photo
from retrieval.library.paths import below
from retrieval.library.snapshots import once_per_snapshot
from retrieval.library.wording import (
    directory_term,
    hashed_names,
    name_hash,
    present_files,
    word_term,
)

_MOST_WORDS = 20
MOST_IDS = 30_000  # With more, the database does better to look for itself.


def having_words(text: str, photos: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those whose name, title or keywords have a word that begins with each word of the text."""
    if not (words := _words(text)):
        return np.zeros_like(photos)
    lookup = terms.look_up([word_term(word) for word in words], photos)
    return _completed(lookup, Photo.objects.filter(_containing(words)), "pk")


def in_folder(folder: Path, photos: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those with a file in the folder, at any depth."""
    lookup = terms.look_up([directory_term(folder)], photos)
    return _completed(lookup, present_files().filter(below(folder)), "photo")


def namesakes(names: Iterable[str]) -> list[int]:
    """Every photo that has the `name_stem` of one of these, or a file that has. Rarely, another."""
    if not len(hashes := np.fromiter(map(name_hash, names), np.uint32)):
        return []
    lookup = terms.look_up_names(hashes, open_catalogue().present)
    ids, hashed = hashed_names(np.flatnonzero(lookup.unknown).tolist()).T
    return sorted({*np.flatnonzero(lookup.found).tolist(), *ids[np.isin(hashed, hashes)].tolist()})


def with_words(text: str, photo: str = "pk") -> Q:
    """`having_words` as a condition, for lists that the database orders and cuts short."""
    if not (words := _words(text)):
        return Q()
    if not open_catalogue().rows:
        return Q((f"{photo}__in", Photo.objects.filter(_containing(words))))
    if np.count_nonzero(mask := all_having_words(text)) <= MOST_IDS:
        return Q((f"{photo}__in", among(np.flatnonzero(mask).tolist())))
    return selected_by(mask, photo)


@once_per_snapshot
def all_having_words(text: str) -> NDArray[np.bool_]:
    return having_words(text, open_catalogue().present)


def _words(text: str) -> list[str]:
    return words_of(text)[:_MOST_WORDS]


def _containing(words: list[str]) -> Q:
    return Q(*(("words__contains", f" {word}") for word in words))


def _completed(lookup: terms.Lookup, matches: QuerySet[Any], photo: str) -> NDArray[np.bool_]:
    if not len(unknown := np.flatnonzero(lookup.unknown)):
        return lookup.found
    if len(unknown) < len(lookup.unknown) / 4 or len(unknown) <= MOST_IDS:
        matches = matches.filter(**{f"{photo}__in": among(unknown.tolist())})
    ids = np.fromiter(matches.values_list(photo, flat=True).iterator(chunk_size=50_000), np.int64)
    matched = np.zeros_like(lookup.unknown)
    matched[ids[ids < len(matched)]] = True
    return lookup.found | (matched & lookup.unknown)
