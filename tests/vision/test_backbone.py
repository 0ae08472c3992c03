import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from retrieval.library.backbone import backbone
from retrieval.vision import backbone_graph, projection
from retrieval.vision.backbone import WEIGHTS, ModelUnavailableError, prepare
from retrieval.vision.features import VERSION, Features
from tests.vision.reference_tokens import FILE, mean_cosine, picture


def test_tokens_match_those_of_transformers():
    assert mean_cosine(backbone().tokens(picture()), np.load(FILE).astype(np.float32)) >= 0.98


def test_features_do_not_depend_on_the_photos_before():
    first = backbone().extract(picture()).to_bytes()
    backbone().extract(Image.new("RGB", (500, 1), "white"))
    assert backbone().extract(picture()).to_bytes() == first


def test_stored_features_come_back_as_a_batch():
    one, other = backbone().extract(picture()), backbone().extract(Image.new("RGB", (1, 1)))
    batch = Features.stack([one.to_bytes(), memoryview(other.to_bytes())])
    assert batch.patches.shape == (2, 100, 128)
    assert (batch.patches[0] == one.patches).all()
    assert (batch.class_token[1] == other.class_token).all()
    assert (batch.mean_token[1] == other.mean_token).all()


def test_no_pair_of_weights_can_saturate_16_bits():
    weights = np.random.default_rng(0).normal(size=(64, 500)).astype(np.float32)
    rounded, scale = backbone_graph.quantise(weights)
    pairs = rounded.astype(int).reshape(32, 2, -1)
    assert 255 * pairs.clip(min=0).sum(axis=1).max() < 2**15
    assert 255 * pairs.clip(max=0).sum(axis=1).min() >= -(2**15)
    assert (abs(rounded * scale - weights) <= scale * 0.501).all()


def test_a_new_projection_needs_a_new_feature_version():
    digest = hashlib.sha256(projection.FILE.read_bytes()).hexdigest()[:12]
    assert (VERSION, digest) == ("dinov2s-140-2", "4cb2f058c602")


def test_the_projection_keeps_what_varies_most_at_every_depth_however_faint():
    spread = np.outer([1, 50], np.r_[np.full(64, 10), np.full(136, 0.1)])[:, None]
    tokens = (5 + np.random.default_rng(0).normal(size=(2, 3000, 200)) * spread).astype(np.float32)
    fitted = projection.Projection.fit(tokens)
    projected = fitted(tokens)
    assert abs(fitted.weights.reshape(2, 200, -1)[:, 64:]).max() < 0.01
    assert projected.std(axis=0) == pytest.approx(projection.DEVIATION, rel=0.01)
    assert abs(projected.mean(axis=0)).max() < 0.2


@pytest.mark.parametrize(("content", "cause"), [(None, "Cannot read"), (b"other", "damaged")])
def test_a_wrong_model_folder_is_refused_with_the_remedy(tmp_path, content, cause):
    if content:
        (tmp_path / WEIGHTS).write_bytes(content)
    with pytest.raises(ModelUnavailableError, match=f"{cause}.*TESSERA_MODEL_DIR"):
        prepare(tmp_path / "cache", tmp_path)
    assert not list(tmp_path.glob("cache/*.onnx"))


def test_without_the_hub_the_message_names_the_way_round(tmp_path):
    script = "import pathlib, retrieval.vision.backbone as b; b.prepare(pathlib.Path(%r))"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    command = [sys.executable, "-c", script % str(tmp_path)]
    error = subprocess.run(command, env=offline, capture_output=True, text=True).stderr
    assert "TESSERA_MODEL_DIR" in error.splitlines()[-1]


def test_callers_at_the_same_time_get_one_whole_model(tmp_path, settings):
    with ThreadPoolExecutor(3) as pool:
        paths = set(pool.map(prepare, [tmp_path] * 3, [settings.MODEL_DIR] * 3))
    [path] = paths
    assert path.read_bytes() == prepare(settings.MODEL_CACHE, settings.MODEL_DIR).read_bytes()
    assert prepare(tmp_path, tmp_path / "no longer needed") == path
