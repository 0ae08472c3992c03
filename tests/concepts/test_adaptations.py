from dataclasses import replace

import numpy as np
import pytest

from retrieval.concepts import adaptations
from retrieval.concepts.prediction.calibration import Calibration, HeldOut
from retrieval.library.pipeline import index_folder

START = Calibration.untested()
IN_FULL = np.ones(40)


@pytest.fixture
def examples(library):
    random = np.random.default_rng(0)
    labels = (np.arange(100) < random.integers(60, size=(40, 1))).astype(np.int8)
    probabilities = 0.6 * labels + 0.4 * random.random(labels.shape)
    return HeldOut(probabilities, labels, None, labels.max(axis=1), np.zeros(40, int)).examples()


@pytest.fixture
def file(examples):
    adaptations.adapted("sky", START, examples, IN_FULL)
    return index_folder() / ".adaptations" / "sky"


def assert_fitted(start, examples, importance=IN_FULL):
    wanted = start.adapted(examples, importance).to_bytes()
    kept = adaptations.adapted("sky", start, examples, importance)
    assert kept.to_bytes() == wanted != start.to_bytes()


def test_the_same_labels_are_fitted_once(examples, file):
    written = file.stat().st_mtime_ns, file.stat().st_ino
    assert_fitted(START, examples)
    assert (file.stat().st_mtime_ns, file.stat().st_ino) == written


def test_a_kept_fit_still_says_that_its_rates_are_assumed(examples, file):
    assert adaptations.adapted("sky", START, examples, IN_FULL).rates.assumed


def test_other_labels_detections_or_a_new_release_are_fitted_afresh(examples, file):
    codes = {place: each[::-1] for place, each in examples.codes.items()}
    for start, changed in [
        (START, replace(examples, labels=examples.labels[::-1])),
        (START, replace(examples, codes=codes)),
        (START.adapted(examples[np.arange(9)], IN_FULL[:9]), examples),
    ]:
        assert_fitted(start, changed)
        assert_fitted(START, examples)


def test_labels_that_have_come_to_count_for_less_are_fitted_afresh(examples, file):
    assert_fitted(START, examples, IN_FULL / 2)


@pytest.mark.parametrize("damage", [lambda old: old[:-9], lambda old: old[:-9] + bytes(9)])
def test_a_damaged_file_changes_no_prediction(examples, file, damage):
    file.write_bytes(damage(file.read_bytes()))
    assert_fitted(START, examples)


def test_a_longer_file_is_overwritten_whole(examples, file):
    whole = file.read_bytes()
    file.write_bytes(b"x" * 2 * len(whole))
    assert_fitted(START, examples)
    assert file.read_bytes() == whole


def test_a_fit_that_cannot_be_kept_is_still_used(examples, file):
    file.unlink()
    file.mkdir()
    assert_fitted(START, examples)
