import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from retrieval.concepts import built_in
from retrieval.concepts.labelling.saving import save_masks
from retrieval.concepts.layout_search import LayoutForm, run_layout
from retrieval.concepts.masks import MaskLabel
from retrieval.concepts.models import Label
from retrieval.concepts.prediction.candidates import Goal
from retrieval.concepts.query import Model
from retrieval.concepts.query_form import PredictionForm, QueryForm
from retrieval.concepts.search import as_json, matching, predict, run_query, simulated_grids
from retrieval.vision.landscapes import landscape


def search(text, **fields):
    form = QueryForm({"q": text, **fields})
    assert form.is_valid(), form.errors
    return run_query(form.to_query())


def found(outcome):
    return [match.photo_id for match in outcome.results.page(0, 1000)]


def label(photos, concept, patches):
    content = MaskLabel((np.arange(100) < patches).astype(np.int8), int(patches > 0))
    save_masks({photo.pk: {concept: content} for photo in photos}, Label.Method.IMPORTED)


@pytest.fixture
def photos(library):
    names = [f"{'ab'[seed % 2]}/{seed}.jpg" for seed in range(6)]
    pictures = {name: landscape(seed).image for seed, name in enumerate(names)}
    return list(library.add(pictures).values())


@pytest.mark.parametrize("model", Model)
@pytest.mark.parametrize("text", ["sky 20-40", "no sky", "no people", "sky 0-100 in centre"])
def test_an_empty_library_gives_numbers(library, model, text):
    answer = as_json(search(text, model=model))
    assert (answer["searched"], answer["results"]) == (0, [])
    assert 0 <= answer["predicted"]["precision"] <= 1
    assert (answer["predicted"]["recall_interval"] is None) == (model != Model.CALIBRATED)


def test_numbers_are_read_as_people_type_them(library):
    fields = {"rate_p": "0,9", "rate_q": "90%", "min_precision": "20 %", "min_recall": "70"}
    query = search("sky", **fields).query
    assert (query.p, query.q, query.minimums.precision, query.minimums.recall) == (
        0.9,
        0.9,
        0.2,
        0.7,
    )
    assert query.model is Model.SIMULATION


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"q": "sky 40-20"}, "q"),
        ({"q": "giraffes"}, "q"),
        ({"rate_p": "1.5"}, "rate_p"),
        ({"rate_q": "nan"}, "rate_q"),
        ({"min_recall": "120"}, "min_recall"),
        ({"goal": "best"}, "goal"),
        ({"seed": "-1"}, "seed"),
        ({"rule": "9-3"}, "rule"),
        ({"rule": "1-2_3-4"}, "rule"),
        ({"rule": "p0.5", "model": "binomial"}, "rule"),
        ({"q": "sky, water", "model": "binomial"}, "model"),
        ({"q": "sky, water", "rate_p": "0.9"}, "rate_p"),
    ],
)
def test_bad_input_gets_a_message_at_its_field(library, fields, field):
    assert list(QueryForm({"q": "sky", **fields}).errors) == [field]


def test_a_new_label_counts_at_once_whatever_the_filter(library, photos):
    assert not found(search("road 70-90"))
    label(photos[:1], "road", 80)
    assert found(search("road 70-90")) == [photos[0].pk]
    assert np.flatnonzero(matching("road 70-90")).tolist() == [photos[0].pk]
    elsewhere = search("road 70-90", folder=str(library.folder / "b"))
    assert (elsewhere.searched, elsewhere.basis.labels, found(elsewhere)) == (3, 1, [])


def test_the_basis_says_when_an_import_is_unlike_the_photos_that_came_later(library):
    plain = {f"plain/{n}.jpg": Image.new("RGB", (64, 64), (90 + 4 * n, 20, 20)) for n in range(12)}
    views = library.add({f"views/{seed}.jpg": landscape(seed).image for seed in range(24)})
    label(views.values(), "sky", 30)
    assert "count for less" not in search("sky").basis.account
    library.add(plain)
    basis = search("sky").basis
    assert "count for less" in basis.account
    assert (basis.labels, basis.provisional) == (24, False)


def test_the_basis_says_when_most_labels_lie_outside_the_filters(library):
    photos = library.add({f"{'ab'[n > 1]}/{n}.jpg": landscape(n).image for n in range(30)})
    label(list(photos.values())[1:], "sky", 30)
    small, large = (search("sky", folder=str(library.folder / name)).basis for name in "ab")
    assert "outside the filters" in small.account
    assert "outside the filters" not in large.account
    assert (small.labels, small.provisional) == (29, False)


def test_the_detectors_training_photos_measure_nothing(photos, monkeypatch):
    trained_on = photos[0].files.get().digest
    monkeypatch.setattr(built_in.BuiltIn, "has_seen", lambda _, digest: digest == trained_on)
    label(photos, "sky", 30)
    outcome = search("sky 20-40")
    assert (len(outcome.results), outcome.measured.chosen.photos) == (6, 5)


def test_demo_labels_calibrate_no_real_search_but_serve_simulation(library, photos):
    library.add_demo(4)
    real, simulated = search("sky"), search("sky", rate_p="0.9")
    assert (real.searched, real.basis.labels) == (6, 0)
    assert (simulated.searched, simulated.query.filters.demo) == (4, True)


def test_simulation_repeats_with_its_seed_and_is_exact_for_a_perfect_detector(library):
    library.add_demo(12)
    noisy = [search("sky 20-50", rate_p="0.7", rate_q="0.7", seed=seed) for seed in (1, 1, 2)]
    first, again, other = (outcome.results.page(0, 12) for outcome in noisy)
    assert first == again != other
    grids = simulated_grids(noisy[0].query, found(noisy[0]))
    assert grids.sum(axis=1).tolist() == [match.coverages[0] for match in first]
    perfect = search("sky 20-50", rate_p="1", rate_q="1")
    assert perfect.measured.chosen.f1 == 1
    assert len(found(perfect)) == search("sky 20-50").measured.chosen.relevant


def test_the_demos_own_labels_test_the_search_but_only_a_users_outrank_it(library):
    demo = library.add_demo(4)
    label(demo[:1], "sky", 93)
    outcome = search("sky")
    assert [m.photo_id for m in outcome.results.page(0, 4) if m.labelled] == [demo[0].pk]
    assert outcome.measured.chosen.photos == 4


def test_the_binomial_model_shows_the_calibrated_figure_beside_its_own(photos):
    outcome = search("sky 20-50", model="binomial", distribution="uniform")
    assert outcome.calibrated.retrieved == len(outcome.results) > 0
    assert outcome.chosen == outcome.marks[Goal.JOINT]
    coverages = [match.coverages[0] for match in outcome.results.page(0, 6)]
    assert outcome.chosen.system_query.holds(np.array(coverages)).all()


def test_a_file_that_failed_is_counted_as_not_searched(library, photos):
    (library.folder / "broken.jpg").write_bytes(b"no photo")
    library.index()
    outcome = search("sky")
    assert (outcome.searched, outcome.not_searched) == (6, 1)


def test_more_conditions_and_labels_take_no_more_sql(photos):
    def statements(text):
        search(text)
        with CaptureQueriesContext(connection) as queries:
            search(text)
        return len(queries)

    before = statements("sky")
    label(photos, "sky", 30)
    assert statements("sky, no water, no people") == before <= 5


def test_layout_search_puts_the_painted_arrangement_first(photos):
    label(photos[:1], "road", 20)
    label(photos[1:2], "road", 100)
    label(photos[2:], "road", 0)
    form = LayoutForm({"paint": ["road:" + "1" * 20 + "0" * 80]})
    assert form.is_valid()
    matches = run_layout(form.to_query()).results.page(0, 10)
    assert [(m.photo_id, m.probability) for m in matches] == [
        (photos[0].pk, 1),
        (photos[1].pk, 0.5),
    ]


def test_layout_search_finds_sky_above_and_not_below(photos):
    def best(digits):
        form = LayoutForm({"paint": [f"sky:{digits}"]})
        assert form.is_valid()
        return max(
            (m.probability for m in run_layout(form.to_query()).results.page(0, 1)), default=0
        )

    assert best("1" * 30 + "0" * 70) > 0.7 > 0.2 > best("0" * 70 + "1" * 30)


@pytest.mark.parametrize("paint", [[], ["sky:101"], ["moon:" + "1" * 100], ["sky:" + "0" * 100]])
def test_a_layout_must_paint_a_known_concept(library, paint):
    assert list(LayoutForm({"paint": paint}).errors) == ["paint"]


def test_the_commands_work_on_a_new_home(product):
    predicted = product.json("predict", "--interval", 10, 30, "-p", "0,9", "-q", "90%")
    assert predicted["system_query"] == [18, 34]
    assert (predicted["precision"], predicted["recall"]) == pytest.approx(
        (0.8545, 0.8642), abs=5e-5
    )
    assert product.json("query", "sky 20-40")["results"] == []
    assert "Did you mean “sky 20-40”" in product.refusal("query", "skye 20-40")
    assert "reversed" in product.refusal("predict", "--interval", 30, 10, "-p", 1, "-q", 1)


@pytest.mark.parametrize("distribution", ["complete", "two-class"])
def test_a_prediction_takes_the_distribution_of_sky_unless_told(library, distribution):
    def predicted(**more):
        form = PredictionForm({"low": 10, "up": 30, "rate_p": 0.9, "rate_q": 0.9} | more)
        assert form.is_valid(), form.errors
        return predict(form.to_query())

    assert predicted(distribution=distribution)["concept"] == "sky"  # Also in an empty library.
    library.add_demo(5)
    sky, water = (predicted(distribution=distribution, concept=name) for name in ("sky", "water"))
    assert predicted(distribution=distribution) == sky
    assert sky["precision"] != water["precision"]
    assert predicted()["concept"] is None
