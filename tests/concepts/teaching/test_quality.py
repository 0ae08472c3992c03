import numpy as np
import pytest

from retrieval.concepts.teaching.quality import Confusion


def test_figures_count_known_patches_only():
    labels = np.array([[1, 1, 1, 0, 0, -1], [1, 0, 0, 0, 0, -1]], np.int8)
    decisions = np.array([[1, 1, 0, 1, 0, 1], [1, 1, 1, 0, 0, 0]], bool)
    quality = Confusion.of(labels, decisions).quality()
    figures = [quality.p, quality.q, quality.iou, quality.count_error]
    assert [each.value for each in figures] == pytest.approx([3 / 4, 3 / 6, 3 / 7, 1])
    assert quality.p.low is None


def test_a_figure_that_no_patch_tests_is_not_given():
    quality = Confusion.of(np.zeros((4, 100), np.int8), np.zeros((4, 100), bool)).quality()
    assert (quality.p, quality.iou, quality.q.value) == (None, None, 1)


def test_ranges_hold_the_truth_when_whole_photos_fail_together():
    random, labels = np.random.default_rng(0), np.ones((60, 100), np.int8)
    trials = (np.repeat(random.random((60, 1)) < 0.7, 100, axis=1) for _ in range(200))
    estimates = [Confusion.of(labels, decisions).quality().p for decisions in trials]
    assert 0.83 < np.mean([each.low <= 0.7 <= each.high for each in estimates]) < 0.96
