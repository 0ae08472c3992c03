import errno
import os
import shutil
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone

from retrieval.library import folders, indexing, jobs, scanning
from retrieval.library.errors import LibraryError
from retrieval.library.locations import locations
from retrieval.library.models import File, Folder, Photo
from retrieval.vision.backbone import Backbone
from tests.library.collection import label, searchable, statuses, write
from tests.vision.photos import exif


@pytest.fixture
def photo(library):
    """The labelled one of two indexed photos."""
    path = write(library.folder / "trip" / "a.jpg", 1)
    write(library.folder / "b.jpg", 2)
    library.index()
    label(found := Photo.objects.get(files__path=path))
    return found


@pytest.fixture
def no_extraction(photo, monkeypatch):
    monkeypatch.setattr(Backbone, "extract", lambda *_: pytest.fail("it was extracted again"))


def intact(photo, path):
    return photo.pk in searchable() and photo.labels.exists() and where(photo) == path


def where(photo):
    return Path(*locations([photo.pk]))


def refuse(monkeypatch, owner, name, path):
    """Root may read anything, so the refusal is staged."""
    real = getattr(owner, name)

    def guarded(asked, *arguments, **options):
        if str(asked) == str(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(asked, *arguments, **options)

    monkeypatch.setattr(owner, name, guarded)


def test_nested_and_repeated_folders_add_nothing_twice(library):
    write(library.folder / "trip" / "a.jpg", 1)
    library.index(library.folder / "trip")
    library.index(library.folder, library.folder / "trip", library.folder / "trip" / "..")
    assert statuses(library.folder) == {"trip/a.jpg": "ready"}
    assert Folder.objects.count() == 1


def test_a_hidden_folder_is_indexed_when_it_is_named(library, photo):
    write(library.folder / ".private" / "c.jpg", 3)
    library.index(library.folder / ".private")
    library.index()
    assert statuses(library.folder)[".private/c.jpg"] == "ready"


def test_an_unchanged_file_is_not_opened_again(library, photo):
    before = set(File.objects.values_list("path", "read_at"))
    library.index()
    assert set(File.objects.values_list("path", "read_at")) == before


def test_a_moved_photo_keeps_its_labels(library, photo, no_extraction):
    (library.folder / "trip" / "a.jpg").rename(library.folder / "renamed.JPEG")
    library.index()
    assert intact(photo, library.folder / "renamed.JPEG")
    assert statuses(library.folder) == {"renamed.JPEG": "ready", "b.jpg": "ready"}


def test_a_rewritten_caption_keeps_the_labels(library, photo, no_extraction):
    path = write(library.folder / "trip" / "a.jpg", 1, exif=exif({270: "New caption"}))
    library.index()
    assert intact(photo, path)
    assert Photo.objects.get(pk=photo.pk).title == "New caption"


def test_another_picture_under_the_same_name_does_not_inherit_the_labels(library, photo):
    path = write(library.folder / "trip" / "a.jpg", 9)
    library.index()
    assert not File.objects.get(path=path).photo.labels.exists()
    assert photo.pk not in searchable()
    assert photo.labels.exists()


def test_a_deleted_photo_leaves_the_results_and_returns_with_its_labels(
    library, photo, no_extraction
):
    shutil.rmtree(library.folder / "trip")
    library.index()
    assert photo.pk not in searchable()
    assert statuses(library.folder)["trip/a.jpg"] == "missing"
    path = write(library.folder / "trip" / "a.jpg", 1)
    library.index()
    assert intact(photo, path)


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_a_folder_that_is_empty_or_gone_is_offline(library, photo, tmp_path, mount_point_stays):
    library.folder.rename(tmp_path / "away")
    if mount_point_stays:
        library.folder.mkdir()
    library.index()
    assert Folder.objects.get().offline
    assert intact(photo, library.folder / "trip" / "a.jpg")
    (tmp_path / "away").rename(library.folder)
    library.index()
    assert not Folder.objects.get().offline


def test_an_offline_folder_stays_searchable_when_the_one_around_it_is_added(library):
    write(library.folder / "nas" / "a.jpg", 1)
    library.index(library.folder / "nas")
    (library.folder / "nas" / "a.jpg").unlink()
    library.index(library.folder / "nas")
    write(library.folder / "b.jpg", 2)
    library.index(library.folder)
    assert len(searchable()) == 2


def test_an_offline_folder_comes_back_with_a_scan_of_the_one_around_it(library):
    write(library.folder / "nas" / "a.jpg", 1)
    library.index(library.folder / "nas")
    (library.folder / "nas" / "a.jpg").unlink()
    library.index(library.folder / "nas")
    write(library.folder / "nas" / "a.jpg", 1)
    write(library.folder / "nas" / "new.jpg", 2)
    library.index(library.folder)
    assert len(searchable()) == 2
    assert not Folder.objects.filter(offline=True).exists()


def test_a_photo_is_located_at_its_oldest_file(library, photo):
    write(library.folder / "copy.jpg", 1)
    (library.folder / "broken.jpg").touch()
    library.index()
    assert locations([photo.pk]).tolist() == [str(library.folder / "trip" / "a.jpg")]


def test_a_photo_takes_the_name_of_the_copy_that_remains(library, photo):
    write(library.folder / "kept.jpg", 1)
    library.index()
    (library.folder / "trip" / "a.jpg").unlink()
    library.index()
    photo.refresh_from_db()
    assert (photo.name, photo.words) == ("kept.jpg", " kept jpg")


def test_a_linked_drive_that_is_gone_is_offline(library, photo, tmp_path):
    write(tmp_path / "drive" / "c.jpg", 3)
    (library.folder / "link").symlink_to(tmp_path / "drive")
    library.index()
    shutil.rmtree(tmp_path / "drive")
    library.index()
    assert len(searchable()) == 3
    assert "link: It is offline" in Folder.objects.get().problem


def test_an_inner_drive_that_is_unmounted_is_offline(library, photo, monkeypatch):
    drive, walk = library.folder / "trip", scanning.walk
    with monkeypatch.context() as mounted:
        mounted.setattr(scanning, "walk", lambda *a: replace(walk(*a), mounts={str(drive)}))
        library.index()
    (drive / "a.jpg").unlink()
    library.index()
    library.index()
    assert intact(photo, drive / "a.jpg")


def test_a_folder_can_be_pointed_at_its_new_place(library, photo, no_extraction, owner, tmp_path):
    url = reverse("library:move_folder", args=[Folder.objects.get().pk])
    library.folder.rename(tmp_path / "new")
    (tmp_path / "wrong").mkdir()
    assert "are not there" in owner.post(url, {"path": tmp_path / "wrong"}).text
    assert owner.post(url, {"path": tmp_path / "new"}).status_code == 302
    library.work()
    assert intact(photo, tmp_path / "new" / "trip" / "a.jpg")
    assert statuses(tmp_path / "new") == {"trip/a.jpg": "ready", "b.jpg": "ready"}


@pytest.mark.parametrize(("old", "new"), [("nas", "nas/trip"), ("nas/trip", "nas")])
def test_the_new_place_may_be_inside_or_around_the_old(library, tmp_path, old, new):
    old, new = tmp_path / old, tmp_path / new
    names = ["trip/a.jpg", "a.jpg", "trip/trip/a.jpg"]  # Each takes the path that another had.
    for seed, name in enumerate(names):
        write(old / name, seed)
    library.index(old)
    photos = {name: Photo.objects.get(files__path=old / name) for name in names}
    old.rename(tmp_path / "aside")
    new.parent.mkdir(exist_ok=True)
    (tmp_path / "aside").replace(new)
    before = list(File.objects.order_by("pk").values_list("pk", "status", "read_at"))

    folders.relocate(Folder.objects.get(), new)
    library.work()
    assert Folder.objects.get().path == str(new)
    assert {name: Photo.objects.get(files__path=new / name) for name in names} == photos
    assert list(File.objects.order_by("pk").values_list("pk", "status", "read_at")) == before


def test_a_move_keeps_every_byte_of_a_name(library, tmp_path):
    name = os.fsdecode(b"caf\xe9 \xe6\xb5\xb7 %s\\'.jpg")
    old, new = tmp_path / "Été 海", tmp_path / os.fsdecode(b"\xff %")
    library.index(write(old / name, 1).parent)
    folders.relocate(Folder.objects.get(), old.rename(new))
    assert File.objects.get(path=new / name).path == str(new / name)


def test_the_new_place_may_not_take_in_another_folder(library, tmp_path):
    first, second = (write(tmp_path / "nas" / name / "a.jpg", 1).parent for name in "ab")
    library.index(first, second)
    with pytest.raises(LibraryError, match="overlaps"):
        folders.relocate(Folder.objects.get(path=first), tmp_path / "nas")


def test_results_name_the_copy_that_is_online(library, photo, no_extraction, tmp_path):
    library.folder.rename(tmp_path / "new")
    library.index(library.folder, tmp_path / "new")
    assert intact(photo, tmp_path / "new" / "trip" / "a.jpg")


def test_an_unreadable_folder_is_reported_and_keeps_its_photos(library, photo, monkeypatch):
    refuse(monkeypatch, os, "open", library.folder / "trip")
    library.index()
    assert Folder.objects.get().problem == f"{library.folder}/trip: Permission denied."
    assert photo.pk in searchable()


def test_a_file_that_could_not_be_opened_is_tried_again_unchanged(library, monkeypatch):
    path = write(library.folder / "a.jpg", 1)
    with monkeypatch.context() as locked:
        refuse(locked, Path, "open", path)
        library.index()
    assert File.objects.get().reason == "It cannot be read: Permission denied."
    library.index()
    assert statuses(library.folder) == {"a.jpg": "ready"}


def test_a_file_being_copied_is_picked_up_soon_after(library, monkeypatch):
    path = write(library.folder / "a.jpg", 1)
    whole = path.read_bytes()
    path.write_bytes(whole[:-500])
    library.index()
    assert "truncated" in File.objects.get().reason
    path.write_bytes(whole)
    rescan_after(timedelta(minutes=1), library, monkeypatch)
    assert statuses(library.folder) == {"a.jpg": "ready"}


def rescan_after(delay, library, monkeypatch):
    later = timezone.now() + delay
    with monkeypatch.context() as clock:
        clock.setattr(timezone, "now", lambda: later)
        indexing.Upkeep()()
    library.work()


def test_folders_are_rescanned_on_schedule(library, photo, monkeypatch):
    library.index()
    write(library.folder / "c.jpg", 3)
    rescan_after(timedelta(minutes=29), library, monkeypatch)
    assert len(searchable()) == 2
    rescan_after(timedelta(minutes=31), library, monkeypatch)
    assert len(searchable()) == 3


def test_indexing_can_be_paused_and_resumed(library):
    write(library.folder / "a.jpg", 1)
    jobs.pause()
    library.index()
    assert not searchable()
    jobs.resume()
    library.work()
    assert len(searchable()) == 1


def test_removing_a_folder_says_what_will_go_and_keeps_labels(library, photo, owner, tmp_path):
    library.index(write(tmp_path / "other" / "copy of b.jpg", 2).parent)
    url = reverse("library:remove_folder", args=[Folder.objects.get(path=library.folder).pk])
    assert "loses 2 files, and searches lose 1 photo that" in owner.get(url).text
    owner.post(url)
    assert len(searchable()) == 1
    library.index()
    assert intact(photo, library.folder / "trip" / "a.jpg")


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "not a folder"), ("home", "own home"), (None, "empty")]
)
def test_what_is_no_folder_of_photos_is_refused(library, tmp_path, name, message):
    with pytest.raises(LibraryError, match=message):
        folders.add_folder(tmp_path / name if name else "")
