import csv
import html
import io
import re
from collections import ChainMap
from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from retrieval.concepts.grid import POSITIVE
from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.page.figures import bars
from retrieval.concepts.prediction.candidates import Performance
from retrieval.concepts.teaching.tasks import begin_teaching
from retrieval.vision.landscapes import landscape

ROW = {"c0-concept": "sky", "c0-place": "whole", "c0-low": "20", "c0-up": "40"}
HTMX = {"HX-Request": "true"}


@pytest.fixture
def demo(library):
    return library.add_demo(6)


def text_of(response):
    assert response.status_code == 200
    return response.content.decode()


def test_an_empty_library_says_what_to_do_and_keeps_the_form_in_sight(owner):
    page = text_of(owner.get("/"))
    assert "Add the demo photos" in page
    assert 'name="rate_p"' in page


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("c0-up", "10", "runs backwards"),
        ("c0-up", "140", "between 0 and 100"),
        ("c0-low", "lots", "whole number"),
        ("rate_p", "1.2", "between 0 and 1"),
        ("rate_q", "-0,1", "between 0 and 1"),
        ("min_recall", "most", "such as 0.9"),
    ],
)
def test_bad_input_gets_a_message_at_its_field_and_is_kept(owner, field, typed, message):
    page = text_of(owner.get("/", ROW | {field: typed}))
    tag = re.search(rf'<input id="{field}"[^>]*>', page)[0]
    assert f'value="{typed}"' in tag
    assert 'aria-invalid="true"' in tag
    assert message in page


def test_an_unknown_word_stays_text_and_is_offered_as_a_keyword(owner):
    page = text_of(owner.get("/", {"q": "giraffish <b>"}))
    assert 'value="giraffish &lt;b&gt;"' in page
    assert "/browse/?keyword=giraffish" in page


def test_the_entry_form_and_the_text_are_one_query(owner, demo):
    typed = ROW | {"c0-low": "20 %", "c1-concept": "person", "c1-place": "whole"}
    response = owner.get("/", typed | {"c1-low": "0", "c1-up": "0"}, headers=HTMX)
    assert response["HX-Push-Url"] == "/?q=sky+20-40%2C+no+person"
    rows = owner.get(response["HX-Push-Url"]).context["screen"].rows
    assert [row.to_condition().text for row in rows] == ["sky 20-40", "no person"]


def test_only_an_edited_rate_enters_simulation_and_choosing_a_model_leaves_it(owner, demo):
    def model(**fields):
        shown = {"shown_rate_p": "0.900", "shown_model": "", "model": "calibrated"}
        return owner.get("/", ROW | shown | fields).context["screen"].outcome.query.model

    assert model(rate_p="0.900") == "calibrated"
    assert model(rate_p="0,8") == "simulation"
    assert model(rate_p="80%", model="binomial") == "simulation"
    assert model(rate_p="0,8", shown_model="simulation") == "calibrated"


def test_a_simulation_that_falls_back_on_the_demo_says_so(owner, library, demo):
    library.add({"real.jpg": landscape(500).image})
    page = owner.get("/", {"q": "sky 0-100", "rate_p": "0.9"}).text
    assert "these are the demo’s photos" in page
    assert '<span class="tag">generated</span>' in page


def test_degenerate_searches_give_pages_without_nan(owner, demo):
    for parameters in [
        "q=sky 20-40&rate_p=1&rate_q=1",
        "q=sky 20-40&rate_p=0.3&rate_q=0.4",
        "q=sky 20-40&rate_p=0&rate_q=0&model=binomial",
        "q=sky 0-0",
        "q=animal 50-60",
        "q=animal 50-60&model=binomial",
        "q=animal 50-60&model=simulation",
        "q=sky 20-40&min_precision=1&min_recall=1&offset=999",
    ]:
        page = text_of(owner.get(f"/?{parameters}"))
        assert "Search space" in page, parameters
        assert not re.search(r"\b(nan|inf|None)\b", page), parameters


def test_exports_hold_every_result_and_no_formula(owner, library):
    photos = library.add({"=1+1.jpg": landscape(0).image, "two\nlines.jpg": landscape(1).image})
    everything = {"q": "sky 0-100"}
    table = b"".join(owner.get("/results.csv", everything)).decode("utf-8-sig")
    paths = {row["path"] for row in csv.DictReader(io.StringIO(table))}
    assert paths == {str(library.folder / name) for name in photos}
    assert b"".join(owner.get("/results.txt", everything)).count(b"\n") == 2


def test_more_results_take_no_more_queries(owner, demo):
    def queries(text):
        owner.get("/", {"q": text})
        with CaptureQueriesContext(connection) as captured:
            found = len(owner.get("/", {"q": text}).context["gallery"].tiles)
        return found, len(captured)

    (few, for_few), (many, for_many) = queries("sky 30-100"), queries("sky 0-100")
    assert 0 < few < many
    assert for_few == for_many


def test_browsing_finds_a_word_of_a_name_whatever_its_accents(owner, library):
    names = ["Cafe\N{COMBINING ACUTE ACCENT} Nord.png", "other.png"]
    photos = library.add({n: Image.new("RGB", (40, 30), len(n)) for n in names})
    tiles = owner.get("/browse/", {"keyword": "CAFÉ"}).context["gallery"].tiles
    assert [tile.photo for tile in tiles] == [photos[names[0]]]


def test_ticked_photos_are_listed_in_their_order_without_those_that_are_gone(owner, library):
    photos = library.add({f"{n}.png": Image.new("RGB", (40, 30), n) for n in range(3)})
    ticked = {"photos": f"{photos['2.png'].pk},999,{'9' * 30},x,{photos['0.png'].pk}"}
    tiles = owner.get("/ticked/", ticked).context["gallery"].tiles
    assert [tile.photo.name for tile in tiles] == ["2.png", "0.png"]
    table = b"".join(owner.get("/ticked.csv", ticked)).decode("utf-8-sig")
    assert table.splitlines()[1] == f"{library.folder / '2.png'},,40,30,,"


def test_fixing_a_result_keeps_the_concept_and_leads_back_to_its_place(owner, demo):
    def link(page, text):
        return html.unescape(re.search(rf'href="([^"]*)">{text}', page)[1])

    more = text_of(owner.get("/", {"q": "grass 0-100", "offset": 3}, headers=HTMX))
    photo_page = text_of(owner.get(link(more, "<img")))
    for page in (more, photo_page):
        context = owner.get(link(page, "Fix labels")).context
        assert context["active"].name == "grass"
        assert context["course"].back == "/?q=grass+0-100&offset=3#results"


def test_a_corrected_photo_is_drawn_with_its_label_and_not_its_detection(owner, library):
    (photo,) = library.add({"a.jpg": landscape(0).image}).values()
    bottom_row = MaskLabel(np.repeat(np.int8([0, 1]), [90, 10]), POSITIVE)
    save_masks({photo.pk: {"sky": bottom_row}}, Label.Method.PAINTED)
    (result,) = owner.get("/", {"q": "sky 10-10"}).context["gallery"].tiles
    shown = [tile.shares[0] for tile in owner.get(photo.get_absolute_url()).context["concepts"]]
    for share in (result.shares[0], next(each for each in shown if each.concept == "sky")):
        assert share.patches.tolist() == [False] * 90 + [True] * 10


def test_enough_labels_bring_the_offer_to_teach_until_it_is_taken(owner, library, monkeypatch):
    monkeypatch.setattr("retrieval.concepts.page.screen.ENOUGH_LABELS", 6)
    photos = library.add({f"{n}.jpg": landscape(n).image for n in range(6)})
    top = MaskLabel(np.repeat(np.int8([1, 0]), [30, 70]), POSITIVE)
    labels = [{photo.pk: {"sky": top, "person": top}} for photo in photos.values()]

    def offers(text):
        return re.findall(r"Teach (\w+) from", text_of(owner.get("/", {"q": text})))

    save_masks(ChainMap(*labels[1:]), Label.Method.PAINTED)
    assert offers("sky 20-40") == []
    save_masks(labels[0], Label.Method.PAINTED)
    assert offers("sky 20-40, no person") == ["sky"]
    begin_teaching(Concept.objects.get(name="sky"), force=True)
    library.work()
    assert offers("sky 20-40") == []


def test_the_first_search_survives_renaming_its_concept(owner, demo):
    Concept.objects.filter(name="sky").update(name="himmel", aliases=[])
    assert "himmel covers 20–40 %" in text_of(owner.get("/"))


def test_the_bars_of_a_rare_concept_are_drawn_large_enough_to_read(owner, demo):
    outcome = owner.get("/", {"q": "sky 20-40"}).context["screen"].outcome
    rare = replace(outcome.chosen, expected=Performance(10_000, relevant=20, retrieved=25, hits=15))
    marks = dict.fromkeys(outcome.marks, rare)
    bar, _ = bars(replace(outcome, chosen=rare, marks=marks, measured=None))
    assert (bar.matches, bar.results) == ("M100 0V10h-33.33V0z", "M50.00 3v4h41.67V3z")


def test_a_slip_in_the_entry_form_leaves_the_text_alone(owner):
    entry_form = text_of(owner.get("/", {"q": "sky 20-40"})).split('id="entry"')[1]
    sent = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', entry_form))
    page = text_of(owner.get("/", sent | ROW | {"c0-up": "10"}))
    assert 'type="search" name="q" value="sky 20-40"' in page
    assert "Say what to look for" not in page


def test_the_folder_filter_suggests_the_folders_of_the_library(owner, library):
    library.add({"a.png": Image.new("RGB", (40, 30))})
    for path in ("/", "/browse/"):
        page = text_of(owner.get(path))
        assert 'list="folders"' in page
        assert f'<datalist id="folders"><option value="{library.folder}">' in page
