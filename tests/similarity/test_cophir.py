import re

import pytest
from django.core.management.base import CommandError

from retrieval.library.models import Photo
from retrieval.library.pictures import thumbnail
from retrieval.vision.landscapes import landscape
from tests.vision.test_mpeg7_xml import cophir_record


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "cophir" / "000" / "281").mkdir(parents=True)
    (folder / "000281284.xml").write_text(cophir_record("P", "281284"))
    without_texture = re.sub(
        r'<VisualDescriptor type="Homog.*?</VisualDescriptor>',
        "",
        cophir_record("Q", "281285"),
        flags=re.S,
    )
    (folder / "000281285.xml").write_text(without_texture)
    landscape(0).image.save(folder / "000281284.jpg")
    return folder


def test_records_bring_their_metadata_and_a_bad_one_costs_only_itself(folder, command):
    (folder / "broken.xml").write_text("<SapirMMObject>")
    tally = command("import_cophir", folder.parent)
    assert (tally["imported"], tally["thumbnails"]) == (2, 1)
    assert [each["path"] for each in tally["failed"]] == [str(folder / "broken.xml")]
    photo = Photo.objects.get(name="281284")
    assert (photo.title, photo.keywords, photo.comments) == ("Café", ["brno", "night"], ["Nice!"])
    assert (photo.latitude, photo.link) == (49.2, "http://photos.example/281284.jpg")
    assert thumbnail(photo.digest)


def test_importing_again_updates_and_removing_unlists(folder, command):
    command("import_cophir", folder)
    (folder / "000281284.xml").write_text(
        cophir_record("P", "281284").replace("http:", "javascript:")
    )
    assert command("import_cophir", folder)["updated"] == 2
    assert Photo.objects.get(name="281284").link == ""
    assert command("import_cophir", "--remove-all") == {"removed": 2}
    assert command("similar", folder / "000281284.xml")[0]["results"] == []


def test_only_the_cophir_measures_reach_records(library, photos, folder, command):
    command("import_cophir", folder)
    library.index()
    counts = [
        command("similar", library.folder / "0.png", "--measure", name)[0]
        for name in ("cophir-log", "default")
    ]
    assert [(each["searched"], each["not_searched"]) for each in counts] == [(9, 0), (7, 2)]

    (answer,) = command("similar", folder / "000281284.xml", "-k", 1)
    assert answer["results"][0]["path"] == "http://photos.example/281285.jpg"
    assert answer["results"][0]["distance"] == pytest.approx(1.34050 - 3.01198 / 50, abs=1e-5)
    with pytest.raises(CommandError, match="use a cophir measure"):
        command("similar", folder / "000281284.xml", "--measure", "learned")


def test_a_record_is_a_query_on_the_page(folder, command, owner):
    command("import_cophir", folder)
    response = owner.get("/similar/", {"photo": Photo.objects.get(name="281284").pk})
    assert [tile.photo.name for tile in response.context["tiles"]] == ["281285"]


def test_exported_xml_comes_back_at_distance_zero(library, photos, command, tmp_path):
    (tmp_path / "out.xml").write_text(command("describe", *library.folder.iterdir(), "--xml"))
    assert command("import_cophir", tmp_path / "out.xml")["imported"] == 8
    (answer,) = command("similar", library.folder / "4.png", "--measure", "cophir", "--radius", 0)
    assert [each["path"] for each in answer["results"]] == ["4.png"]
