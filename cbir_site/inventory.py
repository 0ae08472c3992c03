"""The library's files as `photos` and the API list them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import QuerySet

from retrieval.batches import batched
from retrieval.concepts.detection_index import DetectorColumns
from retrieval.concepts.detectors import active_columns
from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Label
from retrieval.library.id_lists import among
from retrieval.library.models import File

Entries = list[dict[str, Any]]

_BATCH = 2_000


def describe_files(file_ids: Iterable[int]) -> Entries:
    files = File.objects.filter(pk__in=among(file_ids)).order_by("pk")
    return list(chain.from_iterable(describe_in_batches(files)))


def describe_in_batches(files: QuerySet[File]) -> Iterator[Entries]:
    """Takes a constant number of queries."""
    labelled: dict[int, list[str]] = defaultdict(list)
    labels = Label.objects.filter(photo__in=files.values("photo")).order_by("concept")
    for photo, concept in labels.values_list("photo", "concept__name"):
        labelled[photo].append(concept)
    columns = active_columns()
    fields = ("photo", "path", "status", "reason", "photo__width", "photo__height")
    for batch in batched(files.values_list(*fields).iterator(_BATCH), _BATCH):
        patches = detections({photo for photo, *_ in batch if photo}, columns)
        yield [
            {
                "id": photo,
                "path": path,
                "status": File.Status.FAILED if status == File.Status.UNSUPPORTED else status,
                "reason": reason or None,
                "width": width,
                "height": height,
                "labelled": labelled.get(photo, []),
                "patches": patches[photo],
            }
            for photo, path, status, reason, width, height in batch
        ]


def detections(
    photo_ids: Iterable[int], detectors: Mapping[str, DetectorColumns]
) -> dict[int, dict[str, str]]:
    """By photo and concept, 100 digits. Zeros would deny what a detector has yet to look for."""
    found: dict[int, dict[str, str]] = defaultdict(dict)
    ids = np.fromiter(photo_ids, np.int64)
    for concept, columns in detectors.items():
        seen = ids[columns.has(ids)]
        text = (columns.decisions(seen).astype(np.uint8) + ord("0")).tobytes().decode()
        for photo, start in zip(seen.tolist(), range(0, len(text), PATCHES), strict=True):
            found[photo][concept] = text[start : start + PATCHES]
    return found
