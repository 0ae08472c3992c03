from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.scoring.anmrr import adapted_nmrr, cutoffs, precision, standard_nmrrs


def test_standard_form_gives_the_worked_example():
    relevant = {"A": 4, "B": 1, "C": 2}
    scores = standard_nmrrs({"A": [1, 3, 8, 20], "B": [2], "C": [9, 50]}, relevant)
    assert cutoffs(relevant) == {"A": 8, "B": 4, "C": 8}
    assert scores == pytest.approx({"A": 0.4, "B": 0.25, "C": 1})
    assert fmean(scores.values()) == pytest.approx(0.55)


def test_adapted_form_gives_the_worked_example():
    assert adapted_nmrr([1, 2, 3, 4, 5], k=30) == pytest.approx(0.7386, abs=5e-5)


def test_the_scale_runs_from_all_found_first_to_none_found():
    assert adapted_nmrr(range(1, 31), k=30) == 0
    assert adapted_nmrr([31], k=30) == 1
    assert standard_nmrrs({1: [1, 2], 2: []}, {1: 2, 2: 3}) == {1: 0, 2: 1}


def test_a_query_without_relevant_photos_has_no_standard_score():
    assert standard_nmrrs({1: [1], 2: []}, {1: 1, 2: 0}) == {1: 0}


def test_precision_counts_only_the_first_k():
    assert precision([1, 4, 5], k=4) == 0.5


@settings(derandomize=True)
@given(st.sets(st.integers(1, 30), min_size=1))
def test_every_relevant_result_improves_the_adapted_score(ranks):
    ranks = sorted(ranks)
    assert 0 <= adapted_nmrr(ranks, 30) < adapted_nmrr(ranks[1:], 30) <= 1
