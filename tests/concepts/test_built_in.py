import numpy as np
import pytest

from retrieval.concepts import built_in, detectors
from retrieval.concepts.masks import mask_labels
from retrieval.concepts.models import Concept
from retrieval.concepts.network import Network
from retrieval.concepts.prediction.calibration import Calibration
from retrieval.concepts.teaching.quality import Confusion
from retrieval.concepts.training.sources import COMMON, HELD_OUT, Source
from retrieval.library.backbone import BACKBONE
from retrieval.library.models import File
from retrieval.vision import features
from tests.needs import shared_data
from tests.vision.reference_tokens import picture


@pytest.fixture(scope="module")
def house():
    return features.Features.stack([BACKBONE.extract(picture())] * 20)


def test_the_shipped_file_is_for_these_features_and_carries_measured_rates():
    shipped = built_in.load()
    assert shipped.feature_version == features.VERSION
    assert shipped.network.outputs == built_in.CONCEPTS
    for calibration in map(Calibration.from_bytes, shipped.calibrations.values()):
        assert calibration.photos > 100
        assert 0.5 < calibration.rates.p < calibration.rates.q < 1


def test_one_concept_alone_detects_what_it_does_among_the_ten(house):
    network = built_in.load().network
    alone = Network.from_bytes(network.only("grass").to_bytes()).detect(house)
    together = network.detect(house)
    assert alone.patches[:, 0] == pytest.approx(together.patches[:, 2], abs=1e-5)
    assert alone.presence[:, 0] == pytest.approx(together.presence[:, 2], abs=1e-5)
    assert together.patches[19] == pytest.approx(together.patches[0], abs=1e-4)


def test_no_patch_is_given_to_two_concepts(house):
    assert built_in.load().network.detect(house).patches.sum(axis=1).max() <= 1.0001


def test_a_renamed_concept_is_not_installed_again(library):
    Concept.objects.filter(name="foliage").update(name="greenery")
    detectors.install_built_in()
    assert (Concept.objects.count(), detectors.active()["greenery"].built_in) == (10, "foliage")


def test_training_photos_are_recognised_in_a_library_and_held_out_ones_are_not(library):
    source = Source(shared_data("coco-panoptic"))
    for photo in source.photos[:8]:
        (library.folder / photo.name).write_bytes(photo.read_bytes())
    library.index()
    photos = dict(File.objects.values_list("photo", "digest"))
    folds = dict(zip(source.file_hashes, source.folds.values(), strict=True))
    trained_on = [photo for photo, digest in sorted(photos.items()) if folds[digest] != HELD_OUT]
    assert 0 < len(trained_on) < 8
    assert detectors.seen(detectors.active()["sky"], photos).shipped_with.tolist() == trained_on


def test_scenery_is_found_in_a_collection_that_was_never_trained_on():
    source = Source(shared_data("msrc"))
    assert not any(map(built_in.load().has_seen, source.file_hashes))
    scenes = [source.scene(photo) for photo in source.photos[::8]]
    stored = features.Features.stack(BACKBONE.extract(scene.image) for scene in scenes)
    decisions = built_in.load().network.detect(stored).decisions
    for place, concept in enumerate(built_in.CONCEPTS[:4]):
        labels = np.array([mask_labels(scene.mask, COMMON)[concept].patches for scene in scenes])
        assert Confusion.of(labels, decisions[:, place]).iou > 0.6, concept
