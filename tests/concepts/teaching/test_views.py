import numpy as np
import pytest
from django.urls import reverse

from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching.forms import concept_called
from retrieval.concepts.teaching.learning import shows
from tests.accessibility import assert_accessible


def test_a_new_concept_opens_on_a_page_that_says_what_to_do(owner):
    fields = {"name": " Deep  Snow ", "aliases": "Ice; frost,"}
    page = owner.post(reverse("concepts:create"), fields, follow=True)
    assert Concept.objects.get(name="deep snow").aliases == ["ice", "frost"]
    assert "No photo is labelled yet" in page.text
    refusal = owner.post(page.request["PATH_INFO"] + "teach/", follow=True)
    assert "label at least 3 more photos" in refusal.text


@pytest.mark.parametrize(
    ("name", "aliases", "cause"),
    [
        ("SKY", "", "already exists"),
        ("top", "", "would mean something else"),
        ("other", "", "Classes files need"),
        ("ｓｋｙ.", "", "already exists"),
        ("@home", "", "for a formula"),
        ("surf", "sea", "already means “water”"),
        ("x" * 41, "", "at most 40"),
        ("", "", "required"),
    ],
)
def test_an_unusable_name_is_refused_at_its_field(owner, name, aliases, cause):
    assert cause in owner.post(reverse("concepts:create"), {"name": name, "aliases": aliases}).text
    assert Concept.objects.count() == 10


def test_the_page_shows_the_figures_the_curve_and_the_mistakes(classroom, owner):
    classroom.label(range(24), name="<b>wet")
    concept = classroom.concept("<b>wet")
    owner.post(reverse("concepts:teach", args=[concept.pk]))
    classroom.library.work()
    page = owner.get(concept.get_absolute_url()).text
    for part in ("provisional", "Check the accuracy", "Count error", "Learning curve", "missed,"):
        assert part in page
    assert "<b>wet" not in page + owner.get(reverse("concepts:concepts")).text


def test_a_viewer_looks_and_changes_nothing(client_for):
    viewer, sky = client_for("viewer"), Concept.objects.get(name="sky")
    assert "not yet on yours" in viewer.get(sky.get_absolute_url()).text
    for name, arguments in (
        ("create", []),
        ("teach", [sky.pk]),
        ("use_detector", [sky.detector_id]),
    ):
        assert viewer.post(reverse(f"concepts:{name}", args=arguments)).status_code == 403


def test_teaching_by_the_button(demo_product, page):
    with demo_product.started() as server:
        page.goto(server.link)
        page.goto(server.url.rstrip("/") + reverse("concepts:concepts"))
        assert_accessible(page)
        page.get_by_role("link", name="water").click()
        page.get_by_role("button", name="Teach").click()
        page.get_by_role("button", name="Use this one").wait_for(timeout=120_000)
        assert_accessible(page)


def test_one_random_label_is_not_passed_off_as_a_measurement(classroom, owner):
    classroom.label([0], Label.Choice.RANDOM, name="water")
    assert "small sample" in owner.get(classroom.concept("water").get_absolute_url()).text
    assert "So small a sample" in owner.get("/", {"q": "water 20-40"}).text


def test_weeding_offers_the_photos_in_which_the_new_detector_finds_it(classroom, owner):
    classroom.label(range(24))
    classroom.teach()
    concept = classroom.concept()
    assert "It is taught" in owner.get(concept.get_absolute_url()).text
    offered = [pk for pk, *_ in owner.get(concept.weeding_url).context["photos"]]
    coverage = classroom.truth.sum(axis=1)
    assert set(classroom.ids[coverage > 25]) <= set(offered)
    assert not set(classroom.ids[:24][coverage[:24] == 0]) & set(offered)
    classroom.label([30])
    assert "new labels since" in owner.get(concept.get_absolute_url()).text


def test_a_concept_is_found_however_its_accents_are_encoded(owner):
    owner.post(reverse("concepts:create"), {"name": "Caf\N{LATIN SMALL LETTER E WITH ACUTE}"})
    assert concept_called("cafe\N{COMBINING ACUTE ACCENT}") == Concept.objects.last()


def test_the_form_does_not_call_p_and_q_measured_when_no_label_tests_them(classroom, owner):
    classroom.label(range(24))
    classroom.teach()
    assert "as measured" in owner.get("/?q=wet").text
    classroom.label(24 + np.flatnonzero(~shows(classroom.truth[24:]))[:1], Label.Choice.RANDOM)
    assert "as assumed" in owner.get("/?q=wet").text
