"""Where photos are, for results that name them."""

from collections.abc import Iterable
from pathlib import Path

from retrieval.library.models import File, Photo
from retrieval.library.paths import below

_BATCH = 20_000


def locations(photo_ids: Iterable[int], folder: Path | None = None) -> dict[int, str]:
    """One absolute path per photo, inside `folder` if given; for an imported record, its link."""
    ids = list(photo_ids)
    files = File.objects.exclude(status=File.Status.MISSING).order_by("-folder__offline", "-pk")
    files = files.filter(below(folder)) if folder else files
    found: dict[int, str] = {}
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        found.update(files.filter(photo__in=batch).values_list("photo", "path"))
        others = Photo.objects.filter(pk__in=[pk for pk in batch if pk not in found])
        found.update(
            (pk, link or name) for pk, link, name in others.values_list("pk", "link", "name")
        )
    return found
