"""Finding the thumbnails that are lost or damaged, and making them again."""

import os
from pathlib import Path

from django.conf import settings

from retrieval.library import pictures
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job, Photo

_BATCH = 64


def broken(changed_since: float = 0) -> list[str]:
    """Digests of the photos that have a file to make one from. Older thumbnails are trusted."""
    readable = File.objects.filter(status=File.Status.READY, folder__offline=False)
    photos = Photo.objects.filter(pk__in=readable.values("photo"))
    wanted = set(photos.values_list("digest", flat=True))
    for shelf in (settings.HOME / "thumbnails").glob("??"):
        with os.scandir(shelf) as entries:
            for entry in entries:
                if (digest := entry.name.removesuffix(".jpg")) in wanted and (
                    entry.stat().st_ctime < changed_since or pictures.read_if_whole(Path(entry))
                ):
                    wanted.remove(digest)
    return sorted(wanted)


def mend_recent() -> None:
    """Queue those that are lost, or were damaged since the last time."""
    marker = settings.HOME / ".thumbnails-checked"
    since = marker.stat().st_mtime if marker.exists() else 0
    marker.touch()
    mend(broken(since))


def mend(digests: list[str]) -> None:
    starts = range(0, len(digests), _BATCH)
    remake.enqueue_many({"digests": digests[start : start + _BATCH]} for start in starts)


@task(Job.Priority.BULK, patience=settings.FILE_PATIENCE)
def remake(run: Run, digests: list[str]) -> None:
    for digest in digests:
        run.beat()
        pictures.thumbnail(digest)
