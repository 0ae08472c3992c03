"""Bringing the database's list of files in line with a folder."""

import os
import time
from collections.abc import Collection, Iterable
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote, unquote

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from retrieval.batches import batched
from retrieval.library import catalogue
from retrieval.library.describing import rename_after_remaining_files
from retrieval.library.extraction import enqueue_files, relist
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Folder, Job
from retrieval.library.paths import ENCODING, RAW_PATH, legible
from retrieval.library.walking import Listing, walk
from retrieval.vision.formats import VIDEO_SUFFIXES

SETTLING = timedelta(seconds=30)  # A file this fresh may still be being copied.
_BATCH = 5000
_PROBLEMS_SHOWN = 20


def folder_lock(folder: int) -> FileLock:
    """Held from listing to recording, or an older listing could overrule a newer one."""
    return FileLock(settings.HOME / "locks" / f"folder-{folder}")


@task(Job.Priority.PLANNING)
def scan(run: Run, folder: int) -> None:
    with folder_lock(folder):
        if root := Folder.objects.filter(pk=folder).first():
            _scan(root, run)


def _scan(root: Folder, run: Run) -> None:
    # Read before the walk, so that an upload which arrives during it does not pass for gone.
    files = root.files.exclude(status=File.Status.MISSING)
    known = list(files.values_list(RAW_PATH, "size", "modified_ns"))
    others = Folder.objects.exclude(pk=root.pk).values_list("path", flat=True)
    avoid = [*others, str(settings.HOME)] if root.kind == Folder.Kind.ORIGINALS else []
    listing = walk(root.path, avoid, run.beat)

    new, absent = _compare(listing, known)
    # An unmounted drive looks like an empty folder, and must not cost its photos.
    offline = bool(absent) and not listing.files
    away = _drives_away(root, listing, absent)
    problems = listing.unreadable | dict.fromkeys(away, "It is offline; its photos stay searchable")
    if not offline:
        unseen = tuple(path + os.sep for path in problems)
        _forget([path for path in absent if not (path + os.sep).startswith(unseen)])
        note_files(root, new)
        enqueue_files(root.files.filter(status=File.Status.PENDING).values_list("pk", flat=True))

    now = time.time()
    copying = any(abs(now - moment / 1e9) < SETTLING.seconds for _, moment in new.values())
    interval = timedelta(minutes=settings.RESCAN_MINUTES)
    lines = [f"{legible(path)}: {reason}." for path, reason in sorted(problems.items())]
    Folder.objects.filter(pk=root.pk).update(
        offline=offline,
        problem="\n".join(lines[:_PROBLEMS_SHOWN]),
        mounts=sorted(_stored(root, path) for path in listing.mounts | away),
        scanned_at=timezone.now(),
        next_scan_at=timezone.now() + (min(SETTLING, interval) if copying else interval),
    )


def _compare(
    listing: Listing, known: Iterable[tuple[bytes, int, int]]
) -> tuple[dict[str, tuple[int, int]], list[str]]:
    """The files that are new or changed, and the paths of those that are gone."""
    new, absent = dict(listing.files), []
    for raw, size, modified_ns in known:
        path = raw.decode(ENCODING, "surrogateescape")
        if (state := new.pop(path, None)) is None:
            absent.append(path)
        elif state != (size, modified_ns):
            new[path] = state
    return new, absent


def _drives_away(root: Folder, listing: Listing, absent: Collection[str]) -> set[str]:
    """Inner mount points and links that held photos, and now lead nowhere."""
    mounted = {
        str(Path(root.path, unquote(text, errors="surrogateescape"))) for text in root.mounts
    }
    suspects = listing.dangling | (mounted - listing.mounts)
    emptied = suspects and suspects & _folders_of(absent)
    return emptied and emptied - _folders_of(listing.files)


def _folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of the paths, at any depth."""
    nearest = {path.rpartition(os.sep)[0] for path in paths}
    return nearest | {str(above) for folder in nearest for above in Path(folder).parents}


def _stored(root: Folder, path: str) -> str:
    """Relative, to outlive a move of the root; quoted, as JSON columns take only Unicode."""
    return quote(os.path.relpath(path, root.path), errors="surrogateescape")


def _forget(paths: list[str]) -> None:
    """A file that held a photo is remembered, so that the photo is recognised if it turns up."""
    for batch in batched(paths, _BATCH):
        files = File.objects.filter(path__in=batch)
        with transaction.atomic():
            files.filter(photo=None).delete()
            files.update(status=File.Status.MISSING, reason="")
            photos = set(files.values_list("photo", flat=True))
            relist(photos)
            rename_after_remaining_files(photos)
        catalogue.refresh(photos)


def note_files(root: Folder, found: dict[str, tuple[int, int]]) -> None:
    """Record files as new or changed, by path with their size and time."""
    for batch in batched(sorted(found), _BATCH):
        File.objects.bulk_create(
            [_file(root, path, *found[path]) for path in batch],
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
    now = timezone.now()
    due = Folder.objects.filter(next_scan_at__lt=now, kind=Folder.Kind.ORIGINALS)
    later = now + timedelta(minutes=settings.RESCAN_MINUTES)
    for folder in due.values_list("pk", flat=True):
        if due.filter(pk=folder).update(next_scan_at=later):  # One supervisor wins.
            scan.enqueue(folder=folder)
