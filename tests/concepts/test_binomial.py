import numpy as np
import pytest

from retrieval.concepts.grid import Interval
from retrieval.concepts.prediction.binomial import (
    BinomialModel,
    DetectorRates,
    Distribution,
    counted_distribution,
    detection_matrix,
    estimated_distribution,
    uniform,
)
from retrieval.concepts.prediction.candidates import Goal, Minimums, parse_rule


def space(low=10, up=30, p=0.9, q=0.9, distribution=None):
    distribution = uniform() if distribution is None else distribution
    return BinomialModel(Interval(low, up), DetectorRates(p, q), distribution).search_space()


@pytest.mark.parametrize(
    ("low", "up", "rate", "best", "precision", "recall", "mapped"),
    [
        (10, 30, 0.90, "18-34", 85.45, 86.42, "18-34"),
        (20, 40, 0.85, "28-43", 77.76, 84.63, "29-43"),
        (10, 30, 0.75, "28-41", 64.02, 81.04, "30-40"),
        (30, 50, 0.75, "39-51", 62.80, 77.74, "40-50"),
    ],
)
def test_table_2_is_reproduced(low, up, rate, best, precision, recall, mapped):
    candidates = space(low, up, rate, rate)
    joint = candidates.best(Goal.JOINT)
    assert (joint.token, candidates.best(Goal.MAPPED).token) == (best, mapped)
    assert round(100 * joint.expected.precision, 2) == precision
    assert round(100 * joint.expected.recall, 2) == recall
    assert len(candidates.rules) == 5151


def test_maximising_one_figure_keeps_the_other_at_one_half():
    precise, complete = space().best(Goal.PRECISION).expected, space().best(Goal.RECALL).expected
    assert precise.precision > 0.95
    assert 0.5 <= precise.recall < 0.6
    assert complete.recall > 0.999
    assert 0.5 <= complete.precision < 0.6


def test_stated_minimums_are_kept():
    minimums = Minimums(precision=0.9)
    assert minimums.met_by(space().best(Goal.JOINT, minimums).expected)
    assert minimums.met_by(space().best(Goal.RECALL, minimums).expected)


def test_minimums_out_of_reach_give_the_nearest():
    minimums = Minimums(0.99, 0.99)
    nearest = space().best(Goal.RECALL, minimums)
    assert not minimums.met_by(nearest.expected)
    assert nearest.token == "18-34"


def test_a_perfect_detector_needs_no_other_query():
    best = space(p=1, q=1).best(Goal.JOINT)
    assert best.token == "10-30"
    assert (best.expected.precision, best.expected.recall) == pytest.approx((1, 1))


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0, 0), (0.5, 0.5), (0.2, 0.3), (1, 0), (0, 1)])
@pytest.mark.parametrize(("low", "up"), [(0, 0), (0, 100), (20, 40)])
@pytest.mark.parametrize("counts", [[], [0, 0]])
def test_degenerate_cases_give_numbers(p, q, low, up, counts):
    candidates = space(low, up, p, q, counted_distribution(np.array(counts, int)))
    for goal in Goal:
        best = candidates.best(goal)
        assert 0 <= best.expected.precision <= 1
        assert 0 <= best.expected.recall <= 1
        assert parse_rule(best.token) == best.rule


def test_two_class_distribution_keeps_only_the_share_without_the_concept():
    two_class = Distribution.TWO_CLASS.of(counted_distribution(np.array([0, 0, 0, 50])))
    assert two_class == pytest.approx([0.75] + [0.0025] * 100)


def test_the_distribution_is_recovered_from_detections():
    rates = DetectorRates(0.85, 0.9)
    truth = counted_distribution(np.array([0] * 60 + list(range(30, 70))))
    estimate = estimated_distribution(1000 * truth @ detection_matrix(rates), rates)
    assert estimate[:5].sum() == pytest.approx(0.6, abs=0.01)
    assert estimate[25:75].sum() == pytest.approx(0.4, abs=0.01)
