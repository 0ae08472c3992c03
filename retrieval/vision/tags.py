"""The three kinds of tags in a photo. A damaged block is left out and costs nothing else."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from defusedxml import ElementTree
from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

_RDF_ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"


@dataclass(frozen=True)
class Tags:
    """EXIF by tag number, XMP by `{namespace}name`, IPTC by record and data set."""

    exif: dict[int, Any] = field(default_factory=dict)
    gps: dict[int, Any] = field(default_factory=dict)
    interoperability: dict[int, Any] = field(default_factory=dict)
    xmp: dict[str, list[str]] = field(default_factory=dict)
    iptc: dict[tuple[int, int], list[bytes]] = field(default_factory=dict)

    @classmethod
    def of(cls, image: Image.Image, exif: Image.Exif | None = None) -> Self:
        """Read the image's tags, or those of its container if `exif` is given."""

        def directory(pointer: int | None = None) -> dict[int, Any]:
            root = exif or image.getexif()
            return dict(root.get_ifd(pointer) if pointer else root)

        main = _unless_damaged(directory) | _unless_damaged(directory, ExifTags.IFD.Exif)
        return cls(
            exif=main,
            gps=_unless_damaged(directory, ExifTags.IFD.GPSInfo),
            interoperability=_unless_damaged(directory, ExifTags.IFD.Interop),
            xmp=_unless_damaged(_xmp, main.get(ExifTags.Base.XMLPacket) or image.info.get("xmp")),
            iptc=_unless_damaged(_iptc, image),
        )


def _unless_damaged(read: Callable[..., dict[Any, Any]], *arguments: object) -> dict[Any, Any]:
    with suppress(Exception):
        return read(*arguments)
    return {}


def _xmp(packet: bytes | None) -> dict[str, list[str]]:
    """A property is written as an attribute, as an element, or as an element with a list."""
    properties: dict[str, list[str]] = {}
    if packet:
        for element in ElementTree.fromstring(packet.strip(b"\0 \r\n\t")).iter():
            for name, value in element.attrib.items():
                properties.setdefault(name, [value])
            items = element.findall(f"*/{_RDF_ITEM}") or [element]
            properties.setdefault(element.tag, [item.text or "" for item in items])
    return properties


def _iptc(image: ImageFile.ImageFile) -> dict[tuple[int, int], list[bytes]]:
    records = IptcImagePlugin.getiptcinfo(image) or {}
    return {key: value if isinstance(value, list) else [value] for key, value in records.items()}
