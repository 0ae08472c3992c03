"""Segmentation masks and their classes file, turned into labels on the grid of patches."""

import csv
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrieval.concepts.grid import NEGATIVE, PATCHES, POSITIVE, SIDE, UNKNOWN

# Pixels of this concept are labelled, and show none of the concepts that the file names.
OTHER = "other"
AND, DOUBT = " + ", "?"

# A figure that covers this share of the picture is present, though it may fill no patch.
PRESENCE_SHARE = 0.005

LARGEST_ID = 65_535
LARGEST_CLASSES_FILE = 5_000_000
LARGEST_MASK_PIXELS = 120_000_000

Mask = NDArray[np.unsignedinteger]


class MaskError(ValueError):
    """A mask or classes file cannot be used. The message says why."""


@dataclass(frozen=True)
class Classes:
    """The concept of each class id. Pixels with any other id are unlabelled.

    Where concepts overlap, an id stands for several: "sky + water + road?" shows sky and water,
    and says nothing about road.
    """

    concept_of: dict[int, str]

    @cached_property
    def meanings(self) -> dict[int, dict[str, int]]:
        """By id, the concepts for which it is POSITIVE or UNKNOWN; for the rest it is NEGATIVE."""
        return {
            number: {
                term.removesuffix(DOUBT): UNKNOWN if term.endswith(DOUBT) else POSITIVE
                for term in text.split(AND)
                if term != OTHER
            }
            for number, text in self.concept_of.items()
        }

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        """The only concepts that the masks say anything about, in the file's order."""
        return tuple(dict.fromkeys(name for meaning in self.meanings.values() for name in meaning))

    def renamed(self, names: Mapping[str, str]) -> "Classes":
        return Classes(
            {
                number: class_text({names[name]: value for name, value in meaning.items()})
                for number, meaning in self.meanings.items()
            }
        )


def class_text(meaning: Mapping[str, int]) -> str:
    """
    >>> class_text({"sky": POSITIVE, "grass": NEGATIVE, "road": UNKNOWN})
    'sky + road?'
    """
    endings = {POSITIVE: "", UNKNOWN: DOUBT}
    terms = [name + endings[value] for name, value in meaning.items() if value != NEGATIVE]
    return AND.join(terms) or OTHER


@dataclass(frozen=True, eq=False)
class MaskLabel:
    """What a mask says of one concept: POSITIVE, NEGATIVE or UNKNOWN per patch and as a whole."""

    patches: NDArray[np.int8]
    presence: int


@dataclass(frozen=True, eq=False)
class Areas:
    """Pixels per patch, each (100,): all, the labelled ones, each concept's, and its doubtful."""

    total: NDArray[np.int64]
    labelled: NDArray[np.int64]
    concepts: dict[str, NDArray[np.int64]]
    doubtful: dict[str, NDArray[np.int64]]

    def label(self, concept: str) -> MaskLabel:
        covered, labelled = self.concepts[concept], self.labelled - self.doubtful[concept]
        patches = np.where(2 * covered >= labelled, POSITIVE, NEGATIVE).astype(np.int8)
        patches[2 * labelled < self.total] = UNKNOWN
        if covered.sum() / self.total.sum() >= PRESENCE_SHARE:
            return MaskLabel(patches, POSITIVE)
        mostly_labelled = 2 * labelled.sum() >= self.total.sum()
        return MaskLabel(patches, NEGATIVE if mostly_labelled else UNKNOWN)


def mask_labels(mask: Mask, classes: Classes) -> dict[str, MaskLabel]:
    """Each concept's label.

    A patch is positive when the concept covers at least half of its labelled pixels, and unknown
    when less than half of it is labelled.
    """
    areas = measure(mask, classes)
    return {concept: areas.label(concept) for concept in classes.concepts}


def region_label(region: NDArray[np.bool_]) -> MaskLabel:
    """The label of a concept that covers exactly these pixels."""
    return mask_labels(region.astype(np.uint8), Classes({0: OTHER, 1: "region"}))["region"]


def measure(mask: Mask, classes: Classes) -> Areas:
    """Count the pixels of a mask of at least 10×10 by patch and concept."""
    ids, by_id = _count(mask)
    areas = {
        value: {concept: np.zeros(PATCHES, np.int64) for concept in classes.concepts}
        for value in (POSITIVE, UNKNOWN)
    }
    for number, counts in zip(ids, by_id, strict=True):
        for concept, value in classes.meanings.get(number, {}).items():
            areas[value][concept] += counts
    labelled = by_id[[number in classes.concept_of for number in ids]]
    return Areas(by_id.sum(axis=0), labelled.sum(axis=0), areas[POSITIVE], areas[UNKNOWN])


def _count(mask: Mask) -> tuple[list[int], NDArray[np.int64]]:
    """The ids that occur, and the (ids, 100) pixels of each. Band by band, to bound memory."""
    occurs = np.zeros(int(mask.max()) + 1, bool)
    occurs[mask] = True
    kind_of_id, kinds = occurs.cumsum() - 1, int(occurs.sum())
    rows, columns = (np.arange(length) * SIDE // length for length in mask.shape)
    bands = (kind_of_id[mask[rows == row]] + columns * kinds for row in range(SIDE))
    counts = np.array([np.bincount(band.ravel(), minlength=SIDE * kinds) for band in bands])
    return np.flatnonzero(occurs).tolist(), counts.reshape(PATCHES, kinds).T


def read_mask(file: Path | IO[bytes]) -> Mask:
    """The class id of every pixel of a grey or palette PNG."""
    try:
        with Image.open(file, formats=["PNG"]) as image:
            if min(image.size) < SIDE or image.width * image.height > LARGEST_MASK_PIXELS:
                raise MaskError(
                    f"The mask is {image.width}×{image.height} pixels; it must be between "
                    f"{SIDE}×{SIDE} and {LARGEST_MASK_PIXELS // 10**6} megapixels."
                )
            if image.mode not in {"1", "L", "P", "I;16"}:
                raise MaskError(
                    f"The mask is stored as {image.mode}; save it as a grey or palette PNG "
                    "with one class id per pixel."
                )
            # Pillow stretches grey of 2 and 4 bits over 0 to 255, which would change the ids.
            stretch = {"L;2": 85, "L;4": 17}.get(str(image.tile[0].args), 1) if image.tile else 1
            return np.asarray(image).astype(np.uint16) // stretch
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise MaskError("The mask is not a readable PNG file.") from error


def read_classes(data: bytes) -> Classes:
    """Read a table with the columns `id` and `concept`, as a spreadsheet may have saved it.

    >>> read_classes(b"My classes\\nID;Concept\\n1;Sky\\n2;other\\n").concepts
    ('sky',)
    """
    if len(data) > LARGEST_CLASSES_FILE:
        raise MaskError(f"The classes file is larger than {LARGEST_CLASSES_FILE // 10**6} MB.")
    concept_of: dict[int, str] = {}
    lines = data.decode("utf-8-sig", errors="replace").splitlines(keepends=True)
    for line, row in _rows(lines):
        where = f"Line {line} of the classes file"
        number, concept = row.get("id", ""), row.get("concept", "")
        whole = re.fullmatch(r"\+?(\d{1,5})([.,]0{1,2})?", number)
        if not whole or int(whole[1]) > LARGEST_ID:
            raise MaskError(f"{where}: the id “{number}” is not a number from 0 to {LARGEST_ID}.")
        if not concept:
            raise MaskError(f"{where} has no concept. Name one, or write “{OTHER}”.")
        if "\N{REPLACEMENT CHARACTER}" in concept:
            raise MaskError(f"{where} is not UTF-8. Save the file as “CSV UTF-8”.")
        if any(unicodedata.category(letter) == "Cc" for letter in concept):
            raise MaskError(f"{where} has a control character in its concept. Type it again.")
        if (earlier := concept_of.setdefault(int(whole[1]), concept)) != concept:
            raise MaskError(f"{where}: id {number} is “{concept}” here and “{earlier}” above.")
    classes = Classes(concept_of)
    if not classes.concepts:
        raise MaskError("The classes file names no concept.")
    return classes


def _rows(lines: list[str]) -> list[tuple[int, dict[str, str]]]:
    """The filled rows below the header, with their line numbers. The header shows the separator."""
    for separator in ",;\t|":
        reader = csv.reader([*lines, "\n", "\n"], delimiter=separator, skipinitialspace=True)
        try:
            table = [(reader.line_num, [plain(cell) for cell in row]) for row in reader]
        except csv.Error as error:
            raise MaskError(f"Line {reader.line_num} of the classes file: {error}.") from error
        for place, (_, header) in enumerate(table):
            if {"id", "concept"} <= set(header):
                if table[-1][1]:  # The empty lines that were added lie inside a cell.
                    opened = table[-2][0] + 1 if len(table) > 1 else 1
                    raise MaskError(f"Line {opened} of the classes file leaves a quote open.")
                return [
                    (line, dict(zip(header, cells, strict=False)))
                    for line, cells in table[place + 1 :]
                    if any(cells) and cells != header
                ]
    raise MaskError(
        "The classes file has no header row with the columns “id” and “concept”. "
        "If it does, save it as “CSV UTF-8”."
    )


def plain(cell: str) -> str:
    """A name as a classes file is taken to spell it."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split()).rstrip(".")
