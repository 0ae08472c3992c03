"""What a removal would lose is counted in the index, which must say what the database would."""

import re

import pytest

from retrieval.library import catalogue, segments
from retrieval.library.models import File, Folder, Photo
from retrieval.library.removing import removal

FILES = [  # A photo, the folder that has a file of it, and where in that.
    (1, "/disk", "a.jpg"),
    (2, "/disk", "b.jpg"),
    (2, "/disk", "trip/b.jpg"),
    (3, "/disk", "c.jpg"),
    (3, "/disk 2", "c.jpg"),
    (4, "/disk 2", "d.jpg"),
    (5, "/disk", "e.jpg"),
    (5, "/disk 2", "gone.jpg"),
    (6, "/disk", "gone.jpg"),
]


def add(files):
    for pk, root, name in files:
        Photo.objects.get_or_create(pk=pk, digest=f"{pk:064}")
        Folder.objects.get_or_create(path=root)[0].files.create(
            photo_id=pk,
            path=f"{root}/{name}",
            size=1,
            modified_ns=1,
            status=File.Status.MISSING if name == "gone.jpg" else File.Status.READY,
        )
    catalogue.refresh(pk for pk, _, _ in files)


def lost(root):
    """Files, and photos."""
    return tuple(map(int, re.findall(r"\d+", removal(Folder.objects.get(path=root))[0])))


@pytest.fixture(params=["known to the index", "not yet", "the index is lost"])
def settle(request, library):
    return {
        "known to the index": lambda: segments.catch_up(catalogue.open_catalogue().rows),
        "not yet": lambda: None,
        "the index is lost": lambda: segments.store().delete(),
    }[request.param]


def test_a_photo_is_lost_only_if_no_other_folder_holds_it(settle):
    add(FILES)
    settle()
    assert (lost("/disk"), lost("/disk 2")) == ((5, 3), (2, 1))


def test_a_folder_inside_another_keeps_its_own(settle):
    add([*FILES, (7, "/disk/away", "f.jpg"), (1, "/disk/away", "a.jpg")])
    settle()
    assert (lost("/disk"), lost("/disk/away")) == ((5, 2), (2, 1))
