"""Giving a photo the names and metadata of its files."""

from collections.abc import Iterable, Sequence
from datetime import UTC
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from retrieval.library.id_lists import among
from retrieval.library.keywords import searchable
from retrieval.library.models import File, Photo

if TYPE_CHECKING:
    from retrieval.vision.metadata import Metadata

_NAMES_KEPT = 20  # A blank frame or a logo can have thousands of copies.


def describe(
    photo: Photo, file: File, said: "Metadata | None", others: Sequence[File] = ()
) -> Photo:
    """Take over what the file says, keeping what only the photo's other files may have said."""
    if said:
        for name in ("taken", "camera", "latitude", "longitude", "title"):
            value = getattr(said, name)
            if name == "taken" and value:
                value = value.replace(tzinfo=UTC)
            if value not in (None, "") or not others:
                setattr(photo, name, value)
        photo.keywords = list(dict.fromkeys([*(photo.keywords if others else []), *said.keywords]))
    names = [each.name for each in sorted([*others, file], key=lambda each: each.pk)]
    photo.name = names[0]
    photo.words = searchable(*names, photo.title, *photo.keywords)
    return photo


def describe_again(photo_id: int, file: File, said: "Metadata | None") -> None:
    """For a photo that is already stored. Call it in a transaction."""
    photo = Photo.objects.select_for_update(no_key=True).get(pk=photo_id)
    others = photo.files.filter(status=File.Status.READY).exclude(pk=file.pk).order_by("pk")
    describe(photo, file, said, list(others[:_NAMES_KEPT])).save()


def rename_after_remaining_files(photo_ids: Iterable[int]) -> None:
    """For photos that have lost a file, which may have named them. Call it in a transaction."""
    files = File.objects.filter(photo__in=among(photo_ids), status=File.Status.READY)
    names = dict(files.values_list("photo", "photo__name"))
    for photo, group in groupby(files.order_by("photo_id", "pk"), attrgetter("photo_id")):
        remaining = list(group)
        if all(file.name != names[photo] for file in remaining):
            describe_again(photo, remaining[0], None)
