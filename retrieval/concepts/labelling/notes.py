"""What an exported mask says beyond its pixels, in a text chunk that other programs pass over."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from retrieval.concepts.masks import MaskError
from retrieval.concepts.models import Label

_KEY = "Tessera"


@dataclass(frozen=True)
class Note:
    """The photo's digest and, by concept, its presence and how the photo was chosen.

    Without the last, exporting and importing would pass hand-picked photos off as a fair sample.
    """

    digest: str
    presence: dict[str, int]
    choice: dict[str, str]

    def to_chunk(self) -> PngInfo:
        chunk = PngInfo()
        chunk.add_text(_KEY, json.dumps(asdict(self)))
        return chunk


NO_NOTE = Note("", {}, {})


def is_exported(mask: Path) -> bool:
    try:
        return read_note(mask) != NO_NOTE
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False  # Reading the mask will give the reason.


def read_note(mask: Path) -> Note:
    with Image.open(mask, formats=["PNG"]) as image:
        if _KEY not in image.info:
            return NO_NOTE
        try:
            fields = json.loads(image.info[_KEY])
            return Note(
                bytes.fromhex(fields["digest"]).hex(),
                {name: Label.Presence(each).value for name, each in fields["presence"].items()},
                {name: Label.Choice(each).value for name, each in fields["choice"].items()},
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise MaskError("The note that Tessera left in this mask is damaged.") from error
