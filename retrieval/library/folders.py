"""Adding and moving folders."""

import os
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from retrieval.library import segments
from retrieval.library.errors import LibraryError
from retrieval.library.models import File, Folder
from retrieval.library.paths import below, legible, moved
from retrieval.library.scanning import folder_lock, scan
from retrieval.library.walking import reaches


def resolve(path: str | Path) -> Path:
    if not os.fspath(path):  # An unset shell variable, which must not mean the current folder.
        raise LibraryError("The name of a file or folder is empty.")
    # Path's own methods raise on an unknown user and on a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def add_folder(path: str | Path) -> Folder:
    """Queue a scan of this folder, or of the known one that contains it, and of any inside it."""
    path = resolve(path)
    around = Folder.objects.filter(path__in=[path, *path.parents]).order_by("-path")
    folder = next((each for each in around if reaches(each.path, path)), None)
    if not path.is_dir() and (folder is None or Path(folder.path) != path):
        raise LibraryError(f"{legible(path)} is not a folder.")
    if folder is None:
        _refuse_home(path)
        with transaction.atomic():
            folder, _ = Folder.objects.get_or_create(path=path)
            # An offline one stays apart, or its files would pass for deleted.
            within = Folder.objects.filter(below(path), kind=Folder.Kind.ORIGINALS, offline=False)
            inner = within.filter(pk__in=[f.pk for f in within if reaches(path, Path(f.path))])
            File.objects.filter(folder__in=inner).update(folder=folder)
            inner.delete()
    apart = Folder.objects.filter(below(path), kind=Folder.Kind.ORIGINALS)
    for each in (folder, *apart):
        scan.enqueue(folder=each.pk)
    return folder


def _refuse_home(path: Path) -> None:
    if path.is_relative_to(settings.HOME):
        raise LibraryError(f"{legible(path)} is inside Tessera's own home.")


def relocate(folder: Folder, path: str | Path) -> Folder:
    """Point a folder at the place where its files are now, without reading them again."""
    path = resolve(path)
    if folder.kind != Folder.Kind.ORIGINALS:
        raise LibraryError(f"{folder} moves with Tessera's home.")
    if not path.is_dir():
        raise LibraryError(f"{legible(path)} is not a folder.")
    _refuse_home(path)
    if other := overlapping(path).exclude(pk=folder.pk).first():
        raise LibraryError(f"{legible(path)} overlaps {other}, which the library already has.")
    files = folder.files.exclude(status=File.Status.MISSING)
    sample = [path / Path(file.path).relative_to(folder.path) for file in files[:1000]]
    if sample and not any(map(Path.exists, sample)):
        raise LibraryError(
            f"The files of {folder} are not there: there is no {legible(sample[0])}."
        )
    _repoint(folder, path)
    scan.enqueue(folder=folder.pk)
    return folder


def overlapping(path: Path) -> QuerySet[Folder]:
    return Folder.objects.filter(below(path) | Q(path__in=[path, *path.parents]))


def follow_home() -> None:
    """Uploads and demo photos move with the home, when it is copied or restored elsewhere."""
    for folder in Folder.objects.exclude(kind=Folder.Kind.ORIGINALS):
        if Path(folder.path) != (path := settings.HOME / folder.kind):
            _repoint(folder, path)


def _repoint(folder: Folder, path: Path) -> None:
    photos = folder.files.exclude(photo=None).values_list("photo", flat=True)
    with folder_lock(folder.pk), segments.changing(photos), transaction.atomic():
        # Where the places overlap, one file's new path may still be another's. No real path is
        # relative, so they all go by way of one that is.
        nested = path.is_relative_to(folder.path) or Path(folder.path).is_relative_to(path)
        for place in [Path(str(folder.pk)), path] if nested else [path]:
            folder.files.update(path=moved(folder.path, place))
            folder.path = str(place)
        folder.save(update_fields=["path"])


def own_folder(kind: Folder.Kind) -> Folder:
    """The folder of uploads or of demo photos, inside the home."""
    path = settings.HOME / kind.value
    path.mkdir(exist_ok=True)
    return Folder.objects.get_or_create(kind=kind, defaults={"path": path})[0]
