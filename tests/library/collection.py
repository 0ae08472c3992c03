"""Small folders of distinct photos, and what a library made of them."""

import numpy as np
from PIL import Image

from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.masks import region_label
from retrieval.concepts.models import Label
from retrieval.library import filters
from retrieval.library.models import File


def picture(seed):
    blots = np.random.default_rng(seed).integers(256, size=(6, 8, 3), dtype=np.uint8)
    return Image.fromarray(blots).resize((96, 72), Image.Resampling.BICUBIC)


def write(path, seed, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture(seed).save(path, "JPEG", **options)
    return path


def write_many(folder, count):
    for seed in range(count):
        write(folder / f"{seed:03}.jpg", seed)
    return folder


def label(photo):
    save_masks({photo.pk: {"sky": region_label(np.ones((10, 10), bool))}}, Label.Method.GENERATED)


def statuses(folder):
    prefix = len(str(folder)) + 1
    return {path[prefix:]: status for path, status in File.objects.values_list("path", "status")}


def searchable():
    return set(np.flatnonzero(filters.scope().mask).tolist())
