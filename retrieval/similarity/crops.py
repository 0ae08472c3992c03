from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from PIL.Image import Image

DESCRIBED_SIDE = 500


@dataclass(frozen=True)
class Crop:
    """A rectangle, in per cent of the upright picture from its top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> Crop.parse("10, 0, 60.5, 100")
        Crop(left=10.0, top=0.0, right=60.5, bottom=100.0)
        """
        try:
            left, top, right, bottom = map(float, text.replace(",", " ").split())
            if 0 <= left <= right - 1 <= 99 and 0 <= top <= bottom - 1 <= 99:
                return cls(left, top, right, bottom)
        except ValueError:
            pass
        raise ValueError("Give left, top, right and bottom in per cent, such as 10,0,60,100.")

    def __str__(self) -> str:
        return ",".join(f"{edge:g}" for edge in astuple(self))

    def cut(self, image: "Image") -> "Image":
        """That part, reduced as a photo of its own would be."""
        sizes = image.size * 2
        left, top, right, bottom = (
            int(e * s / 100) for e, s in zip(astuple(self), sizes, strict=True)
        )
        part = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        part.thumbnail((DESCRIBED_SIDE, DESCRIBED_SIDE))
        return part
