"""Labels as masks and a classes file that `importing` reads back unchanged."""

import io
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray
from PIL import Image

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, SIDE, UNKNOWN
from retrieval.concepts.labelling.matching import folded
from retrieval.concepts.labelling.notes import Note
from retrieval.concepts.masks import LARGEST_ID, class_text
from retrieval.concepts.models import Concept, Label
from retrieval.library.errors import LibraryError
from retrieval.library.locations import locations
from retrieval.library.models import Photo
from retrieval.library.paths import legible
from retrieval.spreadsheets import csv_parts

LONGEST_SIDE = 500
_UNLABELLED_ID = 0


def export(labels: QuerySet[Label]) -> Iterator[tuple[str, bytes]]:
    """Each file's relative path and content: a mask for every photo, then classes.csv."""
    labels = Label.objects.filter(pk__in=labels.order_by().values("pk"))
    concepts = dict(
        Concept.objects.filter(pk__in=labels.values("concept")).values_list("pk", "name")
    )
    if not concepts:
        raise LibraryError("There are no labels to export.")
    return _files(labels, concepts)


def _files(labels: QuerySet[Label], concepts: dict[int, str]) -> Iterator[tuple[str, bytes]]:
    numbering = _Numbering(list(concepts.values()))
    # Read at once: a query left open for the length of a download would see later writes.
    fields = ("photo", "concept", "patches", "presence", "choice")
    rows = list(labels.order_by("photo_id").values_list(*fields, named=True))
    photos = Photo.objects.only("digest", "name", "width", "height").in_bulk(
        {row.photo for row in rows}
    )
    names = _mask_names(photos)
    for photo_id, group in groupby(rows, lambda row: row.photo):
        photo, own = photos[photo_id], {concepts[row.concept]: row for row in group}
        note = Note(
            photo.digest,
            presence={name: row.presence for name, row in own.items()},
            choice={name: row.choice for name, row in own.items()},
        )
        ids = numbering.ids({name: row.patches for name, row in own.items()})
        yield f"masks/{names[photo_id]}", _png(ids, photo, note)
    yield "classes.csv", "".join(csv_parts(["id", "concept"], numbering.rows())).encode("utf-8-sig")


class _Numbering:
    """A class id for each combination of values that a patch is found to have."""

    def __init__(self, concepts: Sequence[str]) -> None:
        self.concepts = concepts
        self._ids = {np.full(len(concepts), UNKNOWN, np.int8).tobytes(): _UNLABELLED_ID}
        # Each concept alone comes first, so that one which no patch shows is named all the same.
        for values in np.where(np.eye(len(concepts) + 1, len(concepts)), POSITIVE, NEGATIVE):
            self._id(values.astype(np.int8))

    def ids(self, patches: dict[str, bytes]) -> list[int]:
        unlabelled = np.full(PATCHES, UNKNOWN, np.int8).tobytes()
        layers = b"".join(patches.get(name, unlabelled) for name in self.concepts)
        return [
            self._id(values) for values in np.frombuffer(layers, np.int8).reshape(-1, PATCHES).T
        ]

    def _id(self, values: NDArray[np.int8]) -> int:
        number = self._ids.setdefault(values.tobytes(), len(self._ids))
        if number > LARGEST_ID:
            raise LibraryError("These concepts overlap in too many ways. Export fewer at a time.")
        return number

    def rows(self) -> Iterator[tuple[int, str]]:
        for values, number in self._ids.items():
            if number != _UNLABELLED_ID:
                meaning = zip(self.concepts, np.frombuffer(values, np.int8).tolist(), strict=True)
                yield number, class_text(dict(meaning))


def _png(ids: list[int], photo: Photo, note: Note) -> bytes:
    grid = np.array(ids, np.uint8 if max(ids) < 256 else np.uint16).reshape(SIDE, SIDE)
    scale = min(1, LONGEST_SIDE / max(photo.width, photo.height, 1))
    size = [round(side * scale) for side in (photo.height, photo.width)]
    rows, columns = (np.arange(n) * SIDE // n for n in (size if min(size) >= SIDE else grid.shape))
    content = io.BytesIO()
    Image.fromarray(grid[rows][:, columns]).save(content, "PNG", pnginfo=note.to_chunk())
    return content.getvalue()


def _mask_names(photos: Mapping[int, Photo]) -> dict[int, str]:
    """The photos' own names, with the subfolders and extensions that tell them apart."""
    places = zip(photos, locations(list(photos)), strict=True)
    paths = {pk: PurePath(legible(place)) for pk, place in places}
    folders = [path.parent for path in paths.values() if path.is_absolute()]
    root = os.path.commonpath(folders) if folders else ""
    choices = {}
    for pk, path in paths.items():
        digest = photos[pk].digest
        relative = path.relative_to(root) if path.is_absolute() else PurePath(path.name or digest)
        choices[pk] = (str(relative.with_suffix("")), str(relative), digest)
    wanted = Counter(name for names in choices.values() for name in set(map(folded, names)))
    return {
        pk: next(f"{name}.png" for name in names if wanted[folded(name)] == 1)
        for pk, names in choices.items()
    }
