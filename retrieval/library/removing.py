"""Removing a folder, and saying beforehand what would go with it."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, ProtectedError, QuerySet, RestrictedError, Sum
from django.template.defaultfilters import filesizeformat, pluralize

from retrieval.library import catalogue, terms
from retrieval.library.catching_up import stores
from retrieval.library.describing import rename_after_remaining_files
from retrieval.library.extraction import relist
from retrieval.library.folders import overlapping
from retrieval.library.id_lists import among
from retrieval.library.models import File, Folder, Photo
from retrieval.library.pictures import thumbnail_path
from retrieval.library.scanning import folder_lock
from retrieval.library.wording import present_files


def removal(folder: Folder) -> list[str]:
    """What removing a folder would do, in sentences."""
    files = folder.files.count() - folder.files.filter(status=File.Status.MISSING).count()
    photos = _held_only_by(folder)
    return [
        f"The library loses {files:,} file{pluralize(files)}, and searches lose "
        f"{photos:,} photo{pluralize(photos)} that no other folder holds.",
        "Their generated labels go too."
        if folder.kind == Folder.Kind.DEMO
        else "Labels and study answers are kept, and come back with the photos.",
        "Nothing in the folder itself is touched."
        if folder.kind == Folder.Kind.ORIGINALS
        else f"Tessera’s copies of these files ({_size(folder)}) are deleted for good.",
    ]


def _held_only_by(folder: Folder) -> int:
    """How many photos have all their files in it."""
    photos, certain = Photo.objects.all(), 0
    if overlapping(Path(folder.path)).count() == 1:  # Or a path would not tell whose file it is.
        rows = photos.aggregate(last=Max("pk", default=0))["last"] + 1
        lookup = terms.look_up_confined(folder.path, np.ones(rows, bool))
        photos = photos.filter(pk__in=among(np.flatnonzero(lookup.unknown).tolist()))
        certain = int(np.count_nonzero(lookup.found))
    files = present_files().filter(photo=OuterRef("pk"))
    here, elsewhere = Exists(files.filter(folder=folder)), Exists(files.exclude(folder=folder))
    return certain + photos.filter(here, ~elsewhere).count()


def _size(folder: Folder) -> str:
    files = folder.files.exclude(status=File.Status.MISSING)
    return filesizeformat(files.aggregate(size=Sum("size", default=0))["size"])


def remove_folder(folder: Folder) -> None:
    """Take its photos out of the results. Originals and labels stay; generated photos do not."""
    photos = set(folder.files.exclude(photo=None).values_list("photo", flat=True))
    with folder_lock(folder.pk), transaction.atomic():
        folder.delete()
        relist(photos)
        rename_after_remaining_files(photos)
        if folder.kind == Folder.Kind.DEMO:
            generated = Photo.objects.filter(origin=Photo.Origin.GENERATED)
            _delete_unless_protected(generated.filter(listed=False))
    catalogue.refresh(photos)
    if folder.kind != Folder.Kind.ORIGINALS:
        shutil.rmtree(folder.path, ignore_errors=True)


def _delete_unless_protected(photos: QuerySet[Photo]) -> None:
    """A photo that a study depends on stays, unlisted."""
    rows = []
    for photo in photos:
        with suppress(ProtectedError, RestrictedError):
            row = photo.pk
            photo.delete()
            rows.append(row)
            thumbnail_path(photo.digest).unlink(missing_ok=True)
    for store in stores():
        store.clear(rows)
