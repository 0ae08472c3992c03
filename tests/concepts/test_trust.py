"""Labels that are few, one-sided or from elsewhere must not mislead the prediction."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from evaluation.experiments.checks import Rehearsal, Verdict
from evaluation.experiments.habits import HABITS
from evaluation.experiments.trials import USER_QUERIES
from retrieval.concepts.answers import Holdings, binomial
from retrieval.concepts.conditions import ANY, NONE, Condition
from retrieval.concepts.grid import Interval, Place
from retrieval.concepts.prediction import trust
from retrieval.concepts.prediction.calibration import HeldOut, fit
from retrieval.concepts.prediction.knowledge import GroundTruth, Knowledge
from retrieval.concepts.prediction.truth import Truth
from retrieval.concepts.query import Query
from tests.concepts.regional_detector import detections

PAPER = [Condition("sky", user_query) for user_query in USER_QUERIES]


@pytest.fixture(scope="module")
def shipped():
    return {"sky": fit(detections(1500, seed=0))}


def joined(*folders):
    return HeldOut(*map(np.concatenate, zip(*map(astuple, folders), strict=True)))


def labelled(shipped, photos, rows=()):
    return Rehearsal(shipped, {"sky": photos.examples()}, np.array(rows, int))


def by_habit(shipped, photos, habit):
    [library] = HABITS[habit].rehearsals(shipped, {"sky": photos.examples()}, seed=0)
    return library


def verdict(library, conditions=PAPER):
    return Verdict.of(library.calibrated([each], with_revealed=True) for each in conditions)


@pytest.mark.parametrize(("labels", "most"), [(3, 0.005), (5, 0.015)])
def test_the_first_few_labels_hardly_move_a_calibration_that_is_right(shipped, labels, most):
    photos = detections(2000, 1)
    codes, wanted = photos.examples().codes[Place.WHOLE], Truth(*np.full((2, 2000), [[20], [40]]))

    def chances(calibration):
        return calibration.coverage.chance(codes, 0, Place.WHOLE, wanted)

    libraries = (labelled(shipped, photos, rows) for rows in np.arange(20 * labels).reshape(20, -1))
    moved = [chances(library.knowledge["sky"].calibration) for library in libraries]
    assert np.abs(moved - chances(shipped["sky"])).mean() < most


def test_correcting_mistakes_by_hand_does_not_spoil_the_other_results(shipped):
    library = by_habit(shipped, detections(3000, 1), "60 corrected mistakes")
    result = verdict(library)
    assert library.knowledge["sky"].calibration.rates == shipped["sky"].rates
    assert result.f1 > result.typed_f1 - 0.01
    assert result.held >= 0.8


def test_masks_of_only_the_photos_with_a_concept_do_not_teach_that_all_have_it(shipped):
    photos = detections(3000, 1, showing=0.3)
    library = by_habit(shipped, photos, "60 masks that all show the concept")
    result = verdict(library, [Condition("sky", ANY), Condition("sky", NONE)])
    assert library.knowledge["sky"].lopsided
    assert result.error.max() < 0.05
    assert result.f1 > result.typed_f1 - 0.01


@pytest.mark.parametrize("share", [0, 0.001, 0.01, 0.1, 0.5, 0.95, 1])
def test_an_import_that_is_a_fair_sample_seldom_counts_for_less(share):
    random, unlabelled = np.random.default_rng(0), np.arange(5000) >= 100
    libraries = random.random((200, 5000)) < share
    worth = [
        trust.of_import(each, np.arange(100), each[:100].sum(), unlabelled) for each in libraries
    ]
    assert np.mean(worth) > 0.9


def test_a_small_surplus_of_sightings_tells_only_against_masks_that_all_show_the_concept():
    rows = np.arange(5000)
    sighted = np.where(rows < 100, rows % 10 > 0, rows % 10 > 1)
    all_show, most_show = (trust.of_import(sighted, rows[:100], n, rows >= 100) for n in (100, 80))
    assert all_show < most_show / 4


def test_an_import_counts_in_full_in_the_folder_that_it_is_a_sample_of(shipped):
    library = labelled(shipped, joined(detections(1000, 1), detections(3000, 2, 0.05)), range(300))
    near, far = np.arange(4000) < 1000, np.arange(4000) >= 1000
    assert library.knowledge["sky"].lopsided
    assert library.narrowed(far).knowledge["sky"].lopsided
    assert not library.narrowed(near).knowledge["sky"].lopsided


def test_labels_from_all_over_a_library_do_not_vouch_for_one_odd_folder(shipped):
    both = joined(detections(4500, 1), detections(500, 2, bias=-3))
    library = labelled(shipped, both, range(0, 5000, 10))
    whole, folder = verdict(library), verdict(library.narrowed(np.arange(5000) >= 4500))
    assert folder.held >= 0.8
    assert folder.width > 2 * whole.width


def test_labels_that_hardly_ever_show_a_concept_leave_its_range_wide(shipped):
    rare, some = detections(20_000, 1, showing=0.01), [Condition("sky", Interval(20, 60))]
    without, with_labels = (verdict(labelled(shipped, rare, range(n)), some) for n in (0, 100))
    assert with_labels.width > 0.8 * without.width


def test_a_random_sample_is_not_lost_in_a_large_one_sided_import(shipped):
    examples = detections(6000, 1, bias=-9).examples()
    rows = np.r_[:100, 100 + np.flatnonzero(examples.present[100:])]
    labels = replace(GroundTruth.of_examples(examples[rows], rows), imported=rows >= 100)

    def weights(kept):
        known = Knowledge.of(shipped["sky"], labels, kept, examples[rows[kept]], 1e-6)
        return known.calibration.coverage.weights

    assert weights(np.arange(len(rows))) == pytest.approx(weights(np.arange(100)), abs=0.02)


def test_the_binomial_model_takes_no_distribution_from_a_one_sided_import(shipped):
    examples, everything = detections(4000, 1, showing=0.3).examples(), np.ones(4000, bool)
    rows = np.r_[:100, 100 + np.flatnonzero(examples.present[100:])[:600]]
    labels = replace(GroundTruth.of_examples(examples[rows], rows), imported=rows >= 100)
    worth = labels.import_worth(examples.codes[Place.WHOLE], everything)
    known = Knowledge.of(shipped["sky"], labels, np.arange(700), examples[rows], worth)
    some = Condition("sky", ANY)
    holdings = Holdings([known.subject(some, examples.codes_for(some))], [known], everything, 0)
    outcome = binomial(Query((some,)), holdings)
    assert outcome.chosen.expected.relevant == pytest.approx(examples.present.sum(), rel=0.25)
