"""Bringing the database's list of files in line with a folder."""

import os
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from retrieval.library import catalogue
from retrieval.library.extraction import enqueue_files, relist
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Folder, Job
from retrieval.library.paths import legible
from retrieval.library.walking import Listing, walk
from retrieval.vision.formats import VIDEO_SUFFIXES

_BATCH = 5000


@task(Job.Priority.PLANNING)
def scan(run: Run, folder: int) -> None:
    root = Folder.objects.filter(pk=folder).first()
    if root is None:
        return
    listing = walk(root.path, settings.HOME, run.beat)
    # An unmounted drive looks like an empty folder, and must not cost its photos.
    offline = not listing.files and root.files.exclude(status=File.Status.MISSING).exists()
    if not offline:
        _record(root, listing)
    problems = [f"{legible(path)}: {reason}" for path, reason in listing.unreadable.items()]
    Folder.objects.filter(pk=folder).update(
        offline=offline, problem="\n".join(problems[:20]), scanned_at=timezone.now()
    )


def _record(root: Folder, listing: Listing) -> None:
    new = dict(listing.files)
    unreadable = tuple(folder + os.sep for folder in listing.unreadable)
    gone = {}
    known = root.files.values_list("path", "size", "modified_ns", "status", "pk", "photo")
    for path, size, modified_ns, status, pk, photo in known:
        if status == File.Status.MISSING:
            continue
        if path not in new:
            if not path.startswith(unreadable):
                gone[pk] = photo
        elif new[path] == (size, modified_ns):
            del new[path]
    photos = {photo for photo in gone.values() if photo}
    with transaction.atomic():
        ids = list(gone)
        for start in range(0, len(ids), _BATCH):
            files = File.objects.filter(pk__in=ids[start : start + _BATCH])
            files.filter(photo=None).delete()
            files.update(status=File.Status.MISSING)
        relist(photos)
    catalogue.refresh(photos)
    note_files(root, new)
    enqueue_files(root.files.filter(status=File.Status.PENDING).values_list("pk", flat=True))


def note_files(root: Folder, found: dict[str, tuple[int, int]]) -> None:
    """Record files as new or changed, by path with their size and time."""
    paths = sorted(found)
    for start in range(0, len(paths), _BATCH):
        File.objects.bulk_create(
            [_file(root, path, *found[path]) for path in paths[start : start + _BATCH]],
            update_conflicts=True,
            unique_fields=["path"],
            update_fields=["folder", "size", "modified_ns", "status", "reason"],
        )


def _file(root: Folder, path: str, size: int, modified_ns: int) -> File:
    file = File(folder=root, path=path, size=size, modified_ns=modified_ns)
    if path.lower().endswith(tuple(VIDEO_SUFFIXES)):
        file.status, file.reason = File.Status.UNSUPPORTED, "Videos are not supported."
    return file


def rescan_when_due() -> None:
    limit = timezone.now() - timedelta(minutes=settings.RESCAN_MINUTES)
    due = Folder.objects.filter(Q(scanned_at__lt=limit), kind=Folder.Kind.ORIGINALS)
    for folder in due.values_list("pk", flat=True):
        if due.filter(pk=folder).update(scanned_at=timezone.now()):  # One supervisor wins.
            scan.enqueue(folder=folder)
