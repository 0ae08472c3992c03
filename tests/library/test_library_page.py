import errno
import io
import os
import zipfile
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from playwright.sync_api import expect

from retrieval.concepts.models import Label
from retrieval.library.filters import scope
from retrieval.library.models import File, Folder, Photo
from tests.accessibility import assert_accessible


def picture(colour):
    return Image.new("RGB", (60, 40), colour)


def upload(client, name, colour="teal"):
    content = io.BytesIO()
    picture(colour).save(content, "PNG")
    return client.post("/library/upload/", {"photos": SimpleUploadedFile(name, content.getvalue())})


def test_a_folder_that_is_not_there_gets_a_message_and_keeps_what_was_typed(owner, tmp_path):
    page = owner.post("/library/folders/", {"path": f"{tmp_path}/typo"}).content.decode()
    assert "is not a folder" in page
    assert f'value="{tmp_path}/typo"' in page


def test_uploads_of_one_name_do_not_overwrite_each_other(owner, library):
    for colour in ("red", "blue", "red"):
        assert upload(owner, "../IMG 1.png", colour).status_code == 204
    library.work()
    assert [file.name for file in File.objects.filter(status="ready")] == ["IMG 1.png"] * 2


def test_uploading_a_photo_again_mends_its_damaged_copy(owner, library):
    upload(owner, "a.png")
    path = Path(File.objects.get().path)
    whole = path.read_bytes()
    path.write_bytes(b"")
    library.work()
    upload(owner, "a.png")
    library.work()
    assert (path.read_bytes(), File.objects.get().status) == (whole, "ready")


def test_an_original_on_a_server_that_is_down_is_merely_not_available(owner, library, monkeypatch):
    photo, stat = library.add({"a.png": picture("red")})["a.png"], os.stat

    def failing(path, **options):
        if str(path).startswith(str(library.folder)):
            raise OSError(errno.EHOSTDOWN, "Host is down")
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", failing)
    assert owner.get(f"/library/previews/{photo.digest}.jpg").url == photo.thumbnail_url
    assert owner.get(f"/library/originals/{photo.pk}/").status_code == 404
    assert b"not available.txt" in b"".join(owner.post("/library/originals/", {"photo": photo.pk}))


def test_an_upload_that_is_no_photo_or_too_large_is_refused_by_name(owner, settings):
    assert b"notes.txt is not a kind of photo" in upload(owner, "notes.txt").content
    settings.MAX_UPLOAD_BYTES = 10
    assert b"big.png is larger than" in upload(owner, "big.png").content
    assert not File.objects.exists()


def test_a_zip_keeps_files_of_one_name_apart_and_names_those_it_lacks(owner, library):
    photos = library.add({f"{c}/a.png": picture(c) for c in ("red", "green", "blue")})
    (library.folder / "blue/a.png").unlink()
    response = owner.post("/library/originals/", {"photo": [p.pk for p in photos.values()]})
    with zipfile.ZipFile(io.BytesIO(b"".join(response))) as archive:
        assert archive.namelist() == ["a.png", "a (2).png", "not available.txt"]
        assert archive.testzip() is None


def test_a_zip_unpacks_whole_on_any_desktop(owner, library):
    names = {"caf\xe9.png": "red", "cafe\u0301.png": "green", "12:30\nwhy?.png": "blue"}
    photos = library.add({name: picture(colour) for name, colour in names.items()})
    response = owner.post("/library/originals/", {"photo": [p.pk for p in photos.values()]})
    with zipfile.ZipFile(io.BytesIO(b"".join(response))) as archive:
        assert set(archive.namelist()) == {"café.png", "café (2).png", "12_30_why_.png"}


def test_thumbnails_are_cached_by_the_browser_alone(owner, library):
    photo = library.add({"a.png": picture("red")})["a.png"]
    assert owner.get(photo.thumbnail_url)["Cache-Control"] == "private, max-age=31536000, immutable"


def test_the_demo_gives_way_to_real_photos_and_goes_in_one_step(owner, library):
    library.add_demo(2)
    assert (scope().count, scope().generated) == (2, True)
    real = library.add({"a.png": picture("red")})["a.png"]
    assert scope().mask.nonzero()[0].tolist() == [real.pk]
    owner.post(f"/library/folders/{Folder.objects.get(kind='demo').pk}/remove/")
    assert list(Photo.objects.all()) == [real]
    assert not Label.objects.exists()


def test_photos_dropped_into_an_empty_library_become_searchable(product, page, tmp_path):
    picture("skyblue").save(tmp_path / "blue.jpg")
    (tmp_path / "notes.txt").write_text("no picture")
    with product.started() as server:
        page.goto(server.link)
        page.goto(f"{server.url}/library/")
        expect(page.get_by_role("button", name="Add the demo photos")).to_be_visible()
        assert_accessible(page)
        page.get_by_label("Drop photos").set_input_files(
            [tmp_path / "blue.jpg", tmp_path / "notes.txt"]
        )
        expect(page.locator("output")).to_contain_text("1 of 2 uploaded. notes.txt is not")
        expect(page.get_by_role("heading", name="1 file indexed")).to_be_visible(timeout=60_000)


def test_a_zip_of_more_originals_takes_no_more_queries(owner, library, django_assert_num_queries):
    photos = library.add({f"{n}.png": Image.new("RGB", (40, 30), n) for n in range(1, 6)})
    response = owner.post("/library/originals/", {"photo": [p.pk for p in photos.values()]})
    with django_assert_num_queries(2):
        archive = zipfile.ZipFile(io.BytesIO(b"".join(response)))
    assert sorted(archive.namelist()) == sorted(photos)
