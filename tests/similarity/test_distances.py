import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.similarity import distances, records, vectors
from retrieval.similarity.index import Index
from retrieval.similarity.measures import (
    BUILT_IN,
    COPHIR_WEIGHTS,
    Aggregation,
    Measure,
    Normalisation,
    PerDescriptor,
)
from tests.similarity.made_up import made_up
from tests.similarity.strategies import measures, six
from tests.vision.test_mpeg7_xml import DESCRIBED

P, Q = (records.stack([each]) for each in DESCRIBED.values())
RAW = np.append(distances.mpeg7(P, Q), np.nan)

PHOTOS = made_up(400)
PHOTOS.records["has_texture"] = True  # Leaving a term out for some pairs is no metric.
INDEX = Index.of(PHOTOS)


def test_distances_are_those_of_the_reference_software():
    assert RAW[:5] == pytest.approx([308, 867, 28.03629, 10.13823, 3.01198], abs=1e-5)
    assert BUILT_IN["cophir"].combine(RAW) == pytest.approx(1.34050, abs=1e-5)


def test_a_missing_texture_is_left_out_and_nothing_is_rescaled():
    bare = Q.copy()
    bare["has_texture"] = False
    raw = np.append(distances.mpeg7(P, bare), np.nan)
    assert BUILT_IN["cophir"].combine(raw) == pytest.approx(1.34050 - 3.01198 / 50, abs=1e-5)


def test_logarithms_take_their_bases():
    raw = np.array([3000, 3 * 10200, 0, 0, 0, 0])
    assert BUILT_IN["cophir-log"].combine(raw) == pytest.approx(2.5 * np.log(2) + 2.5 * np.log(4))
    measure = Measure(COPHIR_WEIGHTS, Aggregation.LOGARITHMIC, bases=PerDescriptor(*[2] * 6))
    assert measure.combine(raw) == pytest.approx(2.5 + 2 * 2.5)


def test_equal_normalisation_levels_the_papers_shares():
    means = np.array([0.204, 0.282, 0.215, 0.203, 0.097, 0]) * BUILT_IN["cophir"].divisors
    equal = Measure(PerDescriptor(1, 1, 1, 1, 1), normalisation=Normalisation.EQUAL)
    assert equal.terms(means)[:5] == pytest.approx([0.2] * 5, abs=0.007)


def test_learned_vectors_have_unit_length_and_keep_their_distance_when_turned():
    tokens = np.random.default_rng(0).normal(size=(2, 2, 384)).astype(np.float16)
    a, b = vectors.learned_vectors(*tokens)
    unturned = vectors.pooled(*tokens)
    assert distances.learned(a, 0 * a) == pytest.approx(1, abs=0.01)
    assert distances.learned(a, -a) == pytest.approx(2, abs=0.02)
    assert distances.learned(a, b) == pytest.approx(
        np.linalg.norm(unturned[0] - unturned[1]), abs=0.01
    )


@given(measures, six(st.floats(0, 1)), six(st.floats(0, 1)))
def test_aggregation_is_monotonic(measure, distances, growth):
    raw = np.array(distances) * measure.divisors
    assert measure.combine(raw) <= measure.combine(raw + np.array(growth) * measure.divisors)


@given(measures, st.integers(0, 1000))
def test_every_measure_is_a_metric_or_with_a_zero_weight_a_pseudo_metric(measure, seed):
    x, y, z = np.random.default_rng(seed).integers(len(PHOTOS), size=(3, 200))

    def d(first, second):
        return measure.combine(INDEX.between(first, second))

    assert (d(x, x) == 0).all()
    assert (d(x, y) == d(y, x)).all()
    assert (d(x, z) <= (d(x, y) + d(y, z)) * (1 + 1e-12)).all()
    differ = (PHOTOS.records[x] != PHOTOS.records[y]) | (
        PHOTOS.vectors[x] != PHOTOS.vectors[y]
    ).any(1)
    assert (d(x, y)[differ] > 0).all() or not all(measure.weights)


@pytest.mark.parametrize(
    ("category", "weights"),
    [
        ("buildings", (2.5, 2.5, 1.5, 9, 0.5)),
        ("landscapes", (2.5, 2.5, 3.5, 4.5, 0.5)),
        ("parts", (2.5, 2.5, 3.5, 6, 0.5)),
        ("persons", (2.5, 2.5, 0, 6, 0)),
        ("vehicles", (2.5, 2.5, 1.5, 9, 0)),
        ("drawings", (2.5, 2.5, 3, 6, 0)),
        ("food", (2.5, 2.5, 1.5, 4.5, 0.5)),
    ],
)
def test_a_category_changes_only_the_weights_that_it_names(category, weights):
    assert BUILT_IN["cophir"].for_category(category).weights == (*weights, 0)
    assert BUILT_IN["default"].for_category(category).weights == (*weights, 20)


def test_a_measures_own_category_weights_come_before_the_papers():
    own = PerDescriptor(learned=3)
    measure = Measure(COPHIR_WEIGHTS, category_weights={"buildings": own})
    assert Measure.from_json(measure.to_json()).for_category("buildings").weights == own


@given(measures)
def test_a_measure_survives_json(measure):
    assert Measure.from_json(measure.to_json()) == measure


@pytest.mark.parametrize(
    "stated",
    [
        [],
        {"weights": {}},
        {"weights": {"colour": 1}},
        {"weights": {"learned": -1}},
        {"weights": {"learned": "1"}},
        {"weights": {"learned": float("nan")}},
        {"weights": {"learned": 1}, "bases": {"learned": 1}},
        {"weights": {"learned": 1}, "category_weights": {"cats": {"learned": 1}}},
    ],
)
def test_an_unfit_measure_is_refused(stated):
    with pytest.raises(ValueError, match=r"weight|base|categories"):
        Measure.from_json(stated)
