"""Importing CoPhIR's records: photos that are known only by their descriptors."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from django.db import transaction

from retrieval.batches import batched
from retrieval.library import catalogue, pictures
from retrieval.library.keywords import searchable
from retrieval.library.models import Feature, Photo
from retrieval.library.paths import legible
from retrieval.similarity.tables import MPEG7, MPEG7_TABLE
from retrieval.vision.mpeg7 import xml

_BATCH = 1000
_DESCRIBED = [
    "listed",
    "name",
    "title",
    "keywords",
    "comments",
    "link",
    "latitude",
    "longitude",
    "words",
]
_THUMBNAIL_SUFFIXES = (".jpg", ".jpeg", ".png", ".JPG")


@dataclass
class Tally:
    imported: int = 0
    updated: int = 0
    thumbnails: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)

    def fail(self, path: Path, reason: str) -> None:
        self.failed.append({"path": str(path), "reason": reason})


def read_file(path: Path) -> list[xml.Record]:
    """Raises XmlError, also for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return xml.read(file.read(xml.MAX_BYTES + 1))
    except OSError as error:
        raise xml.XmlError(f"It cannot be read: {error.strerror}.") from error


def record_files(paths: Sequence[Path]) -> Iterator[Path]:
    """The files named, and the XML files below the folders named."""
    for path in paths:
        found = path.rglob("[!.]*.[xX][mM][lL]") if path.is_dir() else [path]
        yield from (each for each in found if each.is_file())


def import_records(files: Iterable[Path], thumbnail_for: Callable[[Path], Path] = Path) -> Tally:
    """A record that is there already is updated. A thumbnail has the name of its record's file."""
    tally = Tally()
    for batch in batched(files, _BATCH):
        found: dict[str, tuple[Photo, bytes]] = {}
        for path in batch:
            try:
                records = read_file(path)
            except xml.XmlError as error:
                tally.fail(path, str(error))
                continue
            for record in records:
                photo = _photo(record, path)
                found[photo.digest] = photo, record.descriptors.to_bytes()
            if len(records) == 1:
                _take_thumbnail(thumbnail_for(path), photo.digest, tally)
        _store(found, tally)
    return tally


def remove_records() -> int:
    """Take all imported records out of searches. Judgements about them stay."""
    records = Photo.objects.filter(origin=Photo.Origin.RECORD, listed=True)
    ids = list(records.values_list("pk", flat=True))
    records.update(listed=False)
    catalogue.refresh(ids)
    return len(ids)


def digest_of(record: xml.Record, path: Path) -> str:
    source = record.uri or legible(path.stem)
    identity = record.flickr_id or f"{source} {record.descriptors.to_bytes().hex()}"
    return hashlib.sha256(f"record {identity}".encode()).hexdigest()


def _photo(record: xml.Record, path: Path) -> Photo:
    name = (
        record.flickr_id
        or unquote(record.uri.rpartition("/")[2]).replace("\0", "")
        or legible(path.stem)
    )
    # Pages show the link, so no other scheme may pass.
    links = (
        each
        for each in (record.page, record.uri)
        if each.lower().startswith(("http://", "https://"))
    )
    latitude, longitude = record.location or (None, None)
    return Photo(
        digest=digest_of(record, path),
        origin=Photo.Origin.RECORD,
        name=name,
        title=record.title,
        keywords=list(record.tags),
        comments=[text for text in (record.description, *record.comments) if text],
        link=next(links, ""),
        latitude=latitude,
        longitude=longitude,
        words=searchable(name, record.title, *record.tags),
    )


def _take_thumbnail(stem: Path, digest: str, tally: Tally) -> None:
    from retrieval.vision.decoding import UnreadableError, decode

    if path := next(filter(Path.is_file, map(stem.with_suffix, _THUMBNAIL_SUFFIXES)), None):
        try:
            with path.open("rb") as file:
                picture = decode(file, pictures.THUMBNAIL_SIDE)
        except (OSError, UnreadableError) as error:
            tally.fail(path, str(error))
        else:
            pictures.store_thumbnail(digest, picture.image)
            tally.thumbnails += 1


def _store(found: dict[str, tuple[Photo, bytes]], tally: Tally) -> None:
    with transaction.atomic():
        known = Photo.objects.filter(digest__in=found).count()
        Photo.objects.bulk_create(
            [photo for photo, _ in found.values()],
            update_conflicts=True,
            unique_fields=["digest"],
            update_fields=_DESCRIBED,
        )
        features = {photo.pk: data for photo, data in found.values()}
        Feature.objects.bulk_create(
            [
                Feature(photo_id=pk, name=MPEG7.name, version=MPEG7.version, data=data)
                for pk, data in features.items()
            ],
            update_conflicts=True,
            unique_fields=["photo", "name", "version"],
            update_fields=["data"],
        )
    MPEG7_TABLE.write(features)
    catalogue.refresh(features)
    tally.imported += len(found) - known
    tally.updated += known
