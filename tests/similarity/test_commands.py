import shutil
from pathlib import Path

import numpy as np
import pytest
from django.core.management.base import CommandError

from retrieval.concepts.search import matching
from retrieval.library.models import Feature, Photo
from retrieval.similarity import distances, records
from retrieval.similarity.measures import BUILT_IN, Measure, PerDescriptor
from retrieval.similarity.neighbours import neighbours
from retrieval.similarity.saved_measures import save_measure
from retrieval.similarity.tables import MPEG7_TABLE, TABLES
from retrieval.vision.landscapes import landscape
from retrieval.vision.mpeg7.descriptors import Descriptors


def names(answer):
    return [Path(result["path"]).name for result in answer[0]["results"]]


def test_cophir_distances_follow_from_what_describe_prints(library, photos, command):
    files = sorted(library.folder.iterdir())
    described = records.stack(
        Descriptors(*(np.array(each[name]) for name in records.CODE_RANGES))
        for each in command("describe", *files)
    )
    factors = [1 / 1200, 1 / 4080, 1 / 200, 9 / 136, 1 / 50]
    expected = distances.mpeg7(described[:1], described[1:]) @ factors
    (answer,) = command("similar", files[0], "--measure", "cophir")
    assert [each["path"] for each in answer["results"]] == [
        str(files[1 + n]) for n in expected.argsort()
    ]
    assert [each["distance"] for each in answer["results"]] == pytest.approx(sorted(expected))

    radius = answer["results"][2]["distance"]
    within = command("similar", files[0], "--measure", "cophir", "--radius", radius)
    assert names(within) == names([answer])[:3]
    assert neighbours(photos[0].pk, BUILT_IN["cophir"], 3).distances[-1] == radius


def test_copies_from_outside_find_their_original_and_stay_outside(photos, command, tmp_path):
    image = landscape(3).image
    image.reduce(2).save(tmp_path / "small.png")
    image.save(tmp_path / "rough.jpg", quality=30)
    image.crop((30, 10, image.width - 10, image.height - 20)).save(tmp_path / "cropped.png")
    answers = command(
        "similar", *(tmp_path / name for name in ("small.png", "rough.jpg", "cropped.png")), "-k", 1
    )
    assert [names([each]) for each in answers] == [["3.png"]] * 3
    assert Photo.objects.count() == 8


def test_a_library_photo_in_another_file_is_left_out_too(library, photos, command, tmp_path):
    landscape(2).image.save(tmp_path / "same.bmp")
    (outside,), (inside,) = (
        command("similar", path) for path in (tmp_path / "same.bmp", library.folder / "2.png")
    )
    assert outside["results"] == inside["results"]
    assert len(inside["results"]) == 7


def test_concepts_and_filters_narrow_before_ranking(library, photos, command):
    query = library.folder / "0.png"
    wanted = set(np.flatnonzero(matching("water > 5")).tolist())
    everything = [each["id"] for each in command("similar", query)[0]["results"]]
    assert 0 < len(wanted - {photos[0].pk}) < 7
    (narrowed,) = command("similar", query, "--where", "water > 5", "-k", 2)
    assert [each["id"] for each in narrowed["results"]] == [
        pk for pk in everything if pk in wanted
    ][:2]
    assert names(command("similar", query, "--keyword", "5", "-k", 1)) == ["5.png"]


def test_a_saved_measure_equals_the_same_weights_given_by_hand(library, photos, command):
    save_measure("Edges", Measure(PerDescriptor(edge_histogram=2)))
    query = library.folder / "0.png"
    by_hand = ["--measure", "learned", "--weight", "learned=0", "--weight", "edge_histogram=2"]
    assert command("similar", query, "--measure", "Edges") == command("similar", query, *by_hand)


def test_photos_indexed_earlier_work_as_queries_and_catch_up(library, photos, command):
    query = library.folder / "0.png"
    before = command("similar", query)
    Feature.objects.filter(name="mpeg7", photo__in=photos[:3]).delete()
    MPEG7_TABLE.store.clear([photo.pk for photo in photos[:3]])
    (meanwhile,) = command("similar", query)
    assert (meanwhile["searched"], meanwhile["not_searched"]) == (5, 3)
    library.index()
    assert command("similar", query) == before


def test_columns_take_at_most_1500_bytes_a_photo(photos):
    assert sum(kind.itemsize for table in TABLES for kind in table.open().layout.values()) <= 1500


def test_an_empty_library_gives_no_results(command, tmp_path):
    landscape(0).image.save(tmp_path / "query.png")
    assert names(command("similar", tmp_path / "query.png")) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", "0"], "k: "),
        (["--radius", "nan"], "radius: "),
        (["--measure", "nope"], "no measure “nope”. Choose from: default"),
        (["--where", "unicorns"], "unicorns"),
        (["--crop", "50,0,40,100"], "left, top, right and bottom"),
        (["--measure", "learned", "--weight", "learned=0"], "above zero"),
        (["gone.jpg"], "gone.jpg: It cannot be read"),
        ([__file__], "test_commands.py: "),
    ],
)
def test_bad_input_is_named(command, tmp_path, arguments, message):
    landscape(0).image.save(tmp_path / "query.png")
    with pytest.raises(CommandError, match=message):
        command("similar", tmp_path / "query.png", *arguments)


def test_the_real_commands_work_on_a_new_home(product, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for seed in range(3):
        landscape(seed).image.save(folder / f"{seed}.jpg")
    shutil.copy(folder / "0.jpg", folder / "again.jpg")
    product.json("index", folder)
    assert sorted(names(product.json("similar", folder / "0.jpg"))) == ["1.jpg", "2.jpg"]
    (group,) = product.json("duplicates")
    assert sorted(Path(each["path"]).name for each in group) == ["0.jpg", "again.jpg"]
    assert product.json("distance_statistics")["pairs"] == 3
