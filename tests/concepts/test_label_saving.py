import numpy as np
import pytest
from django.contrib.auth.models import User

from retrieval.concepts.grid import NEGATIVE, POSITIVE, UNKNOWN
from retrieval.concepts.labelling import saving
from retrieval.concepts.labelling.forms import LabelForm
from retrieval.concepts.labelling.reading import ground_truth, revisions
from retrieval.concepts.labelling.saving import Change, ConflictError, Draft
from retrieval.concepts.masks import MaskLabel, region_label
from retrieval.concepts.models import Concept, Label
from retrieval.library.models import Photo


@pytest.fixture
def snow(db):
    return Concept.objects.create(name="snow")


@pytest.fixture
def photos(db):
    return Photo.objects.bulk_create(Photo(digest=str(n), name=f"{n}.jpg") for n in range(3))


def draft(photo, concept, covered, choice=Label.Choice.HAND, replaces=None):
    content = MaskLabel((np.arange(100) < covered).astype(np.int8), POSITIVE)
    return Draft(photo.pk, concept.pk, content, Label.Method.PAINTED, choice, replaces)


def test_a_concepts_labels_are_read_as_arrays_in_one_query(snow, photos, django_assert_num_queries):
    saving.save([draft(photos[2], snow, 30), draft(photos[0], snow, 10, Label.Choice.RANDOM)])
    with django_assert_num_queries(1):
        truth = ground_truth(snow.pk)
    assert truth.rows.tolist() == [photos[0].pk, photos[2].pk]
    assert truth.patches.sum(axis=1).tolist() == [10, 30]
    assert truth.representative.tolist() == [True, False]


def test_demo_labels_can_be_kept_apart_from_real_ones(snow, photos):
    Photo.objects.filter(pk=photos[0].pk).update(origin=Photo.Origin.GENERATED)
    saving.save([draft(photo, snow, 10) for photo in photos[:2]])
    assert ground_truth(snow.pk, generated=True).rows.tolist() == [photos[0].pk]
    assert ground_truth(snow.pk, generated=False).rows.tolist() == [photos[1].pk]


def test_the_revision_changes_with_every_write_and_delete(snow, photos):
    steps = [
        lambda: saving.save([draft(photo, snow, 10) for photo in photos]),
        lambda: saving.save([draft(photos[0], snow, 20)]),
        lambda: saving.restore(photos[0].labels.all(), None),
        lambda: saving.delete(photos[0].labels.all()),
        lambda: Photo.objects.filter(pk=photos[1].pk).delete(),
    ]
    seen = set()
    for step in steps:
        step()
        seen.add(revisions()[snow.pk])
    assert len(seen) == len(steps)
    assert Label.objects.count() == 1


@pytest.mark.parametrize(
    ("first", "then", "kept"),
    [("random", "hand", "random"), ("bulk", "hard", "bulk"), ("hard", "random", "random")],
)
def test_a_photo_once_drawn_fairly_stays_representative(snow, photos, first, then, kept):
    saving.save([draft(photos[0], snow, 10, first)])
    saving.save([draft(photos[0], snow, 20, then)])
    assert Label.objects.get().choice == kept


def test_a_conflict_names_the_other_person_and_saves_nothing(snow, photos):
    saving.save([draft(photos[0], snow, 10, replaces=0)], User.objects.create(username="first"))
    with pytest.raises(ConflictError, match="first saved “snow”"):
        saving.save([draft(photo, snow, 50, replaces=0) for photo in reversed(photos)])
    assert Label.objects.get().content.patches.sum() == 10


def test_restoring_loses_no_version(snow, photos):
    for covered in (10, 20):
        saving.save([draft(photos[0], snow, covered)])
    assert saving.restore(Label.objects.all(), None) == 1
    label = Label.objects.get()
    assert [each.content.patches.sum() for each in (label, *label.history.all())] == [10, 20, 10]


def test_saving_the_same_again_adds_no_version(snow, photos):
    assert saving.save([draft(photos[0], snow, 10)]) == {Change.ADDED: 1}
    assert saving.save([draft(photos[0], snow, 10)]) == {Change.UNCHANGED: 1}
    assert Label.objects.get().version == 1


def test_a_region_too_small_for_a_patch_is_still_present():
    region = np.zeros((100, 100), bool)
    region[5:15, 5:15] = True
    label = region_label(region)
    assert (label.patches.sum(), label.presence) == (0, POSITIVE)


@pytest.mark.parametrize(
    ("patches", "said", "presence"),
    [("1" + "0" * 99, "0", POSITIVE), ("0" * 100, "", UNKNOWN), ("0" * 100, "0", NEGATIVE)],
)
def test_a_painted_patch_settles_presence(snow, photos, patches, said, presence):
    form = LabelForm({"concept": "snow", "patches": patches, "presence": said})
    assert form.is_valid()
    assert form.to_draft(photos[0]).content.presence == presence


@pytest.mark.parametrize("patches", ["", "1" * 99, "1" * 101, "2" * 100, "?" * 100])
def test_malformed_patches_are_refused(snow, patches):
    assert "patches" in LabelForm({"concept": "snow", "patches": patches}).errors
