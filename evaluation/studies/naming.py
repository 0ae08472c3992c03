"""How photos are named in TREC files and in a typed list of queries."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import quote, unquote
from zlib import crc32

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from retrieval.library.catalogue import open_catalogue
from retrieval.library.errors import LibraryError
from retrieval.library.models import File, Photo
from retrieval.library.paths import below, legible

_DIGITS = 12
_QUALIFIER = re.compile(rf"~[0-9a-f]{{{_DIGITS}}}$")
_BATCH = 10_000


def names_of(photo_ids: Iterable[int]) -> dict[int, str]:
    """Names without spaces: each photo's file name, and part of its digest if that is shared."""
    names = {pk: f"removed-{pk}" for pk in photo_ids}
    found = [
        row for some in _batches(list(names)) for row in some.values_list("pk", "name", "digest")
    ]
    uses = Counter(_key(name) for _, name, _ in found)
    others = [pk for pk in _namesakes(name for _, name, _ in found) if pk not in names]
    for some in _batches(others):
        uses.update(map(_key, some.values_list("name", flat=True)))
    for pk, name, digest in found:
        is_clear = name and uses[_key(name)] == 1
        names[pk] = quote(name) if is_clear else _qualified(quote(name), digest)
    return names


def photos_named(names: Collection[str], folder: str | None = None) -> dict[str, int]:
    """The ids of those that are found. A name is the end of a path, with or without its suffix.

    A photo's own name, which is that of its first file, goes before the names of copies.
    """
    likely = _namesakes(
        _QUALIFIER.sub("", spelling).rpartition("/")[2] for spelling in _by_spelling(names)
    )
    found = _matches(names, _batches(likely), folder)
    if others := [name for name in names if name not in found]:
        found |= _matches(others, [Photo.objects.all()], folder)
    return found


def photo_files(folder: str | None) -> Iterator[tuple[int, str]]:
    """Photo id and path of every indexed file in a folder, or in the library."""
    return _files(folder).values_list("photo", "path").iterator()


def _files(folder: str | None) -> QuerySet[File]:
    return File.objects.filter(*([below(folder)] if folder else []), photo__isnull=False)


def _key(name: str) -> str:
    return normalize("NFC", name).replace("\\", "/").casefold()


def _stem(name: str) -> str:
    """What all the spellings of a name have in common."""
    return _key(name).rpartition("/")[2].partition(".")[0].partition("~")[0]


def _qualified(name: str, digest: str) -> str:
    return f"{name}~{digest[:_DIGITS]}"


def _batches(ids: list[int]) -> Iterator[QuerySet[Photo]]:
    return (Photo.objects.filter(pk__in=ids[at : at + _BATCH]) for at in range(0, len(ids), _BATCH))


def _hash(name: str) -> int:
    return crc32(normalize("NFC", name).casefold().partition(".")[0].encode(errors="replace"))


@lru_cache(maxsize=1)
def _name_hashes(revision: str) -> NDArray[np.void]:
    rows = Photo.objects.values_list("pk", "name").iterator(chunk_size=50_000)
    return np.fromiter(
        ((pk, _hash(name)) for pk, name in rows), [("id", np.int64), ("hash", np.uint32)]
    )


def _namesakes(names: Iterable[str]) -> list[int]:
    """Every photo that has one of these names but for its suffix, and now and then another."""
    if not (wanted := [_hash(name) for name in names]):
        return []
    known = _name_hashes(open_catalogue().revision)
    # Several times as fast as `np.isin`, which would sort them all.
    sieve = np.zeros(2**20, bool)
    sieve[np.array(wanted) % len(sieve)] = True
    sieved = known[sieve[known["hash"] % len(sieve)]]
    return sieved["id"][np.isin(sieved["hash"], wanted)].tolist()


def _by_spelling(names: Iterable[str]) -> dict[str, set[str]]:
    spelled = defaultdict(set)
    for name in names:
        for spelling in (name, unquote(name)):
            spelled[_key(spelling)].add(name)
    return spelled


def _matches(
    names: Iterable[str], batches: Iterable[QuerySet[Photo]], folder: str | None
) -> dict[str, int]:
    wanted, matches = _by_spelling(names), defaultdict(set)
    stems = set(map(_stem, wanted))
    for photos in batches:
        for photo, spelling in _spellings(photos, folder, stems):
            for name in wanted.get(_key(spelling), ()):
                matches[name].add(photo)
    for name, ids in matches.items():
        if len(ids) > 1:
            raise LibraryError(
                f"{len(ids)} photos are called {name}. Put its folder before it: folder/{name}"
            )
    return {name: ids.pop() for name, ids in matches.items()}


def _spellings(
    photos: QuerySet[Photo], folder: str | None, stems: set[str]
) -> Iterator[tuple[int, str]]:
    files = _files(folder).filter(photo__in=photos)
    for photo, path in files.values_list("photo", "path").iterator():
        if _stem(whole := legible(path)) in stems:
            for spelling in (whole, whole.removesuffix(PurePosixPath(whole).suffix)):
                parts = spelling.split("/")
                yield from ((photo, "/".join(parts[start:])) for start in range(len(parts)))
    for photo, name, digest, origin in photos.values_list(
        "pk", "name", "digest", "origin"
    ).iterator():
        if _stem(name) in stems:
            yield photo, _qualified(name, digest)
            if origin == Photo.Origin.RECORD:
                yield photo, name
