"""From a file to upright sRGB pixels."""

import hashlib
from dataclasses import dataclass
from typing import BinaryIO

from PIL import ExifTags, Image, ImageOps

from retrieval.vision.metadata import Metadata


class UnreadableError(Exception):
    """The file gives no picture. The text is the reason, for users."""


@dataclass(frozen=True)
class Picture:
    """An upright sRGB image, perhaps reduced, with the upright size of its original."""

    image: Image.Image
    width: int
    height: int
    metadata: Metadata

    @property
    def digest(self) -> str:
        """Identifies the photo, whatever its name and caption."""
        size = f"{self.width}x{self.height}".encode()
        return hashlib.sha256(size + self.image.tobytes()).hexdigest()


def decode(file: BinaryIO, longest: int = 500) -> Picture:
    """Read a photo, reduced to `longest` pixels on its long side if it is larger."""
    try:
        source = Image.open(file)
        width, height = source.size
        if source.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
            width, height = height, width
        source.thumbnail((longest, longest), reducing_gap=1)
        image = ImageOps.exif_transpose(source).convert("RGB")
    except Exception as error:
        raise UnreadableError(f"Not a readable picture: {error}") from error
    return Picture(image, width, height, Metadata())
