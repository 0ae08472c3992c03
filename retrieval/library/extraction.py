"""From a file to a searchable photo: decode once, extract, store, index."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from retrieval.library import catalogue, pictures, pipeline
from retrieval.library.jobs import MAX_ATTEMPTS, Run, task
from retrieval.library.keywords import searchable
from retrieval.library.models import Feature, File, Folder, Job, Photo
from retrieval.library.pipeline import Extractor

if TYPE_CHECKING:
    from retrieval.vision.decoding import Picture

BATCH = 32

_DESCRIBED = ["name", "taken", "camera", "latitude", "longitude", "title", "keywords", "words"]


@dataclass(frozen=True)
class _Reading:
    """What came of reading one file: a photo, saved or not, or the reason why there is none."""

    file: File
    digest: str = ""
    photo: Photo | None = None
    features: dict[Extractor, bytes] = field(default_factory=dict)
    reason: str = ""


def enqueue_files(file_ids: Iterable[int]) -> None:
    """Queue for extraction those of the files that no job covers yet."""
    active = extract.jobs.filter(state__in=Job.ACTIVE).values_list("arguments", flat=True)
    ids = sorted(set(file_ids).difference(*(arguments["files"] for arguments in active)))
    size = max(1, min(BATCH, len(ids) // (4 * settings.WORKERS)))  # So that all finish together.
    extract.enqueue_many({"files": ids[start : start + size]} for start in range(0, len(ids), size))


@task(Job.Priority.BULK, patience=settings.FILE_PATIENCE)
def extract(run: Run, files: list[int]) -> None:
    """Index a batch. After a crash its files are tried one by one, to find the one to blame."""
    if run.job.attempts > 1 and len(files) > 1:
        extract.enqueue_many({"files": [file]} for file in files)
    elif run.job.attempts == MAX_ATTEMPTS:
        reason = "Reading it crashed or hung a worker."
        _record([_Reading(file, reason=reason) for file in _wanted(files)])
    else:
        ingest(files, run.beat)


def ingest(file_ids: Sequence[int], beat: Callable[[], None]) -> None:
    readings = []
    for file in _wanted(file_ids):
        beat()
        readings.append(_read(file))
    _record(readings)


def _wanted(file_ids: Sequence[int]) -> list[File]:
    files = File.objects.filter(pk__in=file_ids).exclude(status=File.Status.MISSING)
    return list(files.select_related("folder").order_by("pk"))


def _read(file: File) -> _Reading:
    from retrieval.vision.decoding import UnreadableError, decode

    try:
        with Path(file.path).open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
            known = Photo.objects.filter(files__digest=digest).first()
            if known and not _lacking(known):
                return _Reading(file, digest, _described(known, file))
            content.seek(0)
            picture = decode(content)
    except UnreadableError as error:
        return _Reading(file, reason=str(error))
    except OSError as error:
        return _Reading(file, reason=f"It cannot be read: {error.strerror}.")
    photo = (
        known or Photo.objects.filter(digest=picture.digest).first() or _new_photo(picture, file)
    )
    pictures.store_thumbnail(photo.digest, picture.image)
    features = {extractor: extractor.extract(picture.image) for extractor in _lacking(photo)}
    return _Reading(file, digest, _described(photo, file, picture), features)


def _lacking(photo: Photo) -> list[Extractor]:
    stored = set(photo.features.values_list("name", "version")) if photo.pk else set()
    return [each for each in pipeline.extractors() if (each.name, each.version) not in stored]


def _new_photo(picture: "Picture", file: File) -> Photo:
    origin = Photo.Origin.GENERATED if file.folder.kind == Folder.Kind.DEMO else Photo.Origin.FILE
    return Photo(digest=picture.digest, origin=origin, width=picture.width, height=picture.height)


def _described(photo: Photo, file: File, picture: "Picture | None" = None) -> Photo:
    """Take over what the file says, keeping what only the photo's other files say."""
    others = (
        list(photo.files.filter(status=File.Status.READY).exclude(pk=file.pk)) if photo.pk else []
    )
    if picture:
        said = picture.metadata
        taken = said.taken and said.taken.replace(tzinfo=UTC)
        for name in ("taken", "camera", "latitude", "longitude", "title"):
            value = taken if name == "taken" else getattr(said, name)
            if value not in (None, "") or not others:
                setattr(photo, name, value)
        photo.keywords = list(dict.fromkeys([*(photo.keywords if others else []), *said.keywords]))
    names = [each.name for each in [*others, file]]
    photo.name = names[0]
    photo.words = searchable(*names, photo.title, *photo.keywords)
    return photo


def _record(readings: Sequence[_Reading]) -> None:
    """Store a batch in one transaction, and then publish it to the index."""
    with transaction.atomic():
        still_wanted = {file.pk: file for file in _wanted([each.file.pk for each in readings])}
        readings = [each for each in readings if _same_version(each.file, still_wanted)]
        ids = _save_photos([each.photo for each in readings if each.photo])
        features = [
            (extractor, ids[each.photo.digest], data)
            for each in readings
            if each.photo
            for extractor, data in each.features.items()
        ]
        Feature.objects.bulk_create(
            (
                Feature(photo_id=photo, name=by.name, version=by.version, data=data)
                for by, photo, data in features
            ),
            ignore_conflicts=True,
        )
        for each in readings:
            File.objects.filter(pk=each.file.pk).update(
                status=File.Status.READY if each.photo else File.Status.FAILED,
                reason=each.reason,
                digest=each.digest,
                photo=ids[each.photo.digest] if each.photo else None,
                read_at=timezone.now(),
            )
        # The old path of a file that was only moved is no loss to report.
        File.objects.filter(status=File.Status.MISSING, photo__in=ids.values()).delete()
        touched = {*ids.values(), *(each.file.photo_id for each in readings if each.file.photo_id)}
        relist(touched)
    for table in pipeline.tables():
        table.write({photo: data for by, photo, data in features if by == table.source})
    catalogue.refresh(touched)


def _same_version(file: File, current: dict[int, File]) -> bool:
    """False if a scan saw the file change while it was being read."""
    now = current.get(file.pk)
    return now is not None and (now.size, now.modified_ns) == (file.size, file.modified_ns)


def _save_photos(photos: Sequence[Photo]) -> dict[str, int]:
    """Ids by digest. Another worker may be saving the same picture from another file."""
    Photo.objects.bulk_update([photo for photo in photos if photo.pk], _DESCRIBED)
    Photo.objects.bulk_create([photo for photo in photos if not photo.pk], ignore_conflicts=True)
    saved = Photo.objects.filter(digest__in=[photo.digest for photo in photos])
    return dict(saved.values_list("digest", "pk"))


def relist(photo_ids: Iterable[int]) -> None:
    """A photo is listed for as long as it has a file. Refresh the catalogue after the commit."""
    files = File.objects.filter(photo=OuterRef("pk")).exclude(status=File.Status.MISSING)
    ids = list(photo_ids)
    for start in range(0, len(ids), 10_000):
        Photo.objects.filter(pk__in=ids[start : start + 10_000]).update(listed=Exists(files))
