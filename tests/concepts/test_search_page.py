import csv
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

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
            found = len(owner.get("/", {"q": text}).context["tiles"])
        return found, len(captured)

    (few, for_few), (many, for_many) = queries("sky 30-100"), queries("sky 0-100")
    assert 0 < few < many
    assert for_few == for_many


def test_browsing_finds_a_word_of_a_name_whatever_its_accents(owner, library):
    names = ["Cafe\N{COMBINING ACUTE ACCENT} Nord.png", "other.png"]
    photos = library.add({n: Image.new("RGB", (40, 30), len(n)) for n in names})
    tiles = owner.get("/browse/", {"keyword": "CAFÉ"}).context["tiles"]
    assert [tile.photo for tile in tiles] == [photos[names[0]]]
