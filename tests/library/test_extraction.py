import io
import os
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image, ImageCms

from retrieval.concepts import detectors
from retrieval.library import filters, pictures, pipeline
from retrieval.library.models import File, Photo
from retrieval.similarity.tables import LEARNED_TABLE
from retrieval.vision import profiles
from retrieval.vision.landscapes import landscape
from tests.library.collection import searchable, statuses, write, write_many
from tests.needs import shared_data
from tests.vision.photos import dng, exif, saved, scene
from tests.vision.test_decoding import stored_for

NAMES = [
    "caf\N{LATIN SMALL LETTER E WITH ACUTE} 1.jpg",
    "cafe\N{COMBINING ACUTE ACCENT} 2.jpg",
    os.fsdecode(b"d\xe9j\xe0/latin-1 \xe9.jpg"),
    "#1 at 100%25 ?.jpg",
    "two\nlines\r.jpg",
    "\"><img src=x onerror='1'>.jpg",
]


def test_bad_files_are_listed_with_their_reasons_and_stop_nothing(library):
    good = write(library.folder / "good.jpg", 1)
    (library.folder / "half.jpg").write_bytes(good.read_bytes()[:900])
    (library.folder / "empty.png").touch()
    (library.folder / "clip.MP4").write_bytes(b"video")
    library.index()
    assert {file.name: (file.status, file.reason) for file in File.objects.all()} == {
        "good.jpg": ("ready", ""),
        "half.jpg": ("failed", "The file is truncated: it ends before the picture does."),
        "empty.png": ("failed", "The file is empty."),
        "clip.MP4": ("unsupported", "Videos are not supported."),
    }
    assert filters.unread_files() == 3


def test_a_picture_that_an_extractor_chokes_on_stops_nothing(library, monkeypatch):
    fussy = pipeline.Extractor("fussy", "1", lambda image: b"%d" % (1 // (image.width - 1)))
    monkeypatch.setitem(pipeline.contributions, "test", pipeline.Contribution([fussy]))
    Image.new("RGB", (1, 1)).save(library.folder / "a.png")
    write(library.folder / "b.jpg", 1)
    library.index()
    assert statuses(library.folder) == {"a.png": "failed", "b.jpg": "ready"}


def test_extreme_shapes_and_raw_files_are_indexed(library):
    (library.folder / "camera.DNG").write_bytes(dng(scene()))
    library.add(
        {"wide.jpg": scene(20000, 200), "thread.png": scene(1, 3000), "dot.png": scene(1, 1)}
    )
    assert len(searchable()) == 4


def test_copies_are_one_photo_that_is_found_by_either_name(library, settings):
    settings.WORKERS = 1  # Eight files then go in batches of two.
    write_many(library.folder / "others", 6)
    write(library.folder / "harbour.jpg", 9)
    write(library.folder / "island port.jpg", 9, exif=exif({270: "Boats"}))
    library.index()
    assert len(searchable()) == 7
    for keyword in ("harbour", "port", "boats"):
        assert filters.scope(filters.Filters(keyword=keyword)).count == 1


def test_one_picture_gives_one_result_however_it_was_saved(library):
    upright = landscape(5).image
    variants = {
        f"turned {code}.png": saved(stored_for(code, upright), exif=exif({274: code}))
        for code in range(9)
    }
    variants |= {
        "cmyk.tif": saved(upright.convert("CMYK"), "TIFF"),
        "opaque.webp": saved(upright.convert("RGBA"), "WEBP", lossless=True),
        "a png.JPG": saved(upright),
        "palette.png": saved(upright.quantize()),
        "cmyk.jpg": saved(upright.convert("CMYK"), "JPEG", quality=95),
    }
    for name, profile in (("adobe.png", profiles.adobe_rgb()), ("p3.png", profiles.display_p3())):
        wide = ImageCms.profileToProfile(
            upright, ImageCms.createProfile("sRGB"), io.BytesIO(profile)
        )
        variants[name] = saved(wide, icc_profile=profile)
    for name, content in variants.items():
        (library.folder / name).write_bytes(content)
    stranger = library.add({"same kind.png": landscape(16).image})["same kind.png"]

    same = list(Photo.objects.exclude(pk=stranger.pk).order_by("pk"))
    assert len(same) == 5  # Those that lose nothing are one photo.
    thumbnails = np.array([Image.open(pictures.thumbnail_path(each.digest)) for each in same], int)
    assert np.abs(thumbnails - thumbnails[0]).mean(axis=(1, 2, 3)).max() < 4
    ids = [each.pk for each in same]
    for concept, grids in detectors.grids(ids).items():
        assert np.ptp(grids.sum(axis=1)) <= 6, concept
    vectors = LEARNED_TABLE.open()["tail"].astype(float)
    distances = np.linalg.norm(vectors - vectors[ids[0]], axis=1)
    assert distances[ids].max() < distances[stranger.pk]


def test_real_files_of_every_usual_kind_are_indexed(library, tmp_path):
    for path in shared_data("formats").glob("*/*"):
        if path.parent.name != "pngsuite" or path.name.startswith(("basn", "s01", "t")):
            (library.folder / f"{path.parent.name} {path.name}").symlink_to(path)
    library.index()
    assert set(statuses(library.folder).values()) == {"ready"}
    assert File.objects.count() > 100


@pytest.fixture
def awkward(library):
    try:
        paths = [write(library.folder / name, seed) for seed, name in enumerate(NAMES)]
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    library.index()
    return paths


def test_awkward_names_are_kept_exactly_and_found_in_either_unicode_form(library, awkward):
    assert statuses(library.folder) == dict.fromkeys(NAMES, "ready")
    assert filters.scope(filters.Filters(keyword="CAFÉ")).count == 2


def test_awkward_names_download(awkward, owner):
    ids = [Photo.objects.get(files__path=path).pk for path in awkward]
    for pk, path in zip(ids, awkward, strict=True):
        response = owner.get(reverse("library:original", args=[pk]))
        assert response.getvalue() == path.read_bytes()
        assert response["Content-Disposition"].isascii()
    archive = owner.post(reverse("library:originals"), {"photo": ids}).getvalue()
    assert len(zipfile.ZipFile(io.BytesIO(archive)).namelist()) == len(NAMES)


def test_an_upload_stays_in_the_home_whatever_its_name(library, owner, settings):
    upload = SimpleUploadedFile("a.jpg", saved(scene(), "JPEG"))
    upload._name = "../../outside.jpg"
    owner.post(reverse("library:upload"), {"photos": upload})
    library.work()
    assert File.objects.get(status="ready").path.startswith(f"{settings.HOME}/uploads/")


def test_indexed_files_that_lost_their_photos_are_read_again(library):
    library.index(write_many(library.folder, 2))
    File.objects.update(photo=None)
    library.index()
    assert not File.objects.filter(photo=None).exists()
