"""How photos are named in TREC files and in a typed list of queries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import quote, unquote

from retrieval.library.errors import LibraryError
from retrieval.library.models import File, Photo
from retrieval.library.paths import below, legible

_DIGITS = 12


def names_of(photo_ids: Iterable[int]) -> dict[int, str]:
    """Names without spaces: each photo's file name, and part of its digest if that is shared."""
    wanted, found = set(photo_ids), {}
    uses: Counter[str] = Counter()
    for pk, name, digest in Photo.objects.values_list("pk", "name", "digest").iterator():
        uses[_key(name)] += 1
        if pk in wanted:
            found[pk] = name, digest
    names = {
        pk: quote(name) if name and uses[_key(name)] == 1 else _qualified(quote(name), digest)
        for pk, (name, digest) in found.items()
    }
    return {pk: names.get(pk, f"removed-{pk}") for pk in wanted}


def photos_named(names: Collection[str], folder: str | None = None) -> dict[str, int]:
    """The ids of those that are found. A name is the end of a path, with or without its suffix."""
    wanted = defaultdict(set)
    for name in names:
        for spelling in (name, unquote(name)):
            wanted[_key(spelling)].add(name)
    matches = defaultdict(set)
    for photo, spelling in _spellings(folder):
        for name in wanted.get(_key(spelling), ()):
            matches[name].add(photo)
    for name, photos in matches.items():
        if len(photos) > 1:
            raise LibraryError(
                f"{len(photos)} photos are called {name}. Put its folder before it: folder/{name}"
            )
    return {name: photos.pop() for name, photos in matches.items()}


def photo_files(folder: str | None) -> Iterator[tuple[int, str]]:
    """Photo id and path of every indexed file in a folder, or in the library."""
    files = File.objects.filter(*([below(folder)] if folder else []), photo__isnull=False)
    return files.values_list("photo", "path").iterator()


def _key(name: str) -> str:
    return normalize("NFC", name).replace("\\", "/").casefold()


def _qualified(name: str, digest: str) -> str:
    return f"{name}~{digest[:_DIGITS]}"


def _spellings(folder: str | None) -> Iterator[tuple[int, str]]:
    for photo, path in photo_files(folder):
        whole = legible(path)
        for spelling in (whole, whole.removesuffix(PurePosixPath(whole).suffix)):
            parts = spelling.split("/")
            yield from ((photo, "/".join(parts[start:])) for start in range(len(parts)))
    rows = Photo.objects.values_list("pk", "name", "digest", "origin")
    for photo, name, digest, origin in rows.iterator():
        yield photo, _qualified(name, digest)
        if origin == Photo.Origin.RECORD:
            yield photo, name
