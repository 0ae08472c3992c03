"""The labelled folders that the built-in detectors learn from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrieval.concepts.built_in import CONCEPTS, BuiltIn
from retrieval.concepts.masks import OTHER, Classes, read_classes, read_mask
from retrieval.vision.decoding import Picture, decode
from retrieval.vision.formats import PHOTO_SUFFIXES

# One numbering for the masks of every source.
COMMON = Classes(dict(enumerate((*CONCEPTS, OTHER))))
OTHER_ID = len(CONCEPTS)
UNLABELLED_ID = 255

# A source's photos fall into four folds. The shipped network never trains on the first.
FOLDS = range(4)
HELD_OUT, *TRAINED_ON = FOLDS


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture, its mask in the `COMMON` numbering, and the concepts that the mask speaks of.

    `folds` are those of the photos that the picture is made from.
    """

    image: Image.Image
    mask: NDArray[np.uint8]
    concepts: tuple[str, ...]
    folds: frozenset[int]


@dataclass(frozen=True)
class Source:
    """A folder with images/, masks/ and classes.csv, or a plain folder of indoor pictures.

    Indoor pictures count as showing no concept, except foliage: rooms have plants.
    """

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def classes(self) -> Classes | None:
        file = self.folder / "classes.csv"
        return read_classes(file.read_bytes()) if file.exists() else None

    @cached_property
    def photos(self) -> list[Path]:
        folder = self.folder / "images" if self.classes else self.folder
        return sorted(path for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES)

    @cached_property
    def file_hashes(self) -> list[str]:
        return [hashlib.sha256(path.read_bytes()).hexdigest() for path in self.photos]

    @cached_property
    def folds(self) -> dict[Path, int]:
        """Chosen by content, so that adding or renaming photos moves none across."""
        hashes = zip(self.photos, self.file_hashes, strict=True)
        return {photo: int(digest, 16) % len(FOLDS) for photo, digest in hashes}

    @cached_property
    def training_photos(self) -> list[Path]:
        return [photo for photo in self.photos if self.folds[photo] != HELD_OUT]

    @cached_property
    def subjects(self) -> NDArray[np.str_]:
        """The first word of each file's name, such as "room" in room_012.jpg."""
        return np.array([photo.name.partition("_")[0] for photo in self.photos])

    def new_to(self, shipped: BuiltIn) -> NDArray[np.bool_]:
        """Which photos those detectors were never trained on."""
        return np.array([not shipped.has_seen(digest) for digest in self.file_hashes])

    def picture(self, photo: Path) -> Picture:
        with photo.open("rb") as file:
            return decode(file)

    def scene(self, photo: Path) -> Scene:
        image, folds = self.picture(photo).image, frozenset([self.folds[photo]])
        if self.classes is None:
            mask = np.full((image.height, image.width), OTHER_ID, np.uint8)
            return Scene(image, mask, tuple(name for name in CONCEPTS if name != "foliage"), folds)
        ids = read_mask(self.folder / "masks" / f"{photo.stem}.png")
        common = np.full(ids.shape, UNLABELLED_ID, np.uint8)
        for number in self.classes.concept_of.keys() & set(np.unique(ids).tolist()):
            concept = self.classes.concept_of[number]
            common[ids == number] = CONCEPTS.index(concept) if concept in CONCEPTS else OTHER_ID
        return Scene(image, resize_mask(common, image.size), self.classes.concepts, folds)


def resize_mask(mask: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    return np.asarray(Image.fromarray(mask).resize(size, Image.Resampling.NEAREST))
