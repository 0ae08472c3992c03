"""Finding the thumbnails that are lost or damaged, and making them again."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings

from retrieval.batches import batched
from retrieval.library import pictures, untouched
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job, Photo

_BATCH = 64
_CLOCK_SLACK = 1  # Seconds. The clock of files is coarser than ours.


def broken(trusted: Iterable[str] = ()) -> list[str]:
    """Digests of the photos that have a file to make one from. `trusted` ones are not read."""
    photos = Photo.objects.exclude(origin=Photo.Origin.RECORD).values_list("digest", flat=True)
    if suspects := set(photos).difference(trusted):
        readable = File.objects.filter(status=File.Status.READY, folder__offline=False)
        suspects.intersection_update(photos.filter(pk__in=readable.values("photo")))
    paths = ((digest, pictures.thumbnail_path(digest)) for digest in sorted(suspects))
    return [digest for digest, path in paths if not pictures.read_if_whole(path)]


@contextmanager
def mending_recent() -> Iterator[None]:
    """Round other work. Queues those that are lost, or were damaged since the last time."""
    marker, started = settings.HOME / ".thumbnails-checked", time.time() - _CLOCK_SLACK
    since = marker.stat().st_mtime if marker.exists() else 0
    script = [sys.executable, "-IS", untouched.__file__, f"{settings.HOME}/thumbnails", str(since)]
    # Should it fail, no thumbnail is trusted and all are read.
    with subprocess.Popen(script, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as listing:
        yield
        mend(broken(trusted=_digests(listing)))
    marker.touch()
    os.utime(marker, (started, started))


def _digests(listing: subprocess.Popen[bytes]) -> Iterator[str]:
    yield from os.fsdecode(listing.communicate()[0]).replace(".jpg", "").split("\0")


def mend(digests: list[str]) -> None:
    remake.enqueue_many({"digests": some} for some in batched(digests, _BATCH))


@task(Job.Priority.BULK, patience=settings.FILE_PATIENCE)
def remake(run: Run, digests: list[str]) -> None:
    for digest in digests:
        run.beat()
        pictures.thumbnail(digest)
