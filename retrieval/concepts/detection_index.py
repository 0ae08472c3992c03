"""Detections in the column index: one table for the shipped detectors, one for each taught one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import ArrayLike, NDArray

from retrieval.batches import batched
from retrieval.concepts import built_in, evidence
from retrieval.concepts.grid import PATCHES, Place
from retrieval.concepts.models import Detector
from retrieval.concepts.network import Detections, Network
from retrieval.library.backbone import BACKBONE
from retrieval.library.columns import Columns, resized
from retrieval.library.pipeline import Table
from retrieval.library.snapshots import once_per_snapshot
from retrieval.vision.features import Features

# Change it with the fields below, or with the codes of `evidence`.
LAYOUT_VERSION = 1
TAUGHT_PREFIX = "taught-"
_SHARE = 64  # Photos for one thread: more than a batch of indexing, whose cores are all busy.


@dataclass(frozen=True)
class DetectorColumns:
    """One detector's part of a table. Arrays are by photo id; mind `columns.present`."""

    columns: Columns
    output: int

    def codes(self, place: Place) -> evidence.Codes:
        return self._field(place)

    @property
    def presence_codes(self) -> evidence.Codes:
        return self._field("presence")

    @property
    def packed_grids(self) -> NDArray[np.uint8]:
        """(rows, 13): the 100 decisions as `np.packbits` leaves them."""
        return self._field("grid") if self.columns.rows else np.zeros((0, 13), np.uint8)

    def has(self, photo_ids: ArrayLike) -> NDArray[np.bool_]:
        ids = np.asarray(photo_ids, np.int64)
        return resized(self.columns.present, int(ids.max(initial=-1)) + 1)[ids]

    def decisions(self, photo_ids: ArrayLike) -> NDArray[np.bool_]:
        """(n, 100). Nothing is detected in a photo that has no row yet."""
        ids = np.asarray(photo_ids, np.int64)
        decisions, known = np.zeros((len(ids), PATCHES), bool), self.has(ids)
        decisions[known] = np.unpackbits(self.packed_grids[ids[known]], axis=1, count=PATCHES)
        return decisions

    def _field(self, name: str) -> NDArray[Any]:
        if not self.columns.rows:
            return np.zeros(0, np.uint16)
        return self.columns[f"{self.output}.{name}"]


def open_detectors(detectors: Sequence[Detector]) -> list[DetectorColumns]:
    """Each detector's columns. The shipped ones share one view of their table."""
    shipped = _open_shipped()
    return [
        DetectorColumns(table_of(detector).open(), 0)
        if detector.taught
        else DetectorColumns(shipped, built_in.CONCEPTS.index(detector.built_in))
        for detector in detectors
    ]


@once_per_snapshot
def _open_shipped() -> Columns:
    return shipped_table().open()


def shipped_table() -> Table:
    network = built_in.load().network
    compute = partial(_compute, lambda: network)
    return Table("built-in", f"{LAYOUT_VERSION}-{network.digest}", BACKBONE, compute)


def table_of(detector: Detector) -> Table:
    """After a change of features, a taught detector keeps to the old ones until it is retaught."""
    if not detector.taught:
        return shipped_table()
    source = replace(BACKBONE, version=detector.feature_version)
    compute = partial(_compute, lambda: network_of(detector))
    return Table(f"{TAUGHT_PREFIX}{detector.digest}", str(LAYOUT_VERSION), source, compute)


def network_of(detector: Detector) -> Network:
    """With the detector's concept as its only output."""
    if detector.taught:
        return _taught_network(detector.digest)
    return built_in.load().network.only(detector.built_in)


@lru_cache(maxsize=64)
def _taught_network(digest: str) -> Network:
    weights = Detector.objects.filter(digest=digest).values_list("weights", flat=True)
    return Network.from_bytes(weights[0])


def _compute(network: Callable[[], Network], blobs: Sequence[bytes]) -> dict[str, NDArray[Any]]:
    """Filling a table is one job, so it would leave the other workers' cores idle."""
    shares = map(Features.stack, batched(blobs, _SHARE))
    with ThreadPoolExecutor(settings.WORKERS) as pool:
        parts = list(pool.map(network().detect, shares))
    patches = np.concatenate([part.patches for part in parts])
    return summaries(Detections(patches, np.concatenate([part.presence for part in parts])))


def summaries(detections: Detections) -> dict[str, NDArray[Any]]:
    """The fields of a table: 27 bytes per photo and concept."""
    fields: dict[str, NDArray[Any]] = {}
    for output, patches in enumerate(detections.patches.swapaxes(0, 1)):
        fields |= {f"{output}.{place}": evidence.summarise(patches, place) for place in Place}
        fields[f"{output}.presence"] = evidence.summarise_presence(detections.presence[:, output])
        fields[f"{output}.grid"] = np.packbits(patches >= 0.5, axis=1)
    return fields
