"""The library's files as `photos` and the API list them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from retrieval.concepts.detectors import active_columns
from retrieval.concepts.grid import PATCHES
from retrieval.concepts.models import Label
from retrieval.library.id_lists import among
from retrieval.library.models import File, Photo

_BATCH = 2_000
_NO_SIZE = {"width": None, "height": None}


def describe_all_files() -> Iterator[list[dict[str, Any]]]:
    """In batches, by path. No query stays open while a slow reader, such as a pager, has one."""
    files = File.objects.order_by("path").only("photo", "path", "status", "reason")
    last = ""
    while batch := list(files.filter(path__gt=last)[:_BATCH]):
        yield describe_files(batch)
        last = batch[-1].path


def describe_files(files: Sequence[File]) -> list[dict[str, Any]]:
    """Takes a constant number of queries."""
    ids = sorted({file.photo_id for file in files if file.photo_id})
    photos = Photo.objects.filter(pk__in=among(ids)).values_list("pk", "width", "height")
    sizes: dict[int | None, dict[str, int]] = {pk: {"width": w, "height": h} for pk, w, h in photos}
    labelled: dict[int | None, list[str]] = defaultdict(list)
    labels = Label.objects.filter(photo__in=among(ids)).order_by("concept")
    for photo, concept in labels.values_list("photo", "concept__name"):
        labelled[photo].append(concept)
    patches = detections(ids)
    return [
        {
            "id": file.photo_id,
            "path": file.path,
            "status": File.Status.FAILED if file.status == File.Status.UNSUPPORTED else file.status,
            "reason": file.reason or None,
            **sizes.get(file.photo_id, _NO_SIZE),
            "labelled": labelled[file.photo_id],
            "patches": patches[file.photo_id],
        }
        for file in files
    ]


def detections(photo_ids: Sequence[int]) -> dict[int | None, dict[str, str]]:
    """By photo and concept, 100 digits. Zeros would deny what a detector has yet to look for."""
    found: dict[int | None, dict[str, str]] = defaultdict(dict)
    ids = np.array(photo_ids, np.int64)
    for concept, columns in active_columns().items():
        seen = ids[columns.has(ids)]
        text = (columns.decisions(seen).astype(np.uint8) + ord("0")).tobytes().decode()
        for photo, start in zip(seen.tolist(), range(0, len(text), PATCHES), strict=True):
            found[photo][concept] = text[start : start + PATCHES]
    return found
