"""The detectors in use, and what they have found."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from retrieval.concepts import built_in
from retrieval.concepts.detection_index import (
    DetectorColumns,
    open_detectors,
    shipped_table,
    table_of,
)
from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Concept, Detector
from retrieval.concepts.network import Detections
from retrieval.concepts.query_text import Vocabulary
from retrieval.library.id_lists import among
from retrieval.library.models import File
from retrieval.library.pipeline import Table
from retrieval.library.snapshots import once_per_snapshot

_CONCEPTS = Concept.objects.values_list("pk", "name", "aliases", "detector", "detector__digest")
_FILES = File.objects.values_list("photo", "digest")


def install_built_in() -> None:
    """Give the library the shipped concepts, unless it has them under whatever name."""
    installed = set(Detector.objects.filter(digest="").values_list("built_in", flat=True))
    for name in (name for name in built_in.CONCEPTS if name not in installed):
        with transaction.atomic():
            concept, _ = Concept.objects.get_or_create(
                name=name, defaults={"aliases": built_in.OTHER_NAMES[name]}
            )
            shipped = concept.detectors.create(built_in=name)
            Concept.objects.filter(pk=concept.pk, detector=None).update(detector=shipped)


@once_per_snapshot
def active() -> Mapping[str, Detector]:
    """By name, the detector of each concept that has one, with `.concept` loaded.

    Every search asks, so the rows are shared between callers: read them only.
    """
    return _active(repr(list(_CONCEPTS.all())))


@lru_cache(maxsize=1)
def _active(state: str) -> Mapping[str, Detector]:
    concepts = Concept.objects.select_related("detector")
    found = {}
    for concept in concepts.defer("detector__weights", "detector__report"):
        if concept.detector:
            concept.detector.concept = concept
            found[concept.name] = concept.detector
    return found


def vocabulary(detectors: Collection[Detector]) -> Vocabulary:
    concepts = [detector.concept for detector in detectors]
    return Vocabulary(
        {concept.name: concept.aliases for concept in concepts},
        with_presence={concept.name for concept in concepts if concept.has_presence},
    )


def tables() -> list[Table]:
    return [shipped_table(), *(table_of(each) for each in active().values() if each.taught)]


def active_columns(concepts: Collection[str] | None = None) -> dict[str, DetectorColumns]:
    """What the detectors in use have found, by concept: the named ones, or all."""
    detectors = {
        name: each for name, each in active().items() if concepts is None or name in concepts
    }
    return dict(zip(detectors, open_detectors(list(detectors.values())), strict=True))


def grids(
    photo_ids: Sequence[int], concepts: Collection[str] | None = None
) -> dict[str, NDArray[np.bool_]]:
    """The (n, 100) decisions for these photos, by concept."""
    return {name: each.decisions(photo_ids) for name, each in active_columns(concepts).items()}


@dataclass(frozen=True, eq=False)
class Seen:
    """Photos on which a detector's row in the index is no fair test.

    For `taught_on`, in ascending order, `out_of_fold` stands in. For `shipped_with` nothing can:
    the built-in detector was trained on them.
    """

    taught_on: NDArray[np.int64]
    out_of_fold: Detections
    shipped_with: NDArray[np.int64]


def seen(detector: Detector, photo_ids: Collection[int]) -> Seen:
    """Which of these photos the detector learned from."""
    wanted = set(photo_ids)
    shipped = shipped_with(wanted) if detector.built_in else set()
    rows = {}
    if detector.taught:
        rows = dict(detector.training_photos.values_list("photo", "out_of_fold"))
    ids = sorted((rows.keys() & wanted) - shipped)
    values = np.frombuffer(b"".join(rows[photo] for photo in ids), "<f4")
    values = values.reshape(-1, 1, PATCHES + 1)
    return Seen(
        taught_on=np.array(ids, np.int64),
        out_of_fold=Detections(values[..., :PATCHES], values[..., PATCHES]),
        shipped_with=np.array(sorted(shipped), np.int64),
    )


def shipped_with(photo_ids: Collection[int]) -> set[int]:
    """Those of the photos whose file was among the built-in detectors' training photos."""
    files = _FILES.filter(photo__in=among(photo_ids))
    has_seen = built_in.load().has_seen
    return {photo for photo, digest in files if has_seen(digest)}
