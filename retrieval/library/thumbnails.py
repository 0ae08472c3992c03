"""Finding the thumbnails that are lost or damaged, and making them again."""

from django.conf import settings

from retrieval.library import pictures
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job, Photo
from retrieval.library.paths import entries_of

_BATCH = 64


def broken(changed_since: float = 0) -> list[str]:
    """Digests of the photos that have a file to make one from. Older thumbnails are trusted."""
    photos = Photo.objects.exclude(origin=Photo.Origin.RECORD).values_list("digest", flat=True)
    suspects = set(photos)
    for shelf in (settings.HOME / "thumbnails").glob("??"):
        with entries_of(shelf) as entries:
            for entry in entries:
                if (digest := entry.name.removesuffix(".jpg")) in suspects and (
                    entry.stat().st_ctime < changed_since
                    or pictures.read_if_whole(shelf / entry.name)
                ):
                    suspects.remove(digest)
    if not suspects:
        return []
    readable = File.objects.filter(status=File.Status.READY, folder__offline=False)
    return sorted(suspects.intersection(photos.filter(pk__in=readable.values("photo"))))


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
