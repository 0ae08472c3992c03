import io
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from PIL import Image

from retrieval.access import Role
from retrieval.concepts.labelling import saving
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Detector, Label
from retrieval.library import catalogue, matching
from retrieval.library.keywords import searchable
from retrieval.library.models import Photo
from retrieval.similarity.measures import BUILT_IN, DESCRIPTORS
from retrieval.similarity.models import PhotoCategory, SavedMeasure
from retrieval.similarity.saved_measures import save_measure

MODELS = (Photo, Label, Concept, Detector, SavedMeasure)


def url(model, page="changelist", *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def add_labelled(numbers, covered=30):
    photos = Photo.objects.bulk_create(
        Photo(digest=f"{n:064}", name=f"<i>Café {n}.jpg", words=searchable(f"Café {n}.jpg"))
        for n in numbers
    )
    relabel(photos, covered)
    return photos


def relabel(photos, covered):
    label = MaskLabel((np.arange(100) < covered).astype(np.int8), 1)
    saving.save_masks({photo.pk: {"snow": label} for photo in photos}, Label.Method.IMPORTED)


def act(client, model, action, rows, query="", **more):
    data = {"action": action, "index": 0, "_selected_action": [row.pk for row in rows], **more}
    return client.post(url(model) + query, data, follow=True)


@pytest.mark.parametrize("model", MODELS)
def test_each_list_and_row_opens_for_the_owner_alone(owner, client_for, model):
    relabel(add_labelled([1]), 40)
    save_measure("mine", BUILT_IN["cophir"])
    for page in (url(model), url(model) + "?q=x", url(model, "change", model.objects.last().pk)):
        answer = owner.get(page)
        assert answer.status_code == 200
        assert "<i>" not in answer.text
        assert client_for(Role.LABELLER).get(page).status_code == 403
        assert client_for(Role.VIEWER).get(page).status_code == 403


def test_the_admins_login_is_the_sites(library):
    *_, (last, _) = Client().get(url(Photo), follow=True).redirect_chain
    assert last == f"{reverse('sign_in')}?next={url(Photo)}"


@pytest.mark.parametrize("model", [Photo, Label])
def test_a_list_neither_counts_its_rows_nor_asks_once_for_each(owner, model):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner.get(url(model))
        return [query["sql"] for query in captured]

    add_labelled(range(2))
    few = queries()
    add_labelled(range(2, 300))
    assert len(queries()) == len(few)
    assert not any("COUNT(" in sql for sql in few)


def test_paging_reaches_every_row_once(owner):
    photos = add_labelled(range(130))
    pages = [owner.get(url(Photo), {"p": number}) for number in range(1, 7)]
    assert [row for page in pages for row in page.context["cl"].result_list] == photos[::-1]
    assert ["Next</a>" in page.text for page in pages] == [True] * 5 + [False]


def test_photos_are_found_by_word_and_by_label(owner):
    first, second = add_labelled([17, 28])
    saving.delete(second.labels.all())

    def found(**query):
        return list(owner.get(url(Photo), query).context["cl"].result_list)

    assert found(q="CAFE 17") == found(labelled=Concept.objects.get(name="snow").pk) == [first]
    assert found(labelled="no") == [second]


def test_a_search_pages_through_every_match_also_under_a_filter(owner):
    photos = add_labelled(range(130))
    catalogue.refresh(photo.pk for photo in photos)
    saving.delete(Label.objects.filter(photo__in=photos[:30]))

    def paged(pages, **query):
        answers = [owner.get(url(Photo), {"q": "cafe", "p": p, **query}) for p in pages]
        return [row for answer in answers for row in answer.context["cl"].result_list]

    assert paged(range(1, 7)) == photos[::-1]
    assert paged([1, 2], labelled="no") == photos[:30][::-1]


@pytest.mark.parametrize("most_ids", [0, matching.MOST_IDS], ids=["by mask", "by ids"])
def test_a_search_reaches_the_few_old_rows_of_a_long_list(owner, monkeypatch, most_ids):
    monkeypatch.setattr(matching, "MOST_IDS", most_ids)
    photos = add_labelled([*range(7000, 7100), *range(10_000, 11_300)])
    catalogue.refresh(photo.pk for photo in photos)
    saving.delete(Label.objects.filter(photo__in=photos[20:100]))
    snow = Concept.objects.get(name="snow").pk

    def found(model, **query):
        return owner.get(url(model), {"q": "70", **query}).context["cl"].result_list

    assert found(Photo, labelled=snow) == photos[:20][::-1]
    assert found(Photo, labelled="no") == photos[76:100][::-1]
    assert {label.photo for label in found(Label)} == set(photos[:20])


def test_an_action_on_all_that_was_found_leaves_the_rest(owner):
    catalogue.refresh(photo.pk for photo in add_labelled([17, 18, 28]))
    act(owner, Label, "delete", Label.objects.all()[:1], "?q=1", select_across=1, confirmed="yes")
    assert Label.objects.get().photo.name.endswith("28.jpg")


def test_photos_are_listed_by_category_newest_first(owner):
    photos = add_labelled(range(3))
    for photo, category in zip(photos, ("food", "nature", "food"), strict=True):
        PhotoCategory.objects.create(photo=photo, category=category)
    assert owner.get(url(Photo), {"category": "food"}).context["cl"].result_list == photos[::-2]


def test_the_number_of_a_concepts_labels_follows_them(owner):
    photos = add_labelled(range(3))
    assert ">3</a>" in owner.get(url(Concept)).text
    saving.delete(photos[0].labels.all())
    assert ">2</a>" in owner.get(url(Concept)).text


def test_labels_are_deleted_only_once_the_true_number_is_confirmed(owner):
    add_labelled(range(230))
    ticked = Label.objects.all()[:1]
    assert "Delete 230 labels" in act(owner, Label, "delete", ticked, select_across=1).text
    assert Label.objects.count() == 230
    act(owner, Label, "delete", ticked, select_across=1, confirmed="yes")
    assert (Label.objects.count(), Photo.objects.count()) == (0, 230)


def test_an_import_can_be_taken_back_by_restoring(owner):
    relabel(add_labelled(range(2), covered=30), covered=90)
    act(owner, Label, "restore", Label.objects.all())
    assert [label.content.patches.sum() for label in Label.objects.all()] == [30, 30]


def test_photos_built_in_concepts_and_detectors_in_use_cannot_be_deleted(owner):
    (photo,) = add_labelled([1])
    sky, snow = Concept.objects.get(name="sky"), Concept.objects.get(name="snow")
    for row in (photo, sky, sky.detector):
        assert owner.post(url(type(row), "delete", row.pk), {"post": "yes"}).status_code == 403
    in_use, spare = (snow.detectors.create(digest=digest) for digest in "ab")
    Concept.objects.filter(pk=snow.pk).update(detector=in_use)
    act(owner, Detector, "delete", [sky.detector, in_use, spare], confirmed="yes")
    assert list(snow.detectors.all()) == [in_use]
    assert sky.detectors.exists()


def test_the_actions_that_start_work_say_what_came_of_it(owner):
    sky = Concept.objects.get(name="sky")
    assert "changing its detector" in act(owner, Detector, "use", [sky.detector]).text
    assert "notice error" in act(owner, Concept, "teach", [sky]).text


def test_deleting_a_concept_says_how_many_labels_go_with_it(owner):
    add_labelled(range(3))
    page = url(Concept, "delete", Concept.objects.get(name="snow").pk)
    assert "Labels: 3" in owner.get(page).text
    owner.post(page, {"post": "yes"})
    assert not Label.objects.exists()


def test_a_measure_is_edited_by_its_weights_and_needs_one_above_zero(owner):
    saved = save_measure("mine", BUILT_IN["cophir"])
    page = url(SavedMeasure, "change", saved.pk)
    data = {"name": "mine", "aggregation": "log", "normalisation": "basic"}
    data |= dict.fromkeys(DESCRIPTORS, 0)
    assert "above zero" in owner.post(page, data).text
    owner.post(page, data | {"learned": 2})
    assert SavedMeasure.objects.get().measure.weights == (0, 0, 0, 0, 0, 2)
    act(owner, SavedMeasure, "delete_selected", [saved], post="yes")
    assert not SavedMeasure.objects.exists()


def test_masks_are_imported_and_exported_through_the_admin(owner, library, tmp_path):
    Image.new("RGB", (40, 30), "white").save(library.folder / "a.jpg")
    (tmp_path / "masks").mkdir()
    for name in ("a.png", "stray.png"):
        Image.new("L", (40, 30), 1).save(tmp_path / "masks" / name)
    classes = SimpleUploadedFile("classes.csv", b"id,concept\n1,snow\n")
    data = {"folder": library.folder, "masks": tmp_path / "masks", "classes": classes}
    assert "being indexed" in owner.post(reverse("admin:import_labels"), data, follow=True).text
    library.work()
    assert "stray.png" in owner.get(reverse("admin:import_labels")).text
    assert Label.objects.get().author.username == "owner"
    download = owner.get(reverse("admin:export_labels")).getvalue()
    assert zipfile.ZipFile(io.BytesIO(download)).namelist() == ["masks/a.png", "classes.csv"]
