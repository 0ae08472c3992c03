import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.models import Picture, Study
from evaluation.studies import preview
from retrieval.library.models import Folder
from retrieval.library.removing import remove_folder
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.neighbours import neighbours
from tests.evaluation.designs import design
from tests.evaluation.studies import Guest, swatches, text, values


def test_lists_are_the_searches_and_a_seed_repeats_them(researcher):
    researcher.draft()
    first = researcher.lists()
    assert len(first) == 12
    for (measure, query), photos in first.items():
        assert photos == neighbours(query, BUILT_IN[measure], 4).ids.tolist()
    researcher.draft()
    assert researcher.lists() == first
    researcher.post("edit/", **design(seed=2))
    assert len(researcher.lists()) == 12
    assert researcher.lists().keys() != first.keys()


def test_subsets_nest_and_categories_bring_their_weights(researcher):
    sizes = [{"measure": "cophir", "size": size} for size in (5, 10)]
    study = researcher.draft(conditions=[*sizes, {"measure": "cophir", "by_category": "on"}], k=17)
    query = study.queries.first()
    researcher.post("queries/", **{str(query.pk): "persons"})
    small, large, tuned = (row.photos for row in query.lists.order_by("condition"))
    assert (len(small), len(large)) == (5, 10)
    assert set(small) < set(large)
    persons = BUILT_IN["cophir"].for_category("persons")
    assert tuned == neighbours(query.photo_id, persons, 17).ids.tolist()
    researcher.approve()
    assert "so they stay" in text(researcher.post("queries/", **{str(query.pk): "food"}))


def test_queries_can_be_chosen_by_name_or_page(researcher):
    red, blue = researcher.photos["red/red00.png"], researcher.photos["blue/blue03.png"]
    study = researcher.draft(
        chosen=f"RED00\r\n\r\nhttp://testserver/photos/{blue.pk}/\nred/red00.png"
    )
    assert [query.photo for query in study.queries.all()] == [red, blue]
    assert "red00.png\nblue03.png" in text(researcher.get("edit/"))


def test_a_faulty_design_is_refused_with_its_cause(researcher):
    faults = {
        "at least two conditions": {"conditions": [{"measure": "cophir"}, {"measure": ""}]},
        "are the same": {"conditions": [{"measure": "cophir"}] * 2},
        "all 18 photos": {"conditions": [{"measure": "cophir", "size": n} for n in (5, 99)]},
        "no photo called mauve.png": {"chosen": "mauve.png"},
        "no photos in this folder": {"folder": "/nowhere"},
        "Choose the qrels file": {"truth": "qrels"},
        "None of its queries": {"qrels": SimpleUploadedFile("q", b"301 0 red00.png 1")},
        "should have 4 columns": {"qrels": SimpleUploadedFile("q", b"a;0;b;1")},
    }
    for message, fields in faults.items():
        assert message in text(researcher.client.post("/studies/new/", design(**fields)))
    assert not Study.objects.exists()


def test_an_excluded_picture_is_replaced_and_the_replacement_previewed(researcher):
    study = researcher.draft()
    before, stale = researcher.lists(), values(researcher.get("pictures/"), "revision")
    query = study.queries.first().photo_id
    unwanted = {query, before["cophir", study.queries.last().photo_id][0]}
    pictures = list(study.pictures.filter(photo__in=unwanted).values_list("pk", flat=True))
    researcher.post("pictures/", pictures=pictures)
    after = researcher.lists()
    shown = {photo for (_, query), photos in after.items() for photo in [query, *photos]}
    assert [len(photos) for photos in after.values()] == [4] * 12
    assert not shown & unwanted
    assert set(study.pictures.filter(state="new").values_list("photo", flat=True)) == shown
    assert "Look at it again" in text(researcher.post("approve/", revision=stale, batch=1))
    assert researcher.study.is_draft
    researcher.post("pictures/", pictures=pictures, restore="on")
    assert researcher.lists() == before


def test_a_draft_replaces_no_picture_by_one_that_has_left_the_library(researcher):
    study = researcher.draft()
    for path in (researcher.library.folder / "red").iterdir():
        path.unlink()
    researcher.library.index()
    researcher.post("pictures/", pictures=[study.pictures.first().pk])
    shown = {
        photo for (_, query), photos in researcher.lists().items() for photo in [query, *photos]
    }
    assert set(map(researcher.colour, shown)) == {"green", "blue"}


def test_a_ticked_picture_is_excluded_whichever_button_is_pressed(researcher):
    study = researcher.draft()
    ticked = study.pictures.first()
    researcher.post("approve/", revision=study.revision, batch=1, pictures=[ticked.pk])
    assert researcher.study.is_draft
    researcher.approve()
    assert researcher.study.is_open
    assert not study.pictures.filter(photo=ticked.photo).exists()


def test_turning_pages_keeps_the_ticks_and_passes_every_picture(researcher, monkeypatch):
    monkeypatch.setattr(preview, "PAGE", 3)
    study = researcher.draft(query_count=3)
    seen, ticked, after = set(), study.queries.first().photo, 0
    while after is not None:
        page = researcher.get("pictures/", after=after).context["page"]
        seen.update(picture.photo for picture in page.pictures)
        ticks = [picture.pk for picture in page.pictures if picture.photo == ticked]
        researcher.post("pictures/", after=page.next or after, pictures=ticks)
        after = page.next or (after if ticks else None)
    researcher.approve()
    shown = {picture.photo for picture in study.pictures.all()}
    assert ticked not in shown
    assert shown <= seen


def test_findings_and_answers_outlive_indexing_edits_and_removal(researcher):
    study = researcher.open(truth="folders")
    guest = Guest(researcher.invite())
    guest.rate(2)

    def findings():
        tables = [researcher.download(f"{name}.csv") for name in ("accuracy", "answers")]
        return researcher.lists(), tables

    frozen = findings()
    researcher.library.add(swatches(2, seed=1))
    researcher.post("edit/", **design(name="Renamed", k=2, seed=9, truth="judges"))
    researcher.post("edit/", **design(name="Renamed", truth="folders"))
    assert "not deleted" in text(researcher.post("delete/"))
    remove_folder(Folder.objects.get())
    assert researcher.study.name == "Renamed"
    assert findings() == frozen
    picture = Picture.objects.filter(study=study).first()
    assert guest.client.get(f"{guest.link}{picture.pk}.jpg")["Content-Type"] == "image/jpeg"


def test_a_study_that_nobody_answered_can_be_deleted(researcher):
    researcher.open()
    Guest(researcher.invite()).look()
    researcher.post("delete/")
    assert not Study.objects.exists()


@pytest.mark.parametrize("public", ["", "https://photos.example.org"])
def test_the_owner_is_told_when_links_point_at_this_computer(researcher, settings, public):
    settings.PUBLIC_URL = public
    researcher.open()
    link, page = researcher.invite(), text(researcher.get())
    assert ("this computer only" in page) == (not public)
    assert public + link in page
