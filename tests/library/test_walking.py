import os

import pytest

from retrieval.library.walking import walk


@pytest.fixture
def root(tmp_path):
    return touch(tmp_path / "photos" / "trip" / "a.jpg").parent.parent


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def found(root, avoid=()):
    listing = walk(str(root), avoid, lambda: None)
    assert not listing.unreadable
    return sorted(os.path.relpath(path, root) for path in listing.files)


def test_photos_and_videos_are_found_in_any_letter_case(root):
    for name in ("B.JPG", "c.Heic", "d.MOV", "notes.txt", "folder.jpg/e.png"):
        touch(root / name)
    os.mkfifo(root / "pipe.jpg")
    assert found(root) == ["B.JPG", "c.Heic", "d.MOV", "folder.jpg/e.png", "trip/a.jpg"]


def test_what_systems_leave_behind_and_the_home_are_skipped(root):
    for name in ("@eaDir/x.jpg", "#recycle/x.jpg", "trip/._a.jpg", ".hidden/x.jpg", "home/t/x.jpg"):
        touch(root / name)
    (root / "into the home").symlink_to(root / "home" / "t")
    assert found(root, avoid=[root / "home"]) == ["trip/a.jpg"]


def test_links_within_the_tree_add_nothing(root):
    (root / "0 folder").symlink_to(root / "trip")
    (root / "0.jpg").symlink_to(root / "trip" / "a.jpg")
    assert found(root) == ["trip/a.jpg"]


@pytest.mark.parametrize("file_link", ["0.jpg", "z.jpg"])
def test_links_out_of_the_tree_are_followed_once(root, tmp_path, file_link):
    outside = touch(tmp_path / "outside" / "b.jpg")
    (root / "one").symlink_to(outside.parent)
    (root / "two").symlink_to(outside.parent)
    (root / file_link).symlink_to(outside)
    assert found(root) == [min(file_link, "one/b.jpg"), "trip/a.jpg"]


def test_loops_and_dangling_links_do_no_harm(root, tmp_path):
    touch(tmp_path / "neighbour" / "private.jpg")
    (root / "trip" / "root").symlink_to(root)
    (root / "up").symlink_to("..")
    (root / "itself.jpg").symlink_to("itself.jpg")
    (root / "nowhere.jpg").symlink_to("gone.jpg")
    assert found(root) == ["trip/a.jpg"]
