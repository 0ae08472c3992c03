"""How photos are named in TREC files and in a typed list of queries."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from django.db.models import QuerySet

from retrieval.library.errors import LibraryError
from retrieval.library.id_lists import among
from retrieval.library.keywords import name_key, name_stem
from retrieval.library.matching import namesakes
from retrieval.library.models import File, Photo
from retrieval.library.paths import below, legible

_DIGITS = 12
_QUALIFIER = re.compile(rf"~[0-9a-f]{{{_DIGITS}}}$")


def names_of(photo_ids: Iterable[int]) -> dict[int, str]:
    """Names without spaces: each photo's file name, and part of its digest if that is shared."""
    names = {pk: f"removed-{pk}" for pk in photo_ids}
    found = _photos(names).values_list("pk", "name", "digest")
    others = set(namesakes(name for _, name, _ in found)).difference(names)
    uses = Counter(name_key(name) for _, name, _ in found)
    uses.update(map(name_key, _photos(others).values_list("name", flat=True)))
    for pk, name, digest in found:
        is_clear = name and uses[name_key(name)] == 1
        names[pk] = quote(name) if is_clear else _qualified(quote(name), digest)
    return names


def photos_named(names: Collection[str], folder: str | None = None) -> dict[str, int]:
    """The ids of those that are found. A name is the end of a path, with or without its suffix.

    A photo's own name, which is that of its first file, goes before the names of copies.
    """
    spellings = _by_spelling(names)
    likely = _photos(namesakes(spellings))
    bare = {_QUALIFIER.sub("", each).rpartition("/")[2].partition(".")[0] for each in spellings}
    rows = likely.values_list("pk", "name")
    own = _photos(pk for pk, name in rows if name_key(name).partition(".")[0] in bare)
    found = _matches(names, own, folder)
    if others := [name for name in names if name not in found]:
        found |= _matches(others, likely, folder)
    return found


def photo_files(folder: str | None) -> Iterator[tuple[int, str]]:
    """Photo id and path of every indexed file in a folder, or in the library."""
    return _files(folder).values_list("photo", "path").iterator()


def _files(folder: str | None) -> QuerySet[File]:
    return File.objects.filter(*([below(folder)] if folder else []), photo__isnull=False)


def _qualified(name: str, digest: str) -> str:
    return f"{name}~{digest[:_DIGITS]}"


def _photos(ids: Iterable[int]) -> QuerySet[Photo]:
    return Photo.objects.filter(pk__in=among(ids))


def _by_spelling(names: Iterable[str]) -> dict[str, set[str]]:
    spelled = defaultdict(set)
    for name in names:
        for spelling in (name, unquote(name)):
            spelled[name_key(spelling)].add(name)
    return spelled


def _matches(names: Iterable[str], photos: QuerySet[Photo], folder: str | None) -> dict[str, int]:
    wanted, matches = _by_spelling(names), defaultdict(set)
    for photo, spelling in _spellings(photos, folder, set(map(name_stem, wanted))):
        for name in wanted.get(name_key(spelling), ()):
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
        if name_stem(whole := legible(path)) in stems:
            for spelling in (whole, whole.removesuffix(PurePosixPath(whole).suffix)):
                parts = spelling.split("/")
                yield from ((photo, "/".join(parts[start:])) for start in range(len(parts)))
    for photo, name, digest, origin in photos.values_list(
        "pk", "name", "digest", "origin"
    ).iterator():
        if name_stem(name) in stems:
            yield photo, _qualified(name, digest)
            if origin == Photo.Origin.RECORD:
                yield photo, name
