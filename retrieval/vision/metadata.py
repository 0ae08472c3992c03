"""What a photo says about itself: date, camera, place, title and keywords."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from PIL.ExifTags import GPS, Base

from retrieval.vision.tags import Tags

MAX_TEXT = 2000
MAX_NAME = 200
MAX_KEYWORDS = 200

_DC = "{http://purl.org/dc/elements/1.1/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_OBJECT_NAME, _KEYWORDS, _DATE, _TIME, _HEADLINE, _CAPTION = (
    (2, number) for number in (5, 25, 55, 60, 105, 120)
)

# EXIF writes 2004:08:27 13:52:55, XMP 2004-08-27T13:52 or only 2004, IPTC 20040827 135255.
_MOMENT = re.compile(r"(\d{4})" + r"(?:[-:/. T]?(\d\d))?" * 5)
# What cameras write where the description belongs.
_BOILERPLATE = re.compile(r"(\w+ )*DIGITAL (STILL )?CAMERA|SONY DSC|default", re.IGNORECASE)


@dataclass(frozen=True)
class Metadata:
    """`taken` is the camera's clock, with no time zone. All text can be stored in a database."""

    taken: datetime | None = None
    camera: str = ""
    latitude: float | None = None
    longitude: float | None = None
    title: str = ""
    keywords: tuple[str, ...] = ()


def read_metadata(tags: Tags) -> Metadata:
    """Where the blocks disagree, EXIF wins for what a camera records and XMP for what is edited."""
    latitude = _degrees(tags, GPS.GPSLatitude, GPS.GPSLatitudeRef, limit=90)
    longitude = _degrees(tags, GPS.GPSLongitude, GPS.GPSLongitudeRef, limit=180)
    if latitude is None or longitude is None or latitude == longitude == 0:  # 0, 0 means no fix.
        latitude = longitude = None
    return Metadata(_taken(tags), _camera(tags), latitude, longitude, _title(tags), _keywords(tags))


def _taken(tags: Tags) -> datetime | None:
    for written in (
        tags.exif.get(Base.DateTimeOriginal),
        tags.xmp.get(_EXIF + "DateTimeOriginal"),
        tags.xmp.get(_PHOTOSHOP + "DateCreated"),
        _text(tags.iptc.get(_DATE)) + _text(tags.iptc.get(_TIME)),
        tags.exif.get(Base.DateTimeDigitized),
        tags.xmp.get(_XMP + "CreateDate"),
        tags.exif.get(Base.DateTime),
    ):
        if match := _MOMENT.match(_text(written)):
            year, month, day = (int(part or 1) for part in match.groups()[:3])
            hour, minute, second = (int(part or 0) for part in match.groups()[3:])
            with suppress(ValueError):  # A clock that was never set writes zeros.
                if year >= 1800:
                    return datetime(year, month, day, hour, minute, second)
    return None


def _camera(tags: Tags) -> str:
    make, model = (
        _first([tags.exif.get(tag), tags.xmp.get(_TIFF + tag.name)])
        for tag in (Base.Make, Base.Model)
    )
    repeats_make = set(make.lower().split()) & set(model.lower().split()[:1])
    return (model if repeats_make else f"{make} {model}".strip())[:MAX_NAME]


def _degrees(tags: Tags, angle: GPS, hemisphere: GPS, limit: int) -> float | None:
    in_xmp = _text(tags.xmp.get(_EXIF + angle.name))  # 48,51.4N or 48,51,24N
    for parts, side in (
        (tags.gps.get(angle, ()), _text(tags.gps.get(hemisphere))),
        (in_xmp.rstrip("NSEW").split(","), in_xmp[-1:]),
    ):
        with suppress(TypeError, ValueError, ArithmeticError):
            degrees = sum(float(part) / 60**place for place, part in enumerate(parts))
            if parts and abs(degrees) <= limit:  # Not so for NaN, which 0/0 gives.
                return -degrees if side.upper() in ("S", "W") else degrees
    return None


def _title(tags: Tags) -> str:
    """The title, or failing that the headline or caption."""
    description = _text(tags.exif.get(Base.ImageDescription))
    return _first(
        [
            tags.xmp.get(_DC + "title"),
            tags.iptc.get(_OBJECT_NAME),
            _windows_text(tags, Base.XPTitle),
            tags.xmp.get(_PHOTOSHOP + "Headline"),
            tags.iptc.get(_HEADLINE),
            tags.xmp.get(_DC + "description"),
            tags.iptc.get(_CAPTION),
            "" if _BOILERPLATE.fullmatch(description) else description,
        ]
    )[:MAX_TEXT]


def _keywords(tags: Tags) -> tuple[str, ...]:
    written = [
        *tags.xmp.get(_DC + "subject", []),
        *tags.iptc.get(_KEYWORDS, []),
        *_windows_text(tags, Base.XPKeywords).split(";"),
    ]
    distinct = dict.fromkeys(_text(keyword)[:MAX_NAME] for keyword in written)
    return tuple(filter(None, distinct))[:MAX_KEYWORDS]


def _windows_text(tags: Tags, tag: Base) -> str:
    value = tags.exif.get(tag)
    return value.decode("utf-16-le", "ignore") if isinstance(value, bytes) else ""


def _first(values: Iterable[object]) -> str:
    return next(filter(None, map(_text, values)), "")


def _text(value: object) -> str:
    """One clean line from a tag's value, or from the first of several."""
    match value:
        case [first, *_]:
            return _text(first)
        case bytes():
            return _text(value.decode("latin-1"))
        case str():
            # Pillow reads EXIF as Latin-1, as old IPTC is, but most programs now write UTF-8.
            with suppress(UnicodeError):
                value = value.encode("latin-1").decode()
            line = re.sub(r"[\s\x01-\x1f\x7f-\x9f\ud800-\udfff]+", " ", value.partition("\0")[0])
            return unicodedata.normalize("NFC", line.strip())
        case _:
            return ""
