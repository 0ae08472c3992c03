"""Adding and removing folders."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import ProtectedError, QuerySet

from retrieval.library import catalogue
from retrieval.library.errors import LibraryError
from retrieval.library.extraction import relist
from retrieval.library.models import File, Folder, Photo
from retrieval.library.paths import below, legible
from retrieval.library.pictures import thumbnail_path
from retrieval.library.scanning import scan


def resolve(path: str | Path) -> Path:
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111 (Path's raises on an unknown user)


def add_folder(path: str | Path) -> Folder:
    """Queue a scan of this folder, or of the known folder that contains it."""
    path = resolve(path)
    folder = Folder.objects.filter(path__in=[path, *path.parents]).first()
    if not path.is_dir() and (folder is None or Path(folder.path) != path):
        raise LibraryError(f"{legible(path)} is not a folder.")
    if folder is None:
        if path.is_relative_to(settings.HOME):
            raise LibraryError(f"{legible(path)} is inside Tessera's own home.")
        with transaction.atomic():
            folder, _ = Folder.objects.get_or_create(path=path)
            inner = Folder.objects.filter(below(path), kind=Folder.Kind.ORIGINALS)
            File.objects.filter(folder__in=inner).update(folder=folder)
            inner.delete()
    scan.enqueue(folder=folder.pk)
    return folder


def own_folder(kind: Folder.Kind) -> Folder:
    """The folder of uploads or of demo photos, inside the home."""
    path = settings.HOME / kind.value
    path.mkdir(exist_ok=True)
    return Folder.objects.get_or_create(kind=kind, defaults={"path": path})[0]


def remove_folder(folder: Folder) -> None:
    """Take its photos out of the results. Originals and labels stay; generated photos do not."""
    photos = set(folder.files.exclude(photo=None).values_list("photo", flat=True))
    with transaction.atomic():
        folder.delete()
        relist(photos)
        if folder.kind == Folder.Kind.DEMO:
            delete_unless_protected(Photo.objects.filter(origin=Photo.Origin.GENERATED))
    catalogue.refresh(photos)
    if folder.kind != Folder.Kind.ORIGINALS:
        shutil.rmtree(folder.path, ignore_errors=True)


def delete_unless_protected(photos: QuerySet[Photo]) -> None:
    """A photo that a study depends on stays, unlisted."""
    for photo in photos:
        with suppress(ProtectedError):
            photo.delete()
            thumbnail_path(photo.digest).unlink(missing_ok=True)
