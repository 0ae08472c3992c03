import shutil

import pytest

from evaluation.studies.naming import names_of, photos_named
from retrieval.library.errors import LibraryError
from tests.evaluation.studies import swatches

NAMES = [
    "a/x.png",
    "b/X.png",
    "a/x.bmp",
    "a/café 1.png",
    "a/v1.2.png",
    "a/~draft.png",
    "a/50%25.png",
]


@pytest.fixture(params=["from the database", "from the index"])
def ids(library, request):
    photos = library.add(dict(zip(NAMES, swatches().values(), strict=False)))
    if request.param == "from the index":
        library.index()
    return {name: photo.pk for name, photo in photos.items()}


def test_exported_names_lead_back_to_their_photos(ids):
    names = names_of(ids.values())
    assert photos_named(names.values()) == {name: pk for pk, name in names.items()}
    assert names[ids["a/x.bmp"]] == "x.bmp"
    assert names_of([ids["a/x.png"], 999]) == {
        ids["a/x.png"]: names[ids["a/x.png"]],
        999: "removed-999",
    }
    assert names[ids["a/x.png"]].startswith("x.png~")


def test_names_are_found_as_people_write_them(ids, library):
    shutil.copy(library.folder / "a/x.bmp", library.folder / "b/copy.bmp")
    library.index()
    written = {
        "B\\x.PNG": "b/X.png",
        "cafe\N{COMBINING ACUTE ACCENT} 1": "a/café 1.png",
        "v1.2": "a/v1.2.png",
        "copy": "a/x.bmp",
    }
    assert photos_named([*written, "absent"]) == {text: ids[name] for text, name in written.items()}
    assert photos_named(["x.png"], str(library.folder / "a")) == {"x.png": ids["a/x.png"]}
    with pytest.raises(LibraryError, match="3 photos are called x"):
        photos_named(["x"])


def test_a_renamed_photo_goes_by_its_new_name_at_once(ids, library):
    (library.folder / "a/v1.2.png").rename(library.folder / "b/x.bmp")
    library.index()
    assert photos_named(["v1.2", "b/x.bmp"]) == {"b/x.bmp": ids["a/v1.2.png"]}
    assert names_of([ids["a/x.bmp"]])[ids["a/x.bmp"]].startswith("x.bmp~")
