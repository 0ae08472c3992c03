"""From a file of any usual kind to upright 8-bit sRGB pixels."""

import hashlib
import warnings
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import BinaryIO

import pillow_heif
from PIL import Image, UnidentifiedImageError

from retrieval.vision import colour, raw
from retrieval.vision.metadata import Metadata
from retrieval.vision.source import Source

MAX_PIXELS = 256_000_000

# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "JPEG2000", "PPM", "PSD")
_JPEG_START = b"\xff\xd8"

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
# Its remarks on odd tags name no file, and what matters is raised.
warnings.filterwarnings("ignore", module=r"PIL\.")


class UnreadableError(Exception):
    """The file gives no picture. The text is the reason, for users."""


@dataclass(frozen=True)
class Picture:
    """An upright sRGB image, perhaps reduced, with the upright size of its original."""

    image: Image.Image
    width: int
    height: int
    metadata: Metadata

    @cached_property
    def digest(self) -> str:
        """Identifies the photo, whatever its name and caption."""
        size = f"{self.width}x{self.height}".encode()
        return hashlib.sha256(size + self.image.tobytes()).hexdigest()


def decode(file: BinaryIO, longest: int = 500) -> Picture:
    """Read a photo, reduced to `longest` pixels on its long side if it is larger.

    The format is told from the content. Of an animation or a file of pages, the first is read.
    """
    file.seek(0)
    if not file.read(1):
        raise UnreadableError("The file is empty.")
    try:
        source = raw.preview(file) or Source.of(_open(file))
        if source.width * source.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return Picture(_render(source, longest), source.width, source.height, source.metadata)
    except Exception as error:  # On damaged input the decoders raise nearly every kind there is.
        raise UnreadableError(_reason(error)) from error


def _open(file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if file.read(2) != _JPEG_START:
            raise
        return Image.open(_without_tags(file), formats=["JPEG"])


def _without_tags(jpeg: BinaryIO) -> BinaryIO:
    """Pillow gives up a whole JPEG over some faults in its EXIF, profile or IPTC segments."""
    kept = [_JPEG_START]
    while (head := jpeg.read(4)) and b"\xff\xe0" <= head[:2] <= b"\xff\xef":
        body = jpeg.read(max(0, int.from_bytes(head[2:]) - 2))
        if head[1] not in (0xE1, 0xE2, 0xED):
            kept += [head, body]
    return BytesIO(b"".join([*kept, head, jpeg.read()]))


def _render(source: Source, longest: int) -> Image.Image:
    """Shrink first, in the cheapest way at each step, to leave little to turn and convert."""
    image = source.image
    scale = min(1, longest / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    image.draft(None, (width, height))  # Has no effect once the pixels are loaded.
    image = colour.opaque_8_bit(image)
    if (factor := max(image.size) // (2 * longest)) > 1:
        image = image.reduce(factor)
    if source.turn is not None:
        image = image.transpose(source.turn)
    size = (height, width) if source.sideways else (width, height)
    return colour.to_srgb(image.resize(size, Image.Resampling.BICUBIC), source.profile)


def _reason(error: Exception) -> str:
    match error:
        case Image.DecompressionBombError():
            return f"The picture is larger than the limit of {MAX_PIXELS // 10**6} megapixels."
        case UnidentifiedImageError():
            return "The file is not a picture in a supported format, or is damaged or truncated."
        case MemoryError():
            return "There is not enough memory to decode the picture."
        case OSError(strerror=str(cause)):
            return f"The file could not be read: {cause}."
        case _ if "truncated" in str(error).lower():
            return "The file is truncated: it ends before the picture does."
        case _:
            return f"The file is damaged or truncated ({' '.join(str(error).split())})."
