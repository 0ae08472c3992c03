import pytest
from django.core.cache import cache
from django.urls import reverse

from retrieval.access import Role
from retrieval.concepts.detectors import grids
from retrieval.concepts.labelling.forms import patches_text
from retrieval.concepts.models import Concept, Label
from retrieval.similarity.models import PhotoCategory
from retrieval.vision.landscapes import landscape

TOP = "1" * 30 + "0" * 70
BOTTOM = TOP[::-1]


@pytest.fixture
def photos(library):
    cache.clear()
    return list(library.add({f"{n}.jpg": landscape(n).image for n in range(3)}).values())


@pytest.fixture
def labeller(client_for):
    return client_for(Role.LABELLER)


def page_of(photo, **query):
    return reverse("admin:label_photo", args=[photo.pk], query=query)


def save(client, address, version=0, **painted):
    data = {"save": list(painted)}
    for name, patches in painted.items():
        data |= {f"{name}-concept": name, f"{name}-patches": patches, f"{name}-version": version}
    return client.post(address, data)


def next_in(client, queue):
    return client.get(reverse("admin:label_next"), {"concept": "sky", "queue": queue}).url


def layers(answer):
    return {layer.concept.name: layer for layer in answer.context["layers"]}


def test_the_detector_fills_in_the_grid_but_looking_saves_nothing(labeller, photos):
    sky = layers(labeller.get(page_of(photos[0])))["sky"]
    assert sky.prefilled
    assert sky.patches == patches_text(grids([photos[0].pk])["sky"][0])
    assert not Label.objects.exists()


def test_a_queue_vouches_for_its_own_concept_only(labeller, photos):
    save(labeller, next_in(labeller, "check"), sky=TOP, water=BOTTOM)
    save(labeller, next_in(labeller, "improve"), sky=TOP)
    assert set(Label.objects.values_list("concept__name", "choice", "author__username")) == {
        ("sky", "random", "labeller"),
        ("water", "hand", "labeller"),
        ("sky", "hard", "labeller"),
    }


def test_a_sampled_photo_stays_until_its_own_concept_is_answered(labeller, photos):
    address = next_in(labeller, "check")
    assert save(labeller, address, water=BOTTOM).url == address


def test_two_people_in_one_queue_get_different_photos(labeller, owner, photos):
    assert next_in(labeller, "check") != next_in(owner, "check")


def test_a_skipped_photo_comes_back_only_after_the_queue_has_ended(labeller, photos):
    seen = []
    for _ in photos:
        seen.append(next_in(labeller, "check"))
        labeller.post(seen[-1].replace("/?", "/skip/?"))
    assert len(set(seen)) == len(photos)
    assert [next_in(labeller, "check") for _ in "12"] == [reverse("admin:index"), seen[0]]


def test_the_second_to_save_sees_every_conflict_and_keeps_their_work(labeller, owner, photos):
    save(owner, page_of(photos[0]), sky=TOP, water=TOP)
    answer = save(labeller, page_of(photos[0]), sky=BOTTOM, water=BOTTOM, road=BOTTOM)
    assert answer.status_code == 409
    assert "owner saved" in answer.text
    shown = layers(answer)
    assert {name for name in shown if shown[name].overtaken} == {"sky", "water"}
    assert {shown[name].patches for name in ("sky", "water", "road")} == {BOTTOM}
    assert [patches_text(label.content.patches) for label in Label.objects.all()] == [TOP, TOP]


def test_a_version_is_restored_only_over_the_one_that_was_seen(labeller, photos):
    save(labeller, page_of(photos[0]), sky=TOP)
    save(labeller, page_of(photos[0]), version=1, sky=BOTTOM)
    for _ in range(2):
        labeller.post(reverse("admin:label_restore", args=[Label.objects.get().pk, 2]))
        assert patches_text(Label.objects.get().content.patches) == TOP


def test_picked_photos_come_in_turn_and_then_the_way_back(labeller, photos):
    picked = {"concept": "sky", "photo": [p.pk for p in photos[:2]], "next": "/?q=sky&goal=recall"}
    address = labeller.get(reverse("admin:label_next"), picked).url
    for _ in range(2):
        address = save(labeller, address, sky=TOP).url
    assert address == picked["next"]
    assert {label.photo for label in Label.objects.all()} == set(photos[:2])


@pytest.mark.parametrize("elsewhere", ["https://example.org/", "//example.org", "sign_out"])
def test_the_way_back_never_leaves_the_site(labeller, photos, elsewhere):
    answer = save(labeller, page_of(photos[0], next=elsewhere), sky=TOP)
    assert answer.url == reverse("admin:label_next", query={"concept": "sky"})


def test_one_bad_layer_saves_none_and_loses_none(labeller, photos):
    answer = save(labeller, page_of(photos[0]), sky=TOP, water="?" * 100)
    assert (answer.status_code, layers(answer)["sky"].patches) == (400, TOP)
    assert not Label.objects.exists()


def test_a_labeller_labels_and_does_nothing_else(labeller, client_for, photos):
    sky = Concept.objects.get(name="sky")
    for name in ("index", "label_pick", "label_next", "categorise_next"):
        assert labeller.get(reverse(f"admin:{name}"), follow=True).status_code == 200
        assert client_for(Role.VIEWER).get(reverse(f"admin:{name}")).status_code == 403
    refused = [
        labeller.post(reverse("admin:index"), {"name": "snow"}),
        labeller.post(page_of(photos[0]), {"teach": sky.pk}, follow=True),
        labeller.get(reverse("admin:import_labels")),
        labeller.get(reverse("admin:export_labels")),
    ]
    assert {answer.status_code for answer in refused} == {403}


def test_each_photo_is_offered_for_a_category_once(labeller, photos):
    for _ in photos:
        labeller.post(labeller.get(reverse("admin:categorise_next")).url, {"category": "plants"})
    assert PhotoCategory.objects.filter(set_by__username="labeller").count() == len(photos)
    assert labeller.get(reverse("admin:categorise_next")).url == reverse("admin:index")


def test_a_category_is_not_overwritten_unseen(labeller, owner, photos):
    page = reverse("admin:categorise", args=[photos[0].pk])
    owner.post(page, {"category": "plants"})
    assert labeller.post(page, {"category": "food"}).status_code == 409
    assert PhotoCategory.objects.get().category == "plants"
    labeller.post(page, {"category": "food", "seen": "plants"})
    assert PhotoCategory.objects.get().category == "food"


def test_ticked_photos_are_painted_in_turn_or_all_said_to_lack_the_concept(labeller, photos):
    pick = reverse("admin:label_pick", query={"concept": "sky"})
    ticked = {"photo": [photo.pk for photo in photos]}
    assert "Tick some photos first" in labeller.post(pick, follow=True).text
    first = labeller.post(pick, ticked, follow=True)
    assert (first.context["photo"], first.context["course"].back) == (photos[0], pick)
    save(labeller, page_of(photos[0]), sky=TOP)
    assert "2 photos are now" in labeller.post(pick, ticked | {"absent": "yes"}, follow=True).text
    saved = [patches_text(label.content.patches) for label in Label.objects.order_by("photo")]
    assert saved == [TOP, "0" * 100, "0" * 100]


def test_photos_to_pick_from_can_be_narrowed_by_what_they_show(labeller, photos):
    def offered(text):
        return labeller.get(reverse("admin:label_pick"), {"showing": text})

    save(labeller, page_of(photos[1]), animal=TOP)
    assert [pk for pk, *_ in offered("animal 30").context["photos"]] == [photos[1].pk]
    assert "Did you mean “sky”" in offered("skye").text


def test_the_offer_to_teach_a_concept_that_was_begun_carries_on_with_it(owner, photos):
    Concept.objects.create(name="snow")
    assert "/admin/?name=snow" in owner.get("/", {"q": "snow 30-60"}).text
    assert "Pick photos for “snow”" in owner.get("/admin/?name=snow", follow=True).text


def test_a_concept_that_no_database_could_hold_is_not_found(labeller, photos):
    assert labeller.get(page_of(photos[0], concept="s\0ky")).status_code == 404


def test_the_improving_queue_ends_when_every_photo_is_labelled(labeller, photos):
    for _ in photos:
        save(labeller, next_in(labeller, "improve"), sky=TOP)
    assert next_in(labeller, "improve") == reverse("admin:index")
