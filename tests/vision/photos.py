"""Small photo files of awkward kinds, written from scratch."""

import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import Image


def scene(width=96, height=64):
    """Smooth, colourful, and different under every turn and flip."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    channels = [40 + 180 * x, 40 + 180 * y, 130 + 80 * np.sin(5 * x + 3 * y * y)]
    return Image.fromarray(np.dstack(channels).astype(np.uint8))


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block


def with_segment(jpeg, marker, payload):
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload + jpeg[2:]


def png(width, height, depth, colour_type, rows):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + zlib.crc32(name + data).to_bytes(4)

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def grey_jpeg(width, height):
    """A valid JPEG of any size that is a multiple of 16, made without holding its pixels."""
    tile = saved(Image.new("RGB", (16, 16), (128, 128, 128)), "JPEG")
    frame, scan = tile.index(b"\xff\xc0") + 5, tile.index(b"\xff\xda") + 14
    header = tile[:frame] + struct.pack(">HH", height, width) + tile[frame + 4 : scan]
    return header + tile[scan:-2] * (width // 16 * (height // 16)) + tile[-2:]


def dng(preview, orientation=1, sensor=(192, 128)):
    """A DNG with an even grey sensor image and, unless it is None, a JPEG preview."""
    body = bytearray(b"II*\0\0\0\0\0")

    def store(data):
        offset = len(body)
        body.extend(data + b"\0" * (len(data) % 2))
        return offset

    def directory(tags):
        entries = b""
        for tag, value in sorted(tags.items()):
            kind, data = (2, value) if isinstance(value, bytes) else (4, struct.pack("<I", value))
            count = len(data) if kind == 2 else 1
            field = data if len(data) <= 4 else struct.pack("<I", store(data))
            entries += struct.pack("<HHI4s", tag, kind, count, field)
        return store(struct.pack("<H", len(tags)) + entries + b"\0\0\0\0")

    def strip(size, data):
        return {256: size[0], 257: size[1], 273: store(data), 278: size[1], 279: len(data)}

    samples = np.full(sensor, 20000, "<u2").tobytes()
    mosaic = strip(sensor, samples) | {254: 0, 258: 16, 259: 1, 262: 32803, 277: 1}
    mosaic |= {33421: 0x00020002, 33422: b"\0\1\1\2"}
    first = mosaic
    if preview:
        first = strip(preview.size, saved(preview, "JPEG", quality=95))
        first |= {254: 1, 258: 8, 259: 7, 262: 6, 277: 3, 330: directory(mosaic)}
    camera = {271: b"Acme\0", 272: b"One\0", 274: orientation, 306: b"2020:05:17 09:30:00\0"}
    body[4:8] = struct.pack("<I", directory(first | camera | {50706: b"\1\4\0\0"}))
    return bytes(body)
