"""A copy of one of `libraries` with all that slows a `query` down.

Its made-up paths are 83 or 84 characters long, not all ASCII, and offline. Every tenth has a copy
in a folder that is online. Each concept has 2,450 labels.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.libraries import REAL, copy_of_library
from benchmarks.whole_library import shell
from tests.product import Product

_LONG = "Archiv der Bildredaktion/Aufträge/Österreich im Frühling"
_LABELLED_UP_TO = 12_000

_COPY_FILES = """
    INSERT INTO library_file (folder_id, path, size, modified_ns, status, reason, digest, photo_id)
    SELECT %s, CAST('/copies' || path AS BLOB), size, modified_ns, status, reason, digest, photo_id
    FROM library_file WHERE photo_id > %s AND photo_id %% 10 = 0
"""


@contextmanager
def awkward_library(size: int) -> Iterator[Product]:
    with copy_of_library(size) as product:
        shell(product, f"from {__name__} import alter; alter({size})")
        yield product


def alter(size: int) -> None:
    from django.db import connection

    from retrieval.library import segments
    from retrieval.library.models import File, Folder
    from retrieval.library.paths import below, moved

    File.objects.filter(below("/made-up")).update(path=moved("/made-up", f"/made-up/{_LONG}"))
    with connection.cursor() as cursor:
        cursor.execute(_COPY_FILES, [Folder.objects.create(path="/copies").pk, REAL])
    segments.catch_up(size + 1)
    _label_made_up_photos()


def _label_made_up_photos() -> None:
    """Those that took their detections from a labelled photo get its labels too."""
    from retrieval.concepts.detectors import active_columns
    from retrieval.concepts.grid import Place
    from retrieval.concepts.labelling.saving import Draft, save
    from retrieval.concepts.models import Label

    codes = [each.codes(Place.WHOLE)[:_LABELLED_UP_TO] for each in active_columns().values()]
    _, kinds = np.unique(codes, axis=1, return_inverse=True)
    drafts = {
        (twin, label.concept_id): (label.content, label.method, label.choice)
        for label in Label.objects.all()
        for twin in np.flatnonzero(kinds == kinds[label.photo_id]).tolist()
        if twin > REAL
    }
    save([Draft(*key, *rest) for key, rest in drafts.items()])
