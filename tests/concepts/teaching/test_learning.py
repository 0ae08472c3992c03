import numpy as np

from retrieval.concepts.teaching.learning import Lesson
from retrieval.vision.features import Features


def photos_of(look, count, random):
    patches = 24 * (look + random.normal(0, 0.5, (count, 100, 128)))
    return Features(patches.clip(-127, 127).astype(np.int8), *np.zeros((2, count, 384), np.float16))


def test_scenery_that_no_labelled_photo_shows_is_not_taken_for_the_concept():
    random = np.random.default_rng(0)
    mountain, white, coast = random.normal(0, 0.7, (3, 128))
    snow, rock, beach = mountain + white, mountain - white, 2 * coast + white
    labelled = photos_of(np.repeat([snow, rock], 5, axis=0)[:, None], 10, random)
    labels = np.repeat(np.int8([1, 0]), 500).reshape(10, 100)
    library = photos_of(np.tile([snow, rock, beach], (20, 1))[:, None], 60, random)

    found = Lesson(labelled, labels, library).network().detect(library).decisions
    snow, rock, beach = found.reshape(20, 3, 100).mean(axis=(0, 2))
    assert snow > 0.99
    assert max(rock, beach) < 0.01


def test_corrections_change_what_they_show_and_leave_the_rest_of_a_detector_standing():
    random = np.random.default_rng(0)
    lake, land, puddle = random.normal(0, 0.7, (3, 128))
    puddle += land

    def labelled(*kinds):
        looks, answers, counts = zip(*kinds, strict=True)
        labels = np.repeat(np.int8(answers), np.multiply(counts, 100)).reshape(-1, 100)
        return photos_of(np.repeat(looks, counts, axis=0)[:, None], len(labels), random), labels

    library, _ = labelled((lake, 1, 25), (land, 0, 30), (puddle, 1, 5))
    base = Lesson(*labelled((lake, 1, 5), (land, 0, 5), (puddle, 0, 5)), library).network()
    # Mirages look just like lakes. They are rare, but they are what somebody would correct.
    corrections = labelled((lake, 0, 3), (lake, 1, 1), (puddle, 1, 6), (land, 0, 2))

    taught = Lesson(*corrections, library, base, picked=np.ones(12, bool)).network()
    found = taught.detect(library).decisions.mean(axis=1)
    lakes, lands, puddles = (each.mean() for each in np.split(found, [25, 55]))
    assert min(lakes, puddles) > 0.9
    assert lands < 0.01
