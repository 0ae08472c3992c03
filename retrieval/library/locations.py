"""Where photos are, for results that name them."""

from collections.abc import Iterable
from pathlib import Path

from retrieval.library.id_lists import among
from retrieval.library.models import File, Photo
from retrieval.library.paths import ENCODING, RAW_PATH, below


def locations(photo_ids: Iterable[int], folder: Path | None = None) -> dict[int, str]:
    """One absolute path per photo, inside `folder` if given; for an imported record, its link.

    Of several, it is the oldest that is not offline.
    """
    ids = list(photo_ids)
    files = File.objects.exclude(status=File.Status.MISSING).filter(photo__in=among(ids))
    files = files.filter(below(folder)) if folder else files
    paths = files.order_by("-folder__offline", "-pk").values_list("photo", RAW_PATH)
    found = {photo: raw.decode(ENCODING, "surrogateescape") for photo, raw in paths}
    if len(found) < len(ids) and (others := set(ids) - found.keys()):
        rows = Photo.objects.filter(pk__in=among(others)).values_list("pk", "link", "name")
        found |= {pk: link or name for pk, link, name in rows}
    return found
