"""From a file to a searchable photo: decode once, extract, store, index."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from retrieval.batches import batched
from retrieval.library import catalogue, pictures, pipeline
from retrieval.library.describing import describe, describe_again
from retrieval.library.errors import LibraryError
from retrieval.library.id_lists import among
from retrieval.library.jobs import MAX_ATTEMPTS, PATIENCE, Run, task
from retrieval.library.models import Feature, File, Folder, Job, Photo
from retrieval.library.paths import open_regular
from retrieval.library.pipeline import Extractor

if TYPE_CHECKING:
    from retrieval.vision.decoding import Picture
    from retrieval.vision.metadata import Metadata

BATCH = 32
RETRY = -1  # As a file's time, it makes the next scan see a change.


log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Reading:
    """What came of reading one file: a photo, saved or not, or the reason why there is none."""

    file: File
    digest: str = ""
    photo: Photo | None = None
    features: dict[Extractor, bytes] = field(default_factory=dict)
    said: "Metadata | None" = None
    reason: str = ""
    passing: bool = False  # The reason lies outside the file, which is worth another try.


def enqueue_files(file_ids: Iterable[int]) -> None:
    """Queue for extraction those of the files that no job covers yet."""
    active = extract.jobs.filter(state__in=Job.ACTIVE).values_list("arguments", flat=True)
    ids = sorted(set(file_ids).difference(*(arguments["files"] for arguments in active)))
    size = max(1, min(BATCH, len(ids) // (4 * settings.WORKERS)))  # So that all finish together.
    extract.enqueue_many({"files": some} for some in batched(ids, size))


@task(Job.Priority.BULK, patience=settings.FILE_PATIENCE)
def extract(run: Run, files: list[int], suspect: bool = False) -> None:
    """Index a batch. After a crash its files are tried one by one, to find the one to blame."""
    if run.job.attempts > 1 and not suspect:
        extract.enqueue_many({"files": [file], "suspect": True} for file in files)
    elif run.job.attempts == MAX_ATTEMPTS:
        reason = "Reading it crashed or hung a worker."
        _record([_Reading(file, reason=reason) for file in _wanted(files)])
    else:
        # Loading the model or waiting for the database takes time that is not the file's fault.
        ingest(files, run.beat, after_decoding=Run(run.job, PATIENCE).beat)


def ingest(
    file_ids: Sequence[int],
    beat: Callable[[], None],
    after_decoding: Callable[[], None] = lambda: None,
) -> None:
    readings = []
    for file in _wanted(file_ids):
        beat()
        try:
            readings.append(_read(file, after_decoding))
        except (LibraryError, OSError, DatabaseError):  # The model, the disk or the database.
            raise
        except Exception:
            log.exception("Extracting %s failed", file)
            readings.append(_Reading(file, reason="It could not be analysed; the log says why."))
    after_decoding()
    _record(readings)


def _wanted(file_ids: Sequence[int]) -> list[File]:
    files = File.objects.filter(pk__in=file_ids).exclude(status=File.Status.MISSING)
    return list(files.select_related("folder").order_by("pk"))


def _read(file: File, after_decoding: Callable[[], None]) -> _Reading:
    from retrieval.vision.decoding import UnreadableError, decode

    try:
        with open_regular(file.path) as content:
            opened = os.fstat(content.fileno())
            digest = hashlib.file_digest(content, "sha256").hexdigest()
            known = Photo.objects.filter(files__digest=digest).first()
            if known and not _lacking(known):
                return _Reading(file, digest, known)
            content.seek(0)
            picture = decode(content)
            if os.fstat(content.fileno()).st_mtime_ns != opened.st_mtime_ns:
                return _Reading(file, reason="It is still being written.", passing=True)
    except UnreadableError as error:
        return _Reading(file, reason=str(error))
    except OSError as error:
        return _Reading(file, reason=f"It cannot be read: {error.strerror}.", passing=True)
    after_decoding()
    photo = (
        known or Photo.objects.filter(digest=picture.digest).first() or _new_photo(picture, file)
    )
    pictures.store_thumbnail(photo.digest, picture.image)
    features = {extractor: extractor.extract(picture.image) for extractor in _lacking(photo)}
    return _Reading(file, digest, photo, features, picture.metadata)


def _lacking(photo: Photo) -> list[Extractor]:
    stored = set(photo.features.values_list("name", "version")) if photo.pk else set()
    return [each for each in pipeline.extractors() if (each.name, each.version) not in stored]


def _new_photo(picture: "Picture", file: File) -> Photo:
    origin = Photo.Origin.GENERATED if file.folder.kind == Folder.Kind.DEMO else Photo.Origin.FILE
    photo = Photo(digest=picture.digest, origin=origin, width=picture.width, height=picture.height)
    return describe(photo, file, picture.metadata)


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
                read_at=timezone.now(),
                **_link(each, ids),
            )
        _describe_known(readings, ids)
        # The old path of a file that was only moved is no loss to report.
        File.objects.filter(status=File.Status.MISSING, photo__in=ids.values()).delete()
        touched = {*ids.values(), *(each.file.photo_id for each in readings if each.file.photo_id)}
        relist(touched)
    for table in pipeline.tables():
        table.write({photo: data for by, photo, data in features if by == table.source})
    catalogue.refresh(touched)


def _describe_known(readings: Sequence[_Reading], ids: dict[str, int]) -> None:
    """Photos that were there before, or that another file brought at the same time."""
    counts = File.objects.filter(photo__in=ids.values()).values("photo").annotate(n=Count("pk"))
    shared = set(counts.filter(n__gt=1).values_list("photo", flat=True))
    for each in readings:
        if each.photo and (each.photo.pk or ids[each.photo.digest] in shared):
            describe_again(ids[each.photo.digest], each.file, each.said)


def _link(reading: _Reading, ids: dict[str, int]) -> dict[str, object]:
    if reading.passing:  # Whatever photo it held stays searchable meanwhile.
        return {"modified_ns": RETRY}
    return {"digest": reading.digest, "photo": ids[reading.photo.digest] if reading.photo else None}


def _same_version(file: File, current: dict[int, File]) -> bool:
    """False if a scan saw the file change while it was being read."""
    now = current.get(file.pk)
    return now is not None and (now.size, now.modified_ns) == (file.size, file.modified_ns)


def _save_photos(photos: Sequence[Photo]) -> dict[str, int]:
    """Ids by digest. Another worker may be saving the same picture from another file."""
    photos = sorted(photos, key=lambda photo: photo.digest)  # One order, so no deadlock.
    Photo.objects.bulk_create([photo for photo in photos if not photo.pk], ignore_conflicts=True)
    saved = Photo.objects.filter(digest__in=[photo.digest for photo in photos])
    return dict(saved.values_list("digest", "pk"))


def relist(photo_ids: Iterable[int]) -> None:
    """A photo is listed for as long as it has a file. Refresh the catalogue after the commit."""
    files = File.objects.filter(photo=OuterRef("pk")).exclude(status=File.Status.MISSING)
    Photo.objects.filter(pk__in=among(photo_ids)).update(listed=Exists(files))
