"""A folder of masks, read as labels for the photos of another folder. Nothing is saved here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from PIL import Image

from retrieval.concepts.grid import POSITIVE, SIDE, UNKNOWN
from retrieval.concepts.labelling.matching import Likeness, NameMatcher
from retrieval.concepts.labelling.notes import Note, read_note
from retrieval.concepts.masks import Classes, Mask, MaskError, MaskLabel, mask_labels, read_mask
from retrieval.library.models import File, Photo
from retrieval.library.paths import below, legible
from retrieval.vision.source import Source

# Resizing rounds each side, and models pad a little. More than this is a crop or another photo.
_SHAPE_TOLERANCE = 0.03
_BY_DIGEST = Likeness(folders=1_000_000, same_depth=True, with_extension=True, exact=True)


@dataclass(frozen=True)
class Target:
    """A photo, and how surely a mask is meant for it."""

    photo_id: int
    width: int
    height: int
    likeness: Likeness
    path: Path | None = None


@dataclass(frozen=True)
class Reading:
    mask: Path
    target: Target
    labels: dict[str, MaskLabel]
    choices: Mapping[str, str]

    def agrees_with(self, other: "Reading") -> bool:
        return self.labels.keys() == other.labels.keys() and all(
            np.array_equal(label.patches, other.labels[name].patches)
            for name, label in self.labels.items()
        )


class MaskFolder:
    """`names` gives the library's name for each of the concepts of `classes`."""

    def __init__(
        self, photos: Path, masks: Path, classes: Classes, names: Mapping[str, str]
    ) -> None:
        self.photos, self.masks, self.names = photos, masks, names
        self.classes = classes.renamed(names)
        files = File.objects.filter(below(photos)).exclude(status=File.Status.MISSING)
        rows: Iterable[Any] = files.values_list(
            "path", "status", "photo", "photo__width", "photo__height"
        )
        self._files = {
            PurePath(path).relative_to(photos): facts
            for path, *facts in rows
            # Masks that are kept among the photos have been indexed with them.
            if not (path.lower().endswith(".png") and self._holds_masks(PurePath(path)))
        }
        self._matcher = NameMatcher(self._files)

    def _holds_masks(self, path: PurePath) -> bool:
        return path.is_relative_to(self.masks) and self.masks.is_relative_to(self.photos)

    def is_photo(self, path: Path) -> bool:
        return path.is_relative_to(self.photos) and path.relative_to(self.photos) in self._files

    def read(self, path: Path) -> Reading:
        mask, note = read_mask(path), read_note(path)
        target = _by_digest(note) or self._by_name(path)
        presence = {self.names.get(name): value for name, value in note.presence.items()}
        labels = {}
        for name, label in mask_labels(_upright(mask, target), self.classes).items():
            if name in presence and POSITIVE not in label.patches:
                label = MaskLabel(label.patches, presence[name])
            if label.presence != UNKNOWN or (label.patches != UNKNOWN).any():
                labels[name] = label
        if not labels:
            ids = ", ".join(map(str, np.unique(mask)[:8]))
            raise MaskError(f"The classes file lists too few of its pixels’ ids ({ids}).")
        choices = {self.names.get(name, name): value for name, value in note.choice.items()}
        return Reading(path, target, labels, choices)

    def _by_name(self, mask: Path) -> Target:
        found = self._matcher.best(mask.relative_to(self.masks))
        if not found:
            raise MaskError("No photo in the folder has this name.")
        name = min(found)
        if len({self._files[each][1] for each in found}) > 1:
            raise MaskError(
                f"Its name fits {len(found)} photos, such as {legible(str(name))} and "
                f"{legible(str(max(found)))}. Name it {legible(str(name))}.png, for example."
            )
        status, photo_id, width, height = self._files[name]
        if status != File.Status.READY:
            raise MaskError(f"Its photo, {legible(str(name))}, could not be read.")
        return Target(photo_id, width, height, found[name], self.photos / name)


def _by_digest(note: Note) -> Target | None:
    photo = Photo.objects.filter(digest=note.digest).first() if note.digest else None
    return Target(photo.pk, photo.width, photo.height, _BY_DIGEST) if photo else None


def _upright(mask: Mask, target: Target) -> Mask:
    """A mask of any size will do, if it has the photo's shape as shown or as stored."""
    height, width = mask.shape
    if mask.shape == (SIDE, SIDE) or target.path is None or _same_shape(width, height, target):
        return mask
    if _same_shape(height, width, target) and (turn := _sideways_turn(target.path)) is not None:
        return np.asarray(Image.fromarray(mask).transpose(turn))
    raise MaskError(
        f"The mask is {width}×{height} pixels, which is not the shape of its photo "
        f"({target.width}×{target.height})."
    )


def _same_shape(width: int, height: int, target: Target) -> bool:
    stretch = width * target.height / (height * target.width)
    return abs(stretch - 1) <= _SHAPE_TOLERANCE + 0.5 / min(width, height)


def _sideways_turn(photo: Path) -> Image.Transpose | None:
    try:
        with Image.open(photo) as image:
            source = Source.of(image)
    except OSError:
        return None
    return source.turn if source.sideways else None
