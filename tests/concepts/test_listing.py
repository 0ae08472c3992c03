import io
import json
import os

import numpy as np
import pytest
from django.core.management import call_command

from retrieval.concepts.listing import Listing
from retrieval.concepts.query_form import QueryForm
from retrieval.concepts.search import as_json, run_query
from retrieval.library.commands import json_array
from retrieval.library.models import Photo
from retrieval.vision.landscapes import landscape

NAMES = ['a "b" \\.jpg', "Café 海\x9b.jpg", os.fsdecode(b"caf\xe9.jpg"), "line\nbreak\x1b[2J.jpg"]


def listing(count):
    random = np.random.default_rng(0)
    paths = [f"/{NAMES[n % 4] if n > 1500 else n}" for n in range(count)]
    chances, coverages = random.random(count) ** 9, random.integers(101, size=(count, 2))
    return Listing(np.arange(count), chances, coverages, chances > 0.5, np.array(paths, object))


def printed(*arguments):
    call_command("query", "sky 0-100", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.fixture
def outcome(library):
    library.add({name: landscape(seed).image for seed, name in enumerate(NAMES)})
    form = QueryForm({"q": "sky 0-100"})
    assert form.is_valid()
    return run_query(form.to_query())


@pytest.mark.parametrize("count", [0, 1, 1000, 2001])
def test_results_of_any_number_and_name_are_json_in_ascii(count):
    text = "".join(json_array(listing(count).json_arrays()))
    assert text.isascii()
    assert json.loads(text) == listing(count).records()


def test_each_result_is_a_line_with_its_percentage():
    records = listing(2001).records()
    wanted = [f"{100 * each['probability']:3.0f} %  {each['path']}" for each in records]
    assert list(listing(2001).lines()) == wanted


def test_a_spreadsheet_has_the_same_results():
    assert list(listing(2001).rows()) == [
        (each["path"], round(each["probability"], 4), each["labelled"], *each["coverage"])
        for each in listing(2001).records()
    ]


@pytest.mark.parametrize("kind", ["csv", "txt"])
def test_an_export_asks_the_database_nothing_while_it_is_sent(
    outcome, owner, kind, django_assert_num_queries
):
    response = owner.get(f"/results.{kind}", {"q": "sky 0-100"})
    with django_assert_num_queries(0):
        assert "Café 海".encode() in b"".join(response)


def test_the_command_prints_what_the_api_answers(outcome):
    assert len(outcome.results) == len(NAMES)
    assert json.loads(printed("--json")) == as_json(outcome)
    assert "/Café 海�.jpg\n" in printed()
    assert "\x1b" not in printed()


def test_a_photo_deleted_since_the_search_is_left_out(outcome):
    first, *others = Listing.of(outcome).ids.tolist()
    Photo.objects.filter(pk=first).delete()
    assert Listing.of(outcome).ids.tolist() == others
