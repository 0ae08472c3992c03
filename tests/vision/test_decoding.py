import random
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from retrieval.vision import profiles
from retrieval.vision.decoding import UnreadableError, decode
from retrieval.vision.formats import PHOTO_SUFFIXES
from tests.needs import ROOT, shared_data
from tests.vision.photos import dng, exif, grey_jpeg, png, saved, scene, with_segment

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

KINDS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "JPEG2000", "MPO", "PPM"]
ORIENTATION = ExifTags.Base.Orientation


def read(data, **options):
    return decode(BytesIO(data), **options)


def difference(picture, image):
    assert picture.image.mode == "RGB"
    assert picture.image.size == image.size
    return np.abs(np.asarray(picture.image, int) - np.asarray(image.convert("RGB"))).mean()


def stored_for(orientation, upright):
    """The pixels that a camera stores along with this orientation."""
    turned = upright.copy()
    turned.getexif()[ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)
    return Image.fromarray(np.asarray(ImageOps.exif_transpose(turned)))


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_gives_the_picture(kind):
    assert difference(read(saved(scene(), kind)), scene()) < 6


def test_a_small_photo_is_left_untouched():
    assert difference(read(saved(scene(500, 333))), scene(500, 333)) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_photo_is_reduced_and_keeps_its_size_on_record(kind):
    picture = read(saved(scene(1203, 801), kind), longest=100)
    assert (picture.width, picture.height) == (1203, 801)
    assert difference(picture, scene(100, 67)) < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(9))
def test_every_orientation_comes_out_upright(kind, orientation):
    tags = exif({ORIENTATION: orientation}).tobytes()
    picture = read(saved(stored_for(orientation, scene()), kind, exif=tags), longest=48)
    assert (picture.width, picture.height) == (96, 64)
    assert difference(picture, scene(48, 32)) < 4
    assert not picture.image.getexif()


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_gives_the_same_colours(kind):
    assert difference(read(saved(scene().convert("CMYK"), kind)), scene()) < 4


def test_a_palette_gives_exactly_its_colours():
    image = scene().quantize()
    assert difference(read(saved(image, "PNG")), image) == 0


def test_16_bit_colour_is_the_same_photo():
    rows = [(row.astype(int) * 257).astype(">u2").tobytes() for row in np.asarray(scene())]
    assert read(png(96, 64, 16, 2, rows)).digest == read(saved(scene())).digest


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [("PNG", "<u2", 65535), ("TIFF", ">u2", 65535), ("TIFF", "<u2", 4095), ("TIFF", "<f4", 1)],
)
def test_deep_grey_is_scaled_not_clipped(kind, dtype, white):
    grey = scene().convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype))
    assert difference(read(saved(deep, kind)), grey) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_shows_white_not_its_hidden_colour(mode):
    image = Image.new("RGBA", (8, 8), (255, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 4, 8))
    picture = read(saved(image.convert(mode))).image
    assert (picture.getpixel((0, 0)), picture.getpixel((7, 0))) == ((0, 0, 0), (255, 255, 255))


# sRGB's pure red and green, as the two wider spaces write them.
@pytest.mark.parametrize(
    ("profile", "red", "green"),
    [
        (profiles.adobe_rgb(), (219, 0, 0), (144, 255, 60)),
        (profiles.display_p3(), (234, 51, 35), (117, 251, 76)),
    ],
    ids=["Adobe RGB", "Display P3"],
)
def test_wide_gamut_colours_are_converted(profile, red, green):
    for written, meant in ((red, "red"), (green, "lime")):
        picture = read(saved(Image.new("RGB", (8, 8), written), icc_profile=profile))
        assert difference(picture, Image.new("RGB", (8, 8), meant)) < 3


def test_adobe_rgb_that_a_camera_only_names_is_converted():
    tags = exif({ExifTags.IFD.Exif: {ExifTags.IFD.Interop: {1: "R03"}}})
    picture = read(saved(Image.new("RGB", (8, 8), (219, 0, 0)), "JPEG", exif=tags))
    assert difference(picture, Image.new("RGB", (8, 8), "red")) < 3


@pytest.mark.parametrize(
    ("marker", "payload"),
    [
        (0xE1, b"Exif\0\0not a TIFF header"),
        (0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        (0xE1, b"Exif\0\0" + exif({ORIENTATION: 1, 271: "Acme cameras"}).tobytes()[6:-12]),
        (0xE1, b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta><unclosed"),
        (0xE2, b"ICC_PROFILE\0\1\1" + b"rubbish" * 40),
        (0xE2, b"ICC_PROFILE\0\1\1" + profiles.adobe_rgb()[:150]),
        (0xE2, b"ICC_PROFILE\0"),
        (0xE2, b"MPF\0rubbish"),
        (0xED, b"Photoshop 3.0\08BIM\4\4\0\0\0\0\0\x09\x1c\x02"),
    ],
    ids=range(9),
)
def test_broken_tags_and_profiles_do_not_cost_the_photo(marker, payload):
    jpeg = saved(scene(), "JPEG")
    assert read(with_segment(jpeg, marker, payload)).digest == read(jpeg).digest


def test_a_rewritten_caption_keeps_the_digest_and_a_changed_pixel_does_not():
    retouched = scene()
    retouched.putpixel((5, 5), (0, 0, 0))
    digest = read(saved(scene())).digest
    assert read(saved(scene(), exif=exif({270: "A caption"}))).digest == digest
    assert read(saved(retouched)).digest != digest


def test_a_panorama_keeps_its_shape():
    picture = read(saved(scene(20000, 200), "JPEG"))
    assert (picture.image.size, picture.width, picture.height) == ((500, 5), 20000, 200)


def decode_under_limits(path):
    """What a process with 400 MB to spare and five seconds of processor time makes of a file."""
    script = """
import resource, sys
from retrieval.vision.decoding import UnreadableError, decode
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
try:
    print(decode(open(sys.argv[1], "rb")).image.size)
except UnreadableError as error:
    print(error)
"""
    return subprocess.check_output([sys.executable, "-c", script, path], cwd=ROOT, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on memory")
@pytest.mark.parametrize(
    ("make", "outcome"),
    [
        (lambda: grey_jpeg(16320, 12240), "(500, 375)"),
        (lambda: grey_jpeg(16016, 16000), "limit of 256 megapixels"),
        (lambda: png(20000, 15000, 8, 2, [b""]), "limit of 256 megapixels"),
        (lambda: png(100000, 100000, 8, 2, [b""]), "limit of 256 megapixels"),
    ],
    ids=["200 MP", "just over", "300 MP", "10 GP"],
)
def test_huge_pictures_are_read_or_refused_in_little_memory_and_time(tmp_path, make, outcome):
    (tmp_path / "huge").write_bytes(make())
    assert outcome in decode_under_limits(tmp_path / "huge")


@pytest.mark.parametrize("kind", KINDS)
def test_half_a_file_is_refused_not_filled_with_grey(kind):
    data = saved(scene(400, 300), kind)
    with pytest.raises(UnreadableError, match="truncated"):
        read(data[: len(data) // 2])


@pytest.mark.parametrize(
    ("data", "reason"), [(b"", "empty"), (b"<html>", "not a picture"), (b"%!PS", "not a picture")]
)
def test_what_is_no_picture_is_refused_with_its_reason(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_files_are_read_from_their_preview(orientation):
    sensor = (192, 128) if orientation < 5 else (128, 192)
    picture = read(dng(stored_for(orientation, scene()), orientation, sensor))
    assert difference(picture, scene()) < 3
    assert (picture.width, picture.height) == (192, 128)
    assert (picture.metadata.camera, picture.metadata.taken.year) == ("Acme One", 2020)


def test_a_raw_file_without_a_preview_is_developed():
    assert read(dng(None)).image.size == (96, 64)


def test_damage_anywhere_gives_a_picture_or_a_reason():
    chance = random.Random(0)
    outcomes = set()
    for kind in ["JPEG", "PNG", "WEBP", "GIF"] * 50:
        data = bytearray(saved(scene(), kind, exif=exif({ORIENTATION: 6, 306: "2001:02:03"})))
        data[chance.randrange(200)] = chance.randrange(256)
        try:
            outcomes.add(read(data).image.mode)
        except UnreadableError:
            outcomes.add("refused")
    assert outcomes == {"RGB", "refused"}


def test_real_files_of_every_usual_kind_are_read():
    files = [path for path in shared_data("formats").glob("*/*") if path.name != "LICENSE"]
    assert {path.suffix.lower() for path in files} <= PHOTO_SUFFIXES
    assert {read(path.read_bytes()).image.mode for path in files} == {"RGB"}
