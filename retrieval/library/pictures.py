"""Thumbnails, which are stored, and previews, which are made on demand. Neither has metadata."""

import io
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from retrieval.batches import batched
from retrieval.library.jobs import Run, task
from retrieval.library.models import File, Job, Photo
from retrieval.library.paths import write_atomically
from retrieval.library.room import is_lack_of_room

if TYPE_CHECKING:
    from PIL.Image import Image

THUMBNAIL_SIDE = 360
THUMBNAIL_BYTES = 20_000
_INDEXED_SIDE = 500  # What indexing makes thumbnails from, so a remade one is the same.
PREVIEW_SIDE = 1600
PREVIEWS_CACHED = 2000
_PREVIEWS_PER_JOB = 50


def thumbnail_path(digest: str) -> Path:
    return settings.HOME / "thumbnails" / digest[:2] / f"{digest}.jpg"


def kept_path(digest: str) -> Path:
    return settings.HOME / "kept" / digest[:2] / f"{digest}.jpg"


def _jpeg(image: "Image", quality: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, comment=b"", xmp=b"")
    return _sealed(buffer.getvalue()[:-2])


def _sealed(body: bytes) -> bytes:
    """End a JPEG with a comment that holds its checksum, as damage inside one decodes silently."""
    return body + b"\xff\xfe\x00\x0a" + b"%08x" % zlib.crc32(body) + b"\xff\xd9"


def read_if_whole(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    return content if content == _sealed(content[: -len(_sealed(b""))]) else None


def store_thumbnail(digest: str, image: "Image") -> None:
    write_atomically(thumbnail_path(digest), _small_jpeg(image))


def _small_jpeg(image: "Image") -> bytes:
    from PIL.Image import Resampling

    small = image.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Resampling.HAMMING)
    for quality in (78, 60, 40, 20):
        if len(content := _jpeg(small, quality)) <= THUMBNAIL_BYTES:
            break
    return content


def original(photo: Photo) -> File | None:
    """A file of this photo that can be read right now. No query, if its files are prefetched."""
    ready = (file for file in photo.files.all() if file.status == File.Status.READY)
    by_age = sorted(ready, key=lambda file: file.pk)
    return next((file for file in by_age if _is_readable(file.path)), None)


def _is_readable(path: str) -> bool:
    # Path.is_file raises where a folder is closed to us, or its server is down.
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113


def read_original(photo: Photo, longest: int) -> "Image | None":
    from retrieval.vision.decoding import UnreadableError, decode

    if (file := original(photo)) is None:
        return None
    try:
        with Path(file.path).open("rb") as content:
            status = Path(file.path).stat()
            if (status.st_size, status.st_mtime_ns) != (file.size, file.modified_ns):
                return None  # It may show something else by now; the next scan will tell.
            return decode(content, longest).image
    except (OSError, UnreadableError):
        return None


def thumbnail(digest: str) -> bytes | None:
    """The stored thumbnail, made again from the original if it is lost or damaged."""
    path = thumbnail_path(digest)
    if content := read_if_whole(path):
        return content
    photo = Photo.objects.filter(digest=digest).first()
    if photo is None or (image := read_original(photo, _INDEXED_SIDE)) is None:
        return None
    content = _small_jpeg(image)
    _keep_if_there_is_room(path, content)
    return content


def preview(photo: Photo) -> bytes | None:
    """The photo at screen size; None if it was not kept and no original can be read."""
    cached = settings.HOME / "previews" / f"{photo.digest}.jpg"
    for path in (kept_path(photo.digest), cached):
        if content := read_if_whole(path):
            return content
    if (image := read_original(photo, PREVIEW_SIDE)) is None:
        return None
    content = _jpeg(image, 85)
    _keep_if_there_is_room(cached, content)
    _trim(cached.parent)
    return content


def _keep_if_there_is_room(path: Path, content: bytes) -> None:
    """A full disk is no reason not to show a picture."""
    try:
        write_atomically(path, content)
    except OSError as error:
        if not is_lack_of_room(error):
            raise


def _trim(cache: Path) -> None:
    if len(paths := list(cache.glob("*.jpg"))) > PREVIEWS_CACHED:
        with suppress(FileNotFoundError):  # Another request is trimming it.
            paths.sort(key=lambda path: path.stat().st_mtime)
            for path in paths[: PREVIEWS_CACHED // 4]:
                path.unlink()


def keep_viewable(photos: Sequence[int]) -> None:
    """Have these photos' previews kept for good, whatever becomes of their files."""
    keep_previews.enqueue_many({"photos": some} for some in batched(photos, _PREVIEWS_PER_JOB))


@task(Job.Priority.BULK)
def keep_previews(run: Run, photos: list[int]) -> None:
    for photo in Photo.objects.filter(pk__in=photos):
        run.beat()
        path = kept_path(photo.digest)
        if not read_if_whole(path) and (image := read_original(photo, PREVIEW_SIDE)):
            write_atomically(path, _jpeg(image, 85))
