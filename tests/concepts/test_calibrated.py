from dataclasses import replace

import numpy as np
import pytest

from evaluation.experiments.checks import Rehearsal, Verdict
from evaluation.experiments.trials import USER_QUERIES
from retrieval.concepts import answers, built_in, evidence
from retrieval.concepts.conditions import ANY, MOSTLY, NONE, Condition
from retrieval.concepts.grid import UNKNOWN, Interval, Place
from retrieval.concepts.prediction.calibration import Calibration, fit
from retrieval.concepts.prediction.candidates import Goal, Minimums, parse_rule
from retrieval.concepts.prediction.knowledge import GroundTruth, Knowledge
from retrieval.concepts.prediction.surprise import Surprise
from retrieval.concepts.prediction.truth import Truth
from retrieval.concepts.query import Query
from tests.concepts.regional_detector import detections

PAPER = [[Condition("sky", user_query)] for user_query in USER_QUERIES]
SOME = Condition("sky", Interval(20, 40))


@pytest.fixture(scope="module")
def shipped():
    return fit(detections(1500, seed=0))


def verdict(shipped, queries, labels=0, photos=2000, **library):
    examples = {
        name: detections(photos, seed, **library).examples()
        for seed, name in enumerate(["sky", "water"], start=1)
    }
    rehearsal = Rehearsal(dict.fromkeys(examples, shipped), examples, np.arange(labels))
    return Verdict.of(map(rehearsal.calibrated, queries))


def search(shipped, examples, conditions=(SOME,), labelled=0, fair=True, **options):
    shown = np.arange(labelled)
    labels = GroundTruth.of_examples(examples[shown], shown)
    labels = replace(labels, representative=np.broadcast_to(fair, labelled))
    known = Knowledge.of(shipped, labels, shown, examples[shown])
    subjects = [known.subject(each, examples.codes_for(each)) for each in conditions]
    searched = np.ones(len(examples), bool)
    holdings = answers.Holdings(subjects, [known] * len(subjects), searched, 0)
    return answers.calibrated(Query(tuple(conditions), **options), holdings)


def width(outcome):
    return np.ptp(outcome.ranges.precision) + np.ptp(outcome.ranges.recall)


@pytest.mark.parametrize("place", Place)
def test_a_code_keeps_the_detected_count_exactly_and_the_expected_one_nearly(place):
    probabilities = np.vstack(
        [detections(200, 0).probabilities, np.full((3, 100), [[0], [0.5], [1]])]
    )
    seen = evidence.expand(evidence.summarise(probabilities, place))
    inside = probabilities[:, place.mask]
    assert (seen.detected == (inside >= 0.5).sum(axis=1)).all()
    doubt = np.minimum(inside, 1 - inside).sum(axis=1)
    assert (np.abs(seen.expected - inside.sum(axis=1)) < 0.2 * doubt + 0.01).all()


every_kind_of_query = pytest.mark.parametrize(
    "queries",
    [
        PAPER,
        [
            [Condition("sky", NONE)],
            [Condition("sky", MOSTLY)],
            [Condition("sky", MOSTLY, Place.TOP)],
        ],
        [[Condition("sky", coverage, presence=True)] for coverage in (NONE, ANY)],
        [[SOME, Condition("water", coverage)] for coverage in (NONE, MOSTLY, Interval(10, 50))],
    ],
    ids=["intervals", "amounts", "presence", "combined"],
)


@every_kind_of_query
def test_predictions_come_true_on_photos_like_the_calibration(shipped, queries):
    result = verdict(shipped, queries)
    assert result.queries == len(queries)
    assert result.error.max() < 0.04
    assert result.held >= 0.8
    assert result.f1 >= result.typed_f1 - 0.01


@every_kind_of_query
def test_without_caution_for_other_collections_a_large_sample_leaves_less_error(queries):
    plain = fit(detections(1500, seed=0), figure=True)
    assert verdict(plain, queries, photos=20_000).error.max() < 0.03


def test_a_hundred_labels_put_right_a_library_unlike_the_calibration(shipped):
    before, after = verdict(shipped, PAPER, bias=-9), verdict(shipped, PAPER, 100, bias=-9)
    assert before.error.mean() > 0.15
    assert after.error.mean() < 0.06
    assert after.f1 > after.typed_f1 + 0.1


def test_unrelated_photos_do_not_pass_for_missed_ones(shipped):
    assert verdict(shipped, PAPER, photos=20_000, showing=0.02).error.max() < 0.07


@pytest.mark.parametrize("condition", [SOME, Condition("sky", MOSTLY)])
def test_a_concept_that_no_photo_has_finds_nothing(shipped, condition):
    outcome = search(shipped, detections(3000, 1, showing=0).examples(), [condition])
    assert len(outcome.results) == 0
    assert outcome.chosen.expected.relevant < 2


def test_representative_labels_narrow_the_range_and_hand_picked_ones_widen_it(shipped):
    examples = detections(3000, 1).examples()
    none, fair = search(shipped, examples), search(shipped, examples, labelled=200)
    picked = search(shipped, examples, labelled=200, fair=False)
    assert width(fair) < width(none) < width(picked)
    assert [each.basis.provisional for each in (none, fair, picked)] == [False, False, True]


@pytest.mark.parametrize(("coverage", "wider"), [(ANY, 1.3), (MOSTLY, 1.1)])
def test_a_coverage_with_an_open_end_has_a_wider_range(shipped, coverage, wider):
    examples = detections(3000, 1).examples()
    open_ended, closed = (
        search(shipped, examples, [Condition("sky", each)], rule=parse_rule("p0.5"))
        for each in (coverage, Interval(coverage.low, 99))
    )
    assert len(open_ended.results) == pytest.approx(len(closed.results), rel=0.01)
    assert width(open_ended) > wider * width(closed)


def test_a_coverage_that_begins_at_a_sliver_has_a_wider_range(shipped):
    examples = detections(3000, 1).examples()
    little, other = (
        search(shipped, examples, [Condition("sky", Interval(low, 20))]) for low in (1, 2)
    )
    assert width(little) > 1.2 * width(other)


def test_without_labels_an_open_ended_query_is_run_as_typed_unless_much_is_gained(shipped):
    usual, short = detections(3000, 1).examples(), detections(1500, 0, bias=-9)

    def as_typed(calibration, examples, coverage, **options):
        outcome = search(calibration, examples, [Condition("sky", coverage)], **options)
        return outcome.chosen.rule == outcome.typed.rule

    assert as_typed(shipped, usual, NONE)
    assert not as_typed(shipped, usual, NONE, labelled=100)
    assert not as_typed(shipped, usual, NONE, goal=Goal.PRECISION)
    assert not as_typed(shipped, usual, NONE, minimums=Minimums(precision=0.999))
    assert not as_typed(shipped, usual, Interval(1, 99))
    assert not as_typed(fit(short), short.examples(), MOSTLY)


def test_hand_picked_labels_stop_counting_once_representative_ones_exist(shipped):
    outcome = search(shipped, detections(500, 1).examples(), labelled=200, fair=np.arange(200) < 50)
    assert (outcome.basis.labels, outcome.measured.chosen.photos) == (50, 50)


@pytest.mark.parametrize("goal", Goal)
def test_a_label_outranks_a_detection_but_does_not_flatter_the_measurement(shipped, goal):
    examples = detections(300, 1).examples()
    outcome = search(shipped, examples, labelled=300, goal=goal)
    relevant = np.flatnonzero(SOME.coverage.holds(examples.labels.sum(axis=1)))
    matches = outcome.results.page(0, 300)
    assert sorted(match.photo_id for match in matches) == relevant.tolist()
    assert {(match.probability, match.labelled) for match in matches} == {(1, True)}
    assert outcome.ranges.precision == outcome.ranges.recall == (1, 1)
    assert outcome.measured.typed.f1 < 0.95
    assert 0.6 < outcome.measured.chosen.f1 < 0.95
    assert abs(matches[0].coverages[0] - 30) <= 1
    assert len(outcome.cloud.rules) > 50


def test_a_half_known_label_rules_out_only_what_it_can(shipped):
    examples = detections(1, 1).examples()
    examples.labels[0] = [1] * 30 + [UNKNOWN] * 30 + [0] * 40

    def relevant(low, up):
        conditions = [Condition("sky", Interval(low, up))]
        return search(shipped, examples, conditions, labelled=1).chosen.expected.relevant

    assert (relevant(0, 29), relevant(30, 60)) == (0, 1)
    assert 0 < relevant(20, 45) < 1


@pytest.mark.parametrize("conditions", [[SOME], [SOME, Condition("sky", NONE, Place.BOTTOM)]])
def test_every_point_of_the_plot_runs_as_predicted(shipped, conditions):
    examples = detections(400, 1).examples()
    outcome = search(shipped, examples, conditions, labelled=40)
    for candidate in [*outcome.marks.values(), *list(outcome.cloud)[::40]]:
        run = search(shipped, examples, conditions, labelled=40, rule=parse_rule(candidate.token))
        matches = run.results.page(0, 400)
        assert len(matches) == candidate.expected.retrieved
        assert sum(match.probability for match in matches) == pytest.approx(candidate.expected.hits)


def test_pages_join_up_to_one_ranking(shipped):
    results = search(shipped, detections(2000, 1).examples(), [Condition("sky", NONE)]).results
    whole = results.page(0, 10**6)
    assert [
        m for offset in range(0, len(results) + 70, 70) for m in results.page(offset, 70)
    ] == whole
    assert whole == sorted(whole, key=lambda match: -match.probability)
    assert sorted(match.photo_id for match in whole) == np.flatnonzero(results.mask()).tolist()


def test_unreachable_minimums_are_reported(shipped):
    outcome = search(shipped, detections(400, 1).examples(), minimums=Minimums(0.99, 0.99))
    assert not outcome.minimums_met
    assert len(outcome.results)


def test_a_calibration_survives_storage(shipped):
    stored = Calibration.from_bytes(shipped.to_bytes())
    assert stored.to_bytes() == shipped.to_bytes()
    assert stored.coverage.weights == pytest.approx(shipped.coverage.weights, abs=1e-5)


def test_sure_detections_count_for_less_in_a_library_that_puzzles_the_detector(shipped):
    sure = (np.arange(100) < 30) * 0.998 + 0.001
    puzzled = np.where(np.arange(100) < 80, 0.7, 0.3)

    def chance_among(others):
        codes = evidence.summarise(np.array([sure, others]), Place.WHOLE)
        offsets = shipped.coverage.offsets(codes, np.array([1.0, 500]), Place.WHOLE)
        wanted = Truth(np.array([20, 20]), np.array([40, 40]))
        return shipped.coverage.chance(codes, offsets, Place.WHOLE, wanted)[0]

    assert 1 - chance_among(puzzled) > 2 * (1 - chance_among(sure))


@pytest.mark.parametrize(("empty", "believed"), [(100, True), (100_000, False)])
def test_many_small_sightings_are_doubted_only_among_many_photos_without_any(empty, believed):
    sky = Calibration.from_bytes(built_in.load().calibrations["sky"]).coverage
    probabilities = (np.arange(100) < np.array([[0], [3], [30]])) * 0.94 + 0.0005
    codes = evidence.summarise(probabilities, Place.WHOLE)
    offsets = sky.offsets(codes, np.array([empty, 10_000.0, 100]), Place.WHOLE)
    some = Truth(np.full(3, 1), np.full(3, 100))
    assert (sky.chance(codes, offsets, Place.WHOLE, some)[1] > 0.5) == believed


def test_even_sure_detections_leave_room_for_another_idea_of_the_concept():
    sure, selected = np.array([1e-6, 1 - 1e-6]), np.array([False, True])
    surprise = Surprise.expected([SOME])
    found = surprise.ranges(sure, np.array([9000.0, 1000.0]), selected)
    assert 0.85 < found.precision[0] < 0.95
    nothing_to_dispute = surprise.ranges(sure, np.array([0.0, 1000.0]), selected)
    assert nothing_to_dispute.precision[0] > 0.99


def test_a_freshly_taught_detector_promises_less_until_a_fair_sample_has_tested_it():
    examples = detections(3000, 1).examples()
    picked, one, many = (
        search(Calibration.untested(), examples, labelled=labels, fair=fair)
        for labels, fair in [(20, False), (1, True), (300, True)]
    )
    for doubted in (picked, one):
        assert doubted.chosen.expected.precision < many.chosen.expected.precision
        assert width(doubted) > 1.5 * width(many)
