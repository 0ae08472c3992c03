import re
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image
from playwright.sync_api import expect

from retrieval.library.models import File, Photo
from retrieval.similarity import query_pictures
from retrieval.similarity.models import PhotoCategory, SavedMeasure
from retrieval.vision.landscapes import landscape
from retrieval.vision.mpeg7 import xml
from tests.accessibility import assert_accessible
from tests.vision.photos import saved


def upload(client, content):
    picture = SimpleUploadedFile("query.png", content)
    return client.post("/similar/upload/?measure=learned", {"picture": picture}, follow=True)


def shown(response):
    return [tile.photo.name for tile in response.context["tiles"]]


def test_a_crop_of_an_upload_finds_what_is_in_that_part(photos, client_for):
    viewer, left, right = client_for("viewer"), landscape(1).image, landscape(6).image
    both = Image.new("RGB", (2 * left.width, left.height))
    both.paste(left)
    both.paste(right.resize(left.size), (left.width, 0))
    url = upload(viewer, saved(both)).redirect_chain[-1][0]
    assert parse_qs(urlsplit(url).query)["measure"] == ["learned"]
    assert [
        shown(viewer.get(f"{url}&crop={crop}"))[0] for crop in ("0,0,50,100", "50,0,100,100")
    ] == ["1.png", "6.png"]
    assert Photo.objects.count() == File.objects.count() == 8


def test_only_the_latest_uploads_are_kept(owner, monkeypatch, settings):
    monkeypatch.setattr(query_pictures, "KEPT", 1)
    first = upload(owner, saved(landscape(0).image)).redirect_chain[-1][0]
    upload(owner, saved(landscape(1).image))
    assert len(list((settings.HOME / "queries").glob("[!.]*"))) == 2
    assert "no longer kept" in owner.get(first).text


def test_a_file_that_waits_to_be_indexed_is_a_query(library, photos, owner):
    landscape(5).image.save(path := library.folder / "new.jpg")
    folder = File.objects.first().folder
    waiting = File.objects.create(folder=folder, path=path, size=1, modified_ns=1)
    response = owner.get("/similar/", {"file": waiting.pk}, follow=True)
    assert shown(response)[0] == "5.png"
    assert "1 not searched" in response.text


def test_thumbs_pull_and_push_the_results(library, photos, owner):
    (twin,) = library.add({"twin.png": landscape(5).image.reduce(2)}).values()

    def gap(**thumbs):
        """How much further the twin is than the other results are on average."""
        tiles = owner.get("/similar/", {"photo": photos[0].pk, **thumbs}).context["tiles"]
        assert not thumbs or photos[5] not in [tile.photo for tile in tiles]
        distances = {tile.photo: float(tile.distance) for tile in tiles if tile.photo != photos[5]}
        return distances[twin] - sum(distances.values()) / len(distances)

    assert gap(like=photos[5].pk) < gap() < gap(dislike=photos[5].pk)


def test_the_owner_saves_adjusted_weights_and_replaces_only_when_asked(photos, owner, client_for):
    url = f"/similar/measures/?photo={photos[0].pk}&measure=cophir&category=buildings&color_layout="
    saved = owner.post(url + "7", {"name": "Façades"}, follow=True)
    assert saved.context["measure"].weights == (2.5, 2.5, 7, 9, 0.5, 0)
    assert "already exists" in owner.post(url + "8", {"name": "Façades"}, follow=True).text
    assert "built-in" in owner.post(url, {"name": "Cophir"}, follow=True).text
    assert client_for("viewer").post(url, {"name": "Mine"}).status_code == 403
    assert SavedMeasure.objects.get().measure.weights.color_layout == 7
    owner.post(url + "8", {"name": "Façades", "replace": "on"})
    assert SavedMeasure.objects.get().measure.weights.color_layout == 8


def test_the_page_says_which_categorys_weights_it_applies(photos, owner):
    PhotoCategory.objects.create(photo=photos[0], category="vehicles")
    response = owner.get("/similar/", {"photo": photos[0].pk, "category": "auto"})
    assert "with the weights for vehicles" in response.text
    assert response.context["measure"].weights.edge_histogram == 9


def test_bad_input_gets_a_message(photos, owner):
    for parameters in [
        {"photo": "x"},
        {"photo": 10**30},
        {"upload": "../secret"},
        {"file": "1e99"},
        *(
            {"photo": photos[0].pk, name: value}
            for name in (
                "k",
                "radius",
                "measure",
                "category",
                "crop",
                "where",
                "like",
                "learned",
                "learned_base",
                "folder",
            )
            for value in ("-1", "<b>\0", "inf")
        ),
        {"photo": photos[0].pk, "measure": "learned", "learned": 0},
    ]:
        response = owner.get("/similar/", parameters)
        assert 'class="notice error"' in response.text, parameters
        assert "<b>" not in response.text
    assert "notice error" in upload(owner, b"not a picture").text


def test_queries_do_not_grow_with_the_results(photos, owner):
    def count(k):
        with CaptureQueriesContext(connection) as queries:
            assert len(shown(owner.get("/similar/", {"photo": photos[0].pk, "k": k}))) == k
        return len(queries)

    count(2)
    assert count(1) == count(7)


def test_a_photos_descriptors_download_as_xml(photos, owner):
    (record,) = xml.read(b"".join(owner.get(f"/similar/photos/{photos[0].pk}/mpeg7.xml")))
    assert record.descriptors.to_bytes() == bytes(photos[0].features.get(name="mpeg7").data)


def test_a_page_that_waits_says_for_what(photos, owner):
    assert "Looking for files that show the same" in owner.get("/similar/duplicates/").text


def test_insights_follow_the_library(library, photos, owner):
    def pairs():
        owner.get("/insights/distances/")
        library.work()
        return owner.get("/insights/distances/").context["report"].result["pairs"]

    assert pairs() == 28
    library.add({"more.png": landscape(9).image})
    assert pairs() == 36
    assert b"Edge Histogram" in b"".join(owner.get("/insights/distances/correlations.csv"))


@pytest.mark.parametrize("url", ["/similar/", "/similar/duplicates/", "/insights/distances/"])
def test_an_empty_library_says_what_to_do(owner, url):
    assert "No photos yet" in owner.get(url).text


def test_paste_crop_thumbs_and_weights_in_a_browser(product, page, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for seed in range(5):
        landscape(seed).image.save(folder / f"{seed}.png")
    product.json("index", folder)
    with product.started() as server:
        page.goto(server.link)
        page.get_by_label("Main").get_by_role("link", name="Similar").click()
        assert_accessible(page)
        page.evaluate(
            """bytes => {
                const clipboardData = new DataTransfer();
                clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.png"));
                document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
            }""",
            list(saved(landscape(3).image.reduce(2))),
        )
        results = page.locator(".gallery img")
        expect(results.first).to_have_attribute("alt", "3.png", timeout=60_000)

        page.get_by_label("Tick 3.png").check()
        results.first.click()
        expect(page.get_by_role("dialog").get_by_text("1 of 5")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.get_by_role("link", name="1 ticked")).to_be_visible()
        page.get_by_role("group", name="3.png").get_by_label("More like this").press("Space")
        expect(results).to_have_count(4)
        page.get_by_label("Edge Histogram slider").press("ArrowRight")
        expect(page).to_have_url(re.compile(r"edge_histogram=4\.6.*like="))
        page.locator(".cropper").drag_to(page.locator(".cropper"), source_position={"x": 9, "y": 9})
        expect(page).to_have_url(re.compile("crop="))
        page.get_by_label("Measure", exact=True).select_option("cophir")
        expect(page.locator(".results .legend span")).to_have_count(5)
        assert "edge_histogram" not in page.url
        assert_accessible(page)
        page.go_back()
        expect(page.locator(".results .legend span")).to_have_count(6)
