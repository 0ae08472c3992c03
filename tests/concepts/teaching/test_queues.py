import numpy as np

from retrieval.concepts.detection_index import open_detectors
from retrieval.concepts.grid import Place
from retrieval.concepts.models import Concept, Label
from retrieval.concepts.teaching import picking
from retrieval.concepts.teaching.queues import Queue, next_photos


def test_the_sample_is_spread_evenly_and_keeps_its_order_as_photos_arrive():
    order = picking.sampling_order(np.arange(1, 100_001))
    assert np.histogram(order[:1000], 10)[0].min() > 75
    assert 450 < (order[:1000] % 2).sum() < 550
    assert (order[order <= 500] == picking.sampling_order(np.arange(1, 501))).all()
    assert (order[:70] == picking.sampling_order(np.arange(1, 100_001), first=70)).all()


def test_the_check_queue_passes_over_sampled_photos_but_not_hand_picked_ones(classroom):
    first, second, third = next_photos(classroom.concept(), Queue.CHECK, count=3)
    classroom.label(np.flatnonzero(classroom.ids == first), Label.Choice.RANDOM)
    classroom.label(np.flatnonzero(classroom.ids == second), Label.Choice.HAND)
    assert next_photos(classroom.concept(), Queue.CHECK, count=2) == [second, third]
    assert next_photos(classroom.concept(), Queue.CHECK, skip={second}) == [third]


def test_the_improve_queue_offers_unlabelled_photos_that_the_detector_doubts(classroom):
    assert len(set(next_photos(classroom.concept(), Queue.IMPROVE, count=100))) == 48
    classroom.label(range(16))
    classroom.teach()
    picked = next_photos(classroom.concept(), Queue.IMPROVE, count=5)
    doubts = picking.doubt(open_detectors([classroom.concept().detector])[0].codes(Place.WHOLE))
    assert set(picked) <= set(classroom.ids[16:])
    assert doubts[picked].mean() > doubts[classroom.ids[16:]].mean()


def test_a_twin_of_a_labelled_or_picked_photo_comes_last():
    a, b, c = np.eye(3, dtype=np.float32) * np.sqrt(3)
    doubts, scenes = np.array([9, 5, 4, 1]), np.array([a, b, b, c])
    assert picking.uncertain_and_varied(doubts, scenes, a[None], 2) == [1, 3]


def test_an_empty_library_has_empty_queues(library):
    assert [next_photos(Concept.objects.first(), queue) for queue in Queue] == [[], []]
