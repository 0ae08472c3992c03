"""An opened image with what its header says about how to show it."""

from dataclasses import dataclass
from typing import Self

from PIL import ExifTags, Image

from retrieval.vision import profiles
from retrieval.vision.metadata import Metadata, read_metadata
from retrieval.vision.tags import Tags

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Source:
    """`size` is the original's as stored, `orientation` EXIF's code for how to turn it."""

    image: Image.Image
    size: tuple[int, int]
    orientation: int
    profile: bytes | None
    metadata: Metadata

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        if image.format == "PNG" and image.width * image.height <= (Image.MAX_IMAGE_PIXELS or 0):
            image.load()  # Its tags may follow the pixels, whose damage must not pass for theirs.
        tags = Tags.of(image)
        orientation = tags.exif.get(ExifTags.Base.Orientation)
        if image.format == "TIFF" or orientation not in _TURNS:  # Pillow turns a TIFF itself.
            orientation = 1
        profile = profiles.declared(image, tags)
        return cls(image, image.size, orientation, profile, read_metadata(tags))

    @property
    def turn(self) -> Image.Transpose | None:
        return _TURNS.get(self.orientation)

    @property
    def sideways(self) -> bool:
        return self.orientation >= 5

    @property
    def width(self) -> int:
        return self.size[self.sideways]

    @property
    def height(self) -> int:
        return self.size[not self.sideways]
