import shutil

import numpy as np
import pytest

from retrieval.concepts import detectors
from retrieval.concepts.detection_index import open_detectors, table_of
from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Detector, Label
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.search import run_query
from retrieval.concepts.teaching import tasks
from retrieval.concepts.teaching.learning import shows
from retrieval.concepts.teaching.measuring import measure
from retrieval.concepts.teaching.quality import Confusion
from retrieval.concepts.teaching.queues import Queue, next_photos
from retrieval.library.backbone import BACKBONE
from retrieval.library.commands import validated
from retrieval.library.errors import LibraryError
from retrieval.library.pipeline import Table, index_folder
from retrieval.vision.landscapes import landscape
from tests.vision.reference_tokens import picture


def found(classroom, name="wet"):
    return detectors.grids(classroom.ids)[name]


def test_a_taught_concept_is_found_on_other_photos_and_can_be_searched(classroom):
    classroom.label(range(24))
    result = classroom.teach()
    assert (result["in_use"], result["labels"], result["provisional"]) == (True, 24, True)
    assert result["iou_interval"][0] < result["iou"] < result["iou_interval"][1]
    assert Confusion.of(classroom.truth[24:], found(classroom)[24:]).iou > 0.72
    assert run_query(validated(QueryForm, {"q": "wet 10-60"}).to_query()).searched == 48


def test_too_few_labels_or_one_kind_only_say_what_to_add(classroom):
    with pytest.raises(LibraryError, match="3 more photos that show it and 3 more photos with"):
        classroom.teach()
    classroom.label(np.flatnonzero(~shows(classroom.truth)))
    classroom.label(np.flatnonzero(shows(classroom.truth))[:2])
    with pytest.raises(LibraryError, match=r"at least 1 more photo that show"):
        classroom.teach()
    classroom.label(range(48), truth=np.ones_like(classroom.truth))
    with pytest.raises(LibraryError, match="3 more photos with patches that do not"):
        classroom.teach()


def test_labels_that_mean_nothing_measure_as_nothing(classroom):
    """The detector can learn its own photos by heart, so only left-out ones can show this."""
    arbitrary = np.repeat(np.random.default_rng(1).integers(0, 2, (48, 1), np.int8), 100, axis=1)
    classroom.label(range(48), truth=arbitrary)
    assert classroom.teach()["iou"] < 0.55
    assert Confusion.of(arbitrary, found(classroom)).iou > 0.7


def test_hand_picked_labels_stop_counting_once_a_sample_exists(classroom):
    classroom.label(range(24))
    classroom.teach()
    classroom.label(range(24, 40), Label.Choice.RANDOM)
    measured = measure(classroom.concept())
    assert (measured.labels, measured.tested, measured.provisional) == (40, 16, False)
    expected = Confusion.of(classroom.truth[24:40], found(classroom)[24:40]).iou
    assert measured.quality.iou.value == pytest.approx(expected)


def test_a_worse_detector_waits_to_be_asked_for_and_the_old_one_can_come_back(classroom):
    classroom.label(range(20), Label.Choice.RANDOM)
    first, before = classroom.teach()["detector"], found(classroom)
    classroom.label(range(20, 48), truth=1 - classroom.truth)
    worse = classroom.teach()
    assert not worse["in_use"]
    assert worse["compared_iou"]["new"] < worse["compared_iou"]["old"]
    assert (found(classroom) == before).all()

    assert classroom.teach(force=True)["detector"] == worse["detector"]
    assert (found(classroom) != before).any()
    classroom.library.index()  # Drops the table that is no longer in use.
    assert not table_of(Detector.objects.get(pk=first)).open().rows
    tasks.begin_switch(Detector.objects.get(pk=first))
    classroom.library.work()
    assert (found(classroom) == before).all()


def test_searches_see_the_old_detector_until_the_new_one_has_every_photo(classroom, monkeypatch):
    classroom.label(range(16), name="water")
    complete, write = [], Table.write

    def watched(table, features):
        [columns] = open_detectors([detectors.active()["water"]])
        complete.append(columns.has(classroom.ids).all())
        write(table, features)

    monkeypatch.setattr(Table, "write", watched)
    classroom.teach("water", force=True)
    assert len(complete) > 1
    assert all(complete)
    assert detectors.active()["water"].kind == "built-in, improved"


def test_improving_a_built_in_detector_adapts_it_and_keeps_its_presence(classroom):
    [before] = open_detectors([detectors.active()["animal"]])
    classroom.label(range(24), name="animal")
    assert classroom.teach("animal")["in_use"]
    [after] = open_detectors([detectors.active()["animal"]])
    assert Confusion.of(classroom.truth[24:], after.decisions(classroom.ids[24:])).iou > 0.5
    assert abs(after.presence_codes.astype(int) - before.presence_codes).max() <= 1
    assert classroom.concept("animal").has_presence


def test_new_photos_and_a_lost_index_get_the_taught_detector(classroom):
    classroom.label(range(16))
    classroom.teach()
    before = found(classroom)
    shutil.rmtree(index_folder())
    photo = classroom.library.add({"new.png": picture()})["new.png"]
    assert (found(classroom) == before).all()
    assert open_detectors([detectors.active()["wet"]])[0].has([photo.pk]).all()


def test_a_detector_for_earlier_features_is_taught_again(classroom):
    classroom.label(range(16))
    old = classroom.teach()["detector"]
    Detector.objects.filter(pk=old).update(feature_version="earlier", digest="earlier")
    with pytest.raises(LibraryError, match="earlier image model"):
        tasks.begin_switch(Detector.objects.get(pk=old))
    classroom.library.index()
    assert not detectors.active()["wet"].outdated
    assert found(classroom).any()


def test_teaching_waits_for_an_upgrade_and_labelling_does_not(library):
    photos = library.add({f"{n}.jpg": landscape(n).image for n in range(4)})
    half = MaskLabel(np.repeat(np.int8([1, 0]), 50), 1)
    save_masks({photos[f"{n}.jpg"].pk: {"upper": half} for n in range(3)}, "painted")
    upper = Concept.objects.get(name="upper")
    BACKBONE.stored.update(version="earlier")
    with pytest.raises(LibraryError, match="when indexing has ended"):
        tasks.begin_teaching(upper)
    assert next_photos(upper, Queue.IMPROVE) == [photos["3.jpg"].pk]
    library.index()
    assert tasks.begin_teaching(upper).active


def test_what_the_demo_taught_a_built_in_detector_ends_with_the_first_real_photo(library):
    library.add_demo(8)
    sky = detectors.active()["sky"].concept
    tasks.begin_teaching(sky, force=True)
    library.work()
    assert detectors.active()["sky"].taught
    library.add({"real.png": picture()})
    assert not detectors.active()["sky"].taught
    with pytest.raises(LibraryError, match="label at least"):
        tasks.begin_teaching(sky)


def test_the_command_teaches_and_refuses_in_one_line(demo_product):
    assert "no concept “snow”" in demo_product.refusal("teach", "snow")
    result = demo_product.json("teach", "Sea")
    assert (result["concept"], result["provisional"]) == ("water", False)
    assert result["iou"] > 0.8
