"""The library's files as `photos` and the API list them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from retrieval.concepts.detectors import active_columns
from retrieval.concepts.models import Label
from retrieval.library.models import File


def describe_files(files: Sequence[File]) -> list[dict[str, Any]]:
    """Takes files with their photos loaded, and a constant number of queries."""
    ids = sorted({file.photo_id for file in files if file.photo_id})
    labelled: dict[int | None, list[str]] = defaultdict(list)
    labels = Label.objects.filter(photo__in=ids).order_by("concept")
    for photo, concept in labels.values_list("photo", "concept__name"):
        labelled[photo].append(concept)
    patches = detections(ids)
    return [
        {
            "id": file.photo_id,
            "path": file.path,
            "status": File.Status.FAILED if file.status == File.Status.UNSUPPORTED else file.status,
            "reason": file.reason or None,
            "width": file.photo and file.photo.width,
            "height": file.photo and file.photo.height,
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
        rows = columns.decisions(seen).astype(np.uint8) + ord("0")
        for photo, digits in zip(seen.tolist(), rows, strict=True):
            found[photo][concept] = digits.tobytes().decode()
    return found
