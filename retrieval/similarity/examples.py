"""The picture that a search starts from: a library photo, a file, an upload or a part of one."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from retrieval.concepts import built_in, detectors
from retrieval.library import pictures
from retrieval.library.backbone import backbone
from retrieval.library.errors import LibraryError
from retrieval.library.models import Photo
from retrieval.similarity import cophir, query_pictures, records
from retrieval.similarity.crops import DESCRIBED_SIDE, Crop
from retrieval.similarity.describing import signature_of
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.tables import open_index
from retrieval.vision.features import Features
from retrieval.vision.mpeg7.xml import XmlError

if TYPE_CHECKING:
    from PIL.Image import Image

    from retrieval.vision.decoding import Picture


@dataclass(frozen=True, eq=False)
class Example:
    signatures: Signatures
    coverage: Mapping[str, float] = field(default_factory=dict)  # From 0 to 1, by concept.
    photo: Photo | None = None  # The library's photo, which is left out of its own results.
    crop: Crop | None = None
    indexed: bool = False  # The signatures are the index's, not made just now.

    def open_index(self) -> Index:
        return open_index(newest=not self.indexed)

    @property
    def richest_measure(self) -> str:
        return "default" if self.signatures.supports(BUILT_IN["default"]) else "cophir"


def of_photo(photo: Photo, crop: Crop | None = None) -> Example:
    if crop:
        content = pictures.preview(photo) or pictures.thumbnail(photo.digest)
        if content is None:
            raise LibraryError("There is no picture of this photo to crop.")
        return replace(_of_stored(content, crop), photo=photo)
    example = _indexed(photo)
    if not _is_complete(example) and (image := pictures.read_original(photo, DESCRIBED_SIDE)):
        return replace(_of_image(image), photo=photo)
    if example.signatures.records is None:
        raise LibraryError("This photo is not indexed yet, and its file cannot be read now.")
    return example


def of_file(file: BinaryIO, crop: Crop | None = None, *, learned: bool = True) -> Example:
    """Any picture, in the library or not. Without `learned` the image model is not loaded."""
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    photo = Photo.objects.filter(files__digest=digest).first()
    if photo and not crop and _is_complete(example := _indexed(photo)):
        return example
    picture = decoded(file)
    image = crop.cut(decoded(file, pictures.PREVIEW_SIDE).image) if crop else picture.image
    photo = photo or Photo.objects.filter(digest=picture.digest).first()
    return replace(_of_image(image, learned=learned), photo=photo, crop=crop)


def of_path(path: Path, crop: Crop | None = None, *, learned: bool = True) -> Example:
    """A picture, or the XML that describes one. Errors name the file."""
    try:
        if path.suffix.lower() != ".xml":
            with opened(path) as file:
                return of_file(file, crop, learned=learned)
        record, *others = cophir.read_file(path)
        if others or crop:
            raise LibraryError("A query in XML must describe one picture, and cannot be cropped.")
        photo = Photo.objects.filter(digest=cophir.digest_of(record, path)).first()
        return Example(Signatures(records.stack([record.descriptors])), photo=photo)
    except (LibraryError, XmlError) as error:
        raise LibraryError(f"{path}: {error}") from error


def of_upload(upload: UploadedFile, crop: Crop | None = None) -> Example:
    """For a single search: nothing is kept."""
    return of_file(_within_limit(upload), crop)


def keep_upload(upload: UploadedFile) -> str:
    """The digest under which `of_kept` finds the picture. It does not enter the library."""
    return keep_file(_within_limit(upload))


def keep_file(file: BinaryIO) -> str:
    picture = decoded(file)
    whole = max(picture.width, picture.height) <= DESCRIBED_SIDE
    large = picture if whole else decoded(file, pictures.PREVIEW_SIDE)
    query_pictures.keep(digest := picture.digest, picture.image, large.image)
    return digest


def of_kept(digest: str, crop: Crop | None = None) -> Example:
    try:
        content = query_pictures.path_of(digest, large=crop is not None).read_bytes()
    except FileNotFoundError as error:
        raise LibraryError("That picture is no longer kept. Please choose it again.") from error
    return replace(_of_stored(content, crop), photo=Photo.objects.filter(digest=digest).first())


def opened(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise LibraryError(f"It cannot be read: {error.strerror}.") from error


def decoded(file: BinaryIO, longest: int = DESCRIBED_SIDE) -> "Picture":
    from retrieval.vision.decoding import UnreadableError, decode

    try:
        return decode(file, longest)
    except UnreadableError as error:
        raise LibraryError(str(error)) from error


def _within_limit(upload: UploadedFile) -> BinaryIO:
    if (upload.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise LibraryError(f"The file is larger than {settings.MAX_UPLOAD_BYTES // 10**6} MB.")
    return upload.file  # type: ignore[return-value]


def _indexed(photo: Photo) -> Example:
    coverage = {name: float(grid.mean()) for name, grid in detectors.grids([photo.pk]).items()}
    return Example(open_index().signatures(np.array([photo.pk])), coverage, photo, indexed=True)


def _is_complete(example: Example) -> bool:
    return example.signatures.supports(BUILT_IN["default"])


@lru_cache(maxsize=16)  # Every change in the side panel asks for the same example again.
def _of_stored(content: bytes, crop: Crop | None) -> Example:
    image = decoded(io.BytesIO(content), pictures.PREVIEW_SIDE).image
    return replace(_of_image(crop.cut(image) if crop else image), crop=crop)


def _of_image(image: "Image", *, learned: bool = True) -> Example:
    if not learned:
        return Example(signature_of(image, None))
    features, network = backbone().extract(image), built_in.load().network
    shares = network.detect(Features.stack([features.to_bytes()])).decisions[0].mean(axis=1)
    coverage = dict(zip(network.outputs, shares.tolist(), strict=True))
    return Example(signature_of(image, features), coverage)
