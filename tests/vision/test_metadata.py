import struct
from datetime import datetime
from io import BytesIO

import pytest
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import PngInfo
from PIL.TiffImagePlugin import IFDRational

from retrieval.vision.decoding import decode
from retrieval.vision.metadata import Metadata
from tests.vision.photos import exif, saved, scene, with_segment

HARBOUR = Metadata(
    datetime(2004, 8, 27, 13, 52, 55), "NIKON D70", -33.5, -70.25, "Été à Valparaíso", ("mer", "港")
)
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:e="http://ns.adobe.com/exif/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
  e:DateTimeOriginal="2004-08-27T13:52:55.20-04:00" e:GPSLatitude="33,30.0S" tiff:Make="NIKON">
<tiff:Model>D70</tiff:Model><e:GPSLongitude>70,15,0W</e:GPSLongitude>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Été à Valparaíso</rdf:li></rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>mer</rdf:li><rdf:li>港</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def metadata(kind="JPEG", **options):
    return decode(BytesIO(saved(scene(), kind, **options))).metadata


def test_a_photo_without_tags_says_nothing():
    assert metadata() == Metadata()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_exif_is_read(kind):
    tags = {
        Base.Make: "NIKON CORPORATION",
        Base.Model: "NIKON D70",
        Base.DateTime: "2019:01:01 00:00:00",
        Base.ImageDescription: HARBOUR.title.encode(),
        Base.XPKeywords: "mer;港\0".encode("utf-16-le"),
        IFD.Exif: {Base.DateTimeOriginal: "2004:08:27 13:52:55"},
        IFD.GPSInfo: {1: "S", 2: (33.0, 30.0, 0.0), 3: "W", 4: (70.0, 15.0, 0.0)},
    }
    if kind == "TIFF":  # Pillow writes only ASCII into a TIFF's description.
        tags[Base.XPTitle] = HARBOUR.title.encode("utf-16-le")
    assert metadata(kind, exif=exif(tags).tobytes()) == HARBOUR


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_xmp_is_read(kind):
    chunks = PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", XMP.decode())
    assert metadata(kind, xmp=XMP, pnginfo=chunks, tiffinfo={Base.XMLPacket: XMP}) == HARBOUR


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_iptc_is_read_in_either_encoding(encoding):
    fields = [(5, HARBOUR.title), (25, "mer"), (25, "côte"), (55, "20040827"), (60, "135255+0100")]
    encoded = [(number, text.encode(encoding)) for number, text in fields]
    records = b"".join(struct.pack(">BBBH", 0x1C, 2, n, len(text)) + text for n, text in encoded)
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
    picture = decode(BytesIO(with_segment(saved(scene(), "JPEG"), 0xED, block)))
    assert picture.metadata == Metadata(
        HARBOUR.taken, title=HARBOUR.title, keywords=("mer", "côte")
    )


@pytest.mark.parametrize(
    "tags",
    [
        {Base.DateTime: "0000:00:00 00:00:00"},
        {Base.DateTime: "    :  :     :  :  "},
        {Base.ImageDescription: "OLYMPUS DIGITAL CAMERA         "},
        {IFD.GPSInfo: {GPS.GPSLatitude: (0.0, 0.0, 0.0), GPS.GPSLongitude: (0.0, 0.0, 0.0)}},
        {IFD.GPSInfo: {GPS.GPSLatitude: (IFDRational(0, 0),) * 3, GPS.GPSLongitude: (1.0,) * 3}},
        {IFD.GPSInfo: {GPS.GPSLatitude: (91.0, 0.0, 0.0), GPS.GPSLongitude: (1.0,) * 3}},
    ],
)
def test_placeholders_are_not_taken_for_facts(tags):
    assert metadata(exif=exif(tags)) == Metadata()


def test_text_is_one_line_that_any_database_stores():
    tags = {Base.Make: b"Acme\0\xff\xfe", Base.ImageDescription: b"two\r\nlines\x1b" + b"!" * 5000}
    read = metadata(exif=exif(tags))
    assert read.camera == "Acme"
    assert read.title == "two lines " + "!" * 1990


def test_xmp_entities_are_not_expanded():
    packet = b'<!DOCTYPE x [<!ENTITY e "expanded">]>' + XMP.replace(b"mer", b"&e;")
    assert metadata(xmp=packet) == Metadata()
