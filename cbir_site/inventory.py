"""The library's files as `photos` and the API list them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from retrieval.concepts.detectors import grids
from retrieval.concepts.models import Label
from retrieval.library.models import File


def describe_files(files: Sequence[File]) -> list[dict[str, Any]]:
    """Takes files with their photos loaded, and a constant number of queries."""
    ids = sorted({file.photo_id for file in files if file.photo_id})
    labelled: dict[int | None, list[str]] = defaultdict(list)
    labels = Label.objects.filter(photo__in=ids).order_by("concept")
    for photo, concept in labels.values_list("photo", "concept__name"):
        labelled[photo].append(concept)
    patches: dict[int | None, dict[str, str]] = defaultdict(dict)
    for concept, decisions in grids(ids).items():
        for photo, digits in zip(ids, decisions.astype(np.uint8) + ord("0"), strict=True):
            patches[photo][concept] = digits.tobytes().decode()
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
