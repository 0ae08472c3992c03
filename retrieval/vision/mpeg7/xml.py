"""Descriptors as XML: writes standard MPEG-7, and reads that, CoPhIR's records and the XM's own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from retrieval.vision.mpeg7.descriptors import Descriptors

MAX_BYTES = 50_000_000

_NAMESPACES = {
    "xmlns": "urn:mpeg:mpeg7:schema:2001",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
}


class XmlError(Exception):
    """The text says what is wrong with the file, for users."""


@dataclass(frozen=True)
class Record:
    """One picture's descriptors, and what CoPhIR took over from Flickr."""

    descriptors: Descriptors
    uri: str = ""
    page: str = ""
    flickr_id: str = ""
    title: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    location: tuple[float, float] | None = None


@dataclass(frozen=True)
class _Part:
    """An element that holds `count` of a descriptor's values, from `start` on."""

    tag: str
    start: int
    count: int
    low: int = 0
    high: int = 255
    longer: str = ""  # Matches the elements that may hold more values, of which these come first.


@dataclass(frozen=True)
class _Layout:
    field: str
    attributes: dict[str, str]
    parts: tuple[_Part, ...]


_TEXTURE = "HomogeneousTextureType"
_LAYOUTS = {
    "ScalableColorType": _Layout(
        "scalable_color",
        {"numOfCoeff": "64", "numOfBitplanesDiscarded": "0"},
        (_Part("Coeff", 0, 64, low=-255, longer="Coeff(icients)?"),),
    ),
    "ColorLayoutType": _Layout(
        "color_layout",
        {},
        (
            _Part("YDCCoeff", 0, 1, high=63),
            _Part("CbDCCoeff", 6, 1, high=63),
            _Part("CrDCCoeff", 9, 1, high=63),
            _Part("YACCoeff5", 1, 5, high=31, longer=r"YACCoeff\d*"),
            _Part("CbACCoeff2", 7, 2, high=31, longer=r"CbACCoeff\d*"),
            _Part("CrACCoeff2", 10, 2, high=31, longer=r"CrACCoeff\d*"),
        ),
    ),
    "ColorStructureType": _Layout(
        "color_structure", {"colorQuant": "2"}, (_Part("Values", 0, 64),)
    ),
    "EdgeHistogramType": _Layout("edge_histogram", {}, (_Part("BinCounts", 0, 80, high=7),)),
    _TEXTURE: _Layout(
        "homogeneous_texture",
        {},
        (
            _Part("Average", 0, 1),
            _Part("StandardDeviation", 1, 1),
            _Part("Energy", 2, 30),
            _Part("EnergyDeviation", 32, 30),
        ),
    ),
}


def write(records: Iterable[Record]) -> str:
    """One document with the address and the descriptors of each picture."""
    root = Element("Mpeg7", _NAMESPACES)
    description = SubElement(root, "Description", {"xsi:type": "ContentEntityType"})
    for record in records:
        content = SubElement(description, "MultimediaContent", {"xsi:type": "ImageType"})
        image = SubElement(content, "Image")
        SubElement(SubElement(image, "MediaLocator"), "MediaUri").text = record.uri
        for kind, layout in _LAYOUTS.items():
            if (values := getattr(record.descriptors, layout.field)) is None:
                continue
            element = SubElement(image, "VisualDescriptor", {"xsi:type": kind, **layout.attributes})
            for part in layout.parts:
                own = values[part.start : part.start + part.count]
                SubElement(element, part.tag).text = " ".join(map(str, own.tolist()))
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode")


def read(content: bytes) -> list[Record]:
    """Every picture that the document describes, at least one. Raises XmlError."""
    if len(content) > MAX_BYTES:
        raise XmlError(f"It is larger than {MAX_BYTES // 10**6} MB.")
    try:
        root = fromstring(content)
    except DefusedXmlException as error:
        raise XmlError("It declares entities, which are never expanded.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise XmlError(f"It is not well-formed XML: {error}.") from error
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name).lower(): value for name, value in element.items()}
    records = [
        record
        for unit in list(root.iter("SapirMMObject")) or list(root.iter("Image")) or [root]
        for record in _records_in(unit)
    ]
    if not records:
        raise XmlError("It holds no MPEG-7 descriptors.")
    return records


def _local(name: str) -> str:
    return re.split("[}:]", name)[-1]


def _records_in(unit: Element) -> Iterator[Record]:
    found: dict[str, Element] = {}
    for element in unit.iter():
        if (kind := _local(element.get("type", ""))) in _LAYOUTS:
            if kind in found:
                raise XmlError(f"It has {kind} twice for one picture.")
            found[kind] = element
    if not found:
        return
    if missing := [kind for kind in _LAYOUTS if kind not in found and kind != _TEXTURE]:
        raise XmlError(f"It lacks the descriptor {missing[0]}.")
    stated = found["ScalableColorType"].items()
    if any(name.endswith("bitplanesdiscarded") and value.strip() != "0" for name, value in stated):
        raise XmlError("Its Scalable Color has discarded bit planes, and so cannot be compared.")
    # Half a texture is comparable with nothing here, and the term may be left out.
    has_texture = _TEXTURE in found and found[_TEXTURE].find("EnergyDeviation") is not None
    descriptors = Descriptors(
        _values(found, "ScalableColorType"),
        _values(found, "ColorStructureType").astype(np.uint8),
        _values(found, "ColorLayoutType").astype(np.uint8),
        _values(found, "EdgeHistogramType").astype(np.uint8),
        _values(found, _TEXTURE).astype(np.uint8) if has_texture else None,
    )
    photo = unit.find(".//photo")
    yield Record(
        descriptors,
        uri=_first(unit, "MediaUri"),
        page=_first(unit, "url"),
        flickr_id="" if photo is None else photo.get("id", "").strip(),
        title=_first(unit, "title"),
        description=_first(unit, "description"),
        tags=_texts(unit, "tag"),
        comments=_texts(unit, "comment"),
        location=_location(unit.find(".//location")),
    )


def _values(found: dict[str, Element], kind: str) -> NDArray[np.int16]:
    parts = _LAYOUTS[kind].parts
    values = np.zeros(sum(part.count for part in parts), np.int16)
    for part in parts:
        holders = (each for each in found[kind] if re.fullmatch(part.longer or part.tag, each.tag))
        words = next(("".join(each.itertext()) for each in holders), "").split()
        if len(words) < part.count or (len(words) > part.count and not part.longer):
            raise XmlError(f"{part.tag} of {kind} has {len(words)} values, not {part.count}.")
        for place, word in enumerate(words[: part.count], part.start):
            if not (re.fullmatch(r"[+-]?\d{1,9}", word) and part.low <= int(word) <= part.high):
                allowed = f"whole numbers from {part.low} to {part.high}"
                raise XmlError(f"{part.tag} of {kind} takes {allowed}, not “{word[:20]}”.")
            values[place] = int(word)
    return values


def _texts(unit: Element, tag: str) -> tuple[str, ...]:
    return tuple(filter(None, ("".join(each.itertext()).strip() for each in unit.iter(tag))))


def _first(unit: Element, tag: str) -> str:
    return next(iter(_texts(unit, tag)), "")


def _location(element: Element | None) -> tuple[float, float] | None:
    texts = [
        ("" if element is None else element.get(name, "")).strip()
        for name in ("latitude", "longitude")
    ]
    if not any(texts):
        return None
    try:
        latitude, longitude = map(float, texts)
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    except ValueError:
        pass
    raise XmlError(f"Its location, “{texts[0][:20]}” and “{texts[1][:20]}”, is not in degrees.")
