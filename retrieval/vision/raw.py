"""Camera RAW files, seen through the preview that the camera put in them."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from retrieval.vision.metadata import read_metadata
from retrieval.vision.source import Source
from retrieval.vision.tags import Tags

_TIFF = (b"II*\0", b"MM\0*")
_OWN_CONTAINERS = (b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"II\x1a\0", b"FUJIFILM", b"\0MRM", b"FOVb")
# A TIFF with DNGVersion, SubIFDs or DNGPrivateData, or whose samples are a sensor's, may be RAW.
_RAW_TAGS = {ExifTags.Base.DNGVersion, ExifTags.Base.SubIFDs, ExifTags.Base.DNGPrivateData}
_SENSOR_DATA = (32803, 34892)
_ORIENTATION_OF_FLIP = dict(enumerate((1, 2, 4, 3, 5, 8, 6, 7)))


def preview(file: BinaryIO) -> Source | None:
    """The picture in a RAW file, or None if the file is of another kind."""
    file.seek(0)
    head = file.read(16)
    exif = _first_directory(file) if head.startswith(_TIFF) else Image.Exif()
    if not (
        head.startswith(_OWN_CONTAINERS)
        or head[4:12] == b"ftypcrx "
        or (head.startswith(_TIFF) and head[8:10] == b"CR")
        or _RAW_TAGS.intersection(exif)
        or exif.get(ExifTags.Base.PhotometricInterpretation) in _SENSOR_DATA
    ):
        return None

    import rawpy  # Most libraries never need it.

    file.seek(0)
    try:
        with rawpy.imread(file) as raw:
            sizes = raw.sizes
            source = Source.of(_embedded(raw) or _developed(raw))
    except rawpy.LibRawFileUnsupportedError:
        return None
    except rawpy.LibRawError as error:
        raise ValueError("its RAW data cannot be read") from error
    return replace(
        source,
        size=(sizes.width, sizes.height),
        orientation=_ORIENTATION_OF_FLIP.get(sizes.flip, 1),
        metadata=read_metadata(Tags.of(source.image, exif)),
    )


def _first_directory(file: BinaryIO) -> Image.Exif:
    exif = Image.Exif()
    file.seek(0)
    with suppress(Exception):  # The decoder will say what is wrong with the file.
        exif.load_from_fp(file)
    return exif


def _embedded(raw: Any) -> Image.Image | None:
    import rawpy

    try:
        thumbnail = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return None
    if thumbnail.format == rawpy.ThumbFormat.JPEG:
        return Image.open(BytesIO(thumbnail.data), formats=["JPEG"])
    return Image.fromarray(thumbnail.data)


def _developed(raw: Any) -> Image.Image:
    return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
