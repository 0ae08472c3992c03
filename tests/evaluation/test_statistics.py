import numpy as np
import pytest
from scipy import stats

from evaluation.scoring.agreement import agreement, majority
from evaluation.scoring.comparison import compare
from evaluation.scoring.fitting import JudgedResults, fit_weights, training_half
from evaluation.scoring.satisfaction import satisfaction


def test_a_tie_between_judges_is_not_relevant():
    assert not majority(1, 2)
    assert majority(2, 3)


def test_alpha_compares_disagreement_with_chance():
    # 4 of 10 pairs split. Of 20 votes 6 say yes: chance disagreement is 2·6·14 / (20·19).
    found = agreement([(1, 2)] * 4 + [(2, 2)] + [(0, 2)] * 5 + [(1, 1)])
    assert (found.pairs, found.observed) == (10, pytest.approx(0.6))
    assert found.alpha == pytest.approx(1 - 0.4 / (168 / 380))


def test_agreement_needs_two_judges_and_alpha_two_opinions():
    assert agreement([(1, 1), (0, 1)]) is None
    assert agreement([(2, 2)]).alpha is None


def test_repeating_an_answer_does_not_narrow_the_interval():
    grades = [2, 3, 3, 4, 2, 5]
    expected = stats.ttest_1samp(grades, 0).confidence_interval()
    summary = satisfaction([[grade] * 15 for grade in grades])
    assert summary.interval == pytest.approx(tuple(expected))
    assert (summary.answers, summary.participants) == (90, 6)
    assert summary.distribution == [0, 30, 30, 15, 15, 0]


def test_one_participant_gives_no_interval():
    assert satisfaction([[1, 2, 3]]).interval is None


def test_the_interval_covers_the_truth_when_people_differ_and_answer_unequally():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(500):
        people = [rng.binomial(5, rng.beta(3, 3), rng.integers(1, 16)) + 1 for _ in range(12)]
        low, high = satisfaction(people).interval
        covered.append(low <= 3.5 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_changes_within_a_hundredth_are_equal_and_unshared_queries_are_left_out():
    found = compare({1: 0.2, 2: 0.51, 3: 0.52, 4: 0.1, 5: 0}, dict.fromkeys([1, 2, 3, 4, 6], 0.5))
    assert (found.pairs, found.improved, found.worsened, found.equal) == (4, 0.5, 0.25, 0.25)


@pytest.mark.parametrize(("size", "tolerance"), [(9, 1e-12), (60, 0.015)])
def test_the_paired_test_agrees_with_scipy(size, tolerance):
    differences = np.random.default_rng(size).normal(0.2, 1, size)
    expected = stats.permutation_test(
        [differences], np.mean, permutation_type="samples", n_resamples=50_000, random_state=0
    )
    found = compare(dict(enumerate(differences)), dict.fromkeys(range(size), 0))
    assert found.p_value == pytest.approx(expected.pvalue, abs=tolerance)


def test_identical_conditions_do_not_differ():
    assert compare({1: 0.3}, {1: 0.3}).p_value == 1


def test_training_takes_half_of_each_category():
    categories = dict(enumerate("aaaabbbbbbcd"))
    training = training_half(categories, seed=1)
    assert sorted(categories[query] for query in training)[:5] == list("aabbb")
    assert len(training) == 6


def test_fitting_finds_the_weights_that_the_judges_went_by():
    rng = np.random.default_rng(0)
    truth = np.array([4, 1, 0.25, 0])
    queries = [JudgedResults(terms, terms @ truth < 2.3) for terms in rng.random((20, 40, 4))]
    weights = fit_weights(queries, start=np.array([1.75, 1.75, 1.75, 0]))
    assert weights == pytest.approx(truth, abs=0.3)
    assert weights[3] == 0


def test_judgements_without_contrast_leave_the_weights_alone():
    query = JudgedResults(np.ones((5, 2)), np.ones(5, bool))
    assert fit_weights([query], np.array([1.0, 2.0])).tolist() == [1, 2]
