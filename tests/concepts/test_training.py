import numpy as np
import pytest
from PIL import Image

from retrieval.concepts.built_in import CONCEPTS, BuiltIn
from retrieval.concepts.prediction.calibration import Calibration
from retrieval.concepts.training import examples, report, shipping, views
from retrieval.concepts.training.sources import HELD_OUT, OTHER_ID, Scene, Source
from retrieval.vision.landscapes import landscape

PERSON = CONCEPTS.index("person")


@pytest.fixture
def scene():
    mask = np.full((120, 160), OTHER_ID, np.uint8)
    mask[20:70, 10:60] = PERSON
    return Scene(Image.fromarray(mask == PERSON).convert("RGB"), mask, CONCEPTS, frozenset([1]))


def test_a_view_with_a_pasted_figure_belongs_to_the_folds_of_both_photos(scene):
    empty = Scene(scene.image, np.full_like(scene.mask, OTHER_ID), CONCEPTS, frozenset([2]))
    random = np.random.default_rng(0)
    varied = [views.vary(empty, views.cut_outs(scene), random) for _ in range(30)]
    found = {(PERSON in view.mask, *sorted(view.folds)) for view in varied}
    assert found == {(False, 2), (True, 1, 2)}


def test_a_view_moves_the_mask_with_the_picture(scene):
    random = np.random.default_rng(0)
    for _ in range(50):
        view = views.vary(scene, views.cut_outs(scene), random)
        bright = np.asarray(view.image.convert("L")) > 110
        assert (bright == (view.mask == PERSON)).mean() > 0.96


def test_a_labelled_folder_gives_detectors_that_never_saw_its_held_out_photos(
    tmp_path, monkeypatch, settings
):
    pytest.importorskip("torch", reason="only rebuilding the detectors needs PyTorch")
    monkeypatch.setattr("retrieval.concepts.training.fitting.STEPS", 90)
    monkeypatch.setattr(examples, "VIEWS_PER_SOURCE", 20)
    for name in ("images", "masks"):
        (tmp_path / name).mkdir()
    (tmp_path / "classes.csv").write_text("id,concept\n0,other\n1,sky\n")
    for seed in range(20):
        scene = landscape(seed)
        scene.image.save(tmp_path / f"images/{seed}.jpg")
        Image.fromarray(scene.regions["sky"]).save(tmp_path / f"masks/{seed}.png")
    source, extractor = Source(tmp_path), examples.Extractor(tmp_path, settings.MODEL_DIR)

    network = shipping.train([source], extractor)
    shipped = BuiltIn.from_bytes(shipping.calibrate(network, [source], extractor).to_bytes())
    held_out = np.array([fold == HELD_OUT for fold in source.folds.values()])
    assert [shipped.has_seen(digest) for digest in source.file_hashes] == list(~held_out)
    assert Calibration.from_bytes(shipped.calibrations["sky"]).photos == 20
    _, overlap = report.lines(shipped.network, source, extractor.originals(source), held_out)
    assert float(overlap.removeprefix("  IoU: sky ")) > 0.6
