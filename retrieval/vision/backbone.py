"""The image model: fetched and compiled once, then run on one photo at a time."""

import hashlib
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from PIL import Image

from retrieval.vision import projection
from retrieval.vision.features import VERSION, Features

MODEL = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS = "model.safetensors"
WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
INPUT_PIXELS = 140

_REMEDY = (
    f"download https://huggingface.co/{MODEL}/resolve/{REVISION}/{WEIGHTS} (88 MB) "
    "and set TESSERA_MODEL_DIR to the folder that holds it"
)


class ModelUnavailableError(Exception):
    """The weights cannot be had. The message says what to do."""


def prepare(cache: Path, model_dir: Path | None = None) -> Path:
    """The compiled model in `cache`, made first from `model_dir` or the hub if it is not there."""
    compiled = cache / f"{VERSION}.onnx"
    if compiled.exists():
        return compiled
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(compiled.with_suffix(".lock")):
        if not compiled.exists():
            from retrieval.vision import backbone_graph

            weights = _verified(model_dir / WEIGHTS if model_dir else _download())
            partial = compiled.with_suffix(".partial")
            partial.write_bytes(backbone_graph.build(weights, INPUT_PIXELS))
            partial.replace(compiled)
    return compiled


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(MODEL, WEIGHTS, revision=REVISION))
    except Exception as error:  # The hub's client lets the errors of its transports through.
        raise ModelUnavailableError(
            f"Could not fetch the image model from Hugging Face ({type(error).__name__}). "
            f"Check the connection and try again, or {_REMEDY}."
        ) from error


def _verified(weights: Path) -> Path:
    """Any other weights would give features that the detectors silently misread."""
    try:
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ModelUnavailableError(
            f"Cannot read {weights} ({error.strerror}): {_REMEDY}."
        ) from error
    if digest != WEIGHTS_SHA256:
        raise ModelUnavailableError(f"{weights} is damaged or is not {MODEL}: {_REMEDY}.")
    return weights


def model_input(image: Image.Image) -> NDArray[np.uint8]:
    """The whole photo squeezed to a square, so that tokens line up with the grid of patches."""
    return np.asarray(image.resize((INPUT_PIXELS, INPUT_PIXELS), Image.Resampling.BICUBIC))


class Backbone:
    """Runs the compiled model on one thread. Create it after any fork.

    It takes no batches: activations are quantised over the whole input, so a photo's features
    would depend on its batch mates.
    """

    def __init__(self, compiled: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(compiled, options, ["CPUExecutionProvider"])

    def tokens(self, image: Image.Image) -> NDArray[np.float32]:
        """(depths, 101, 384): the class token, then a token for every 14×14 pixels, row by row."""
        [tokens] = self._session.run(None, {"pixels": model_input(image)})
        return tokens

    def extract(self, image: Image.Image) -> Features:
        """The features of an RGB image."""
        tokens = self.tokens(image)
        return Features(
            patches=projection.frozen()(tokens[:, 1:]),
            class_token=tokens[-1, 0].astype(np.float16),
            mean_token=tokens[-1, 1:].mean(axis=0).astype(np.float16),
        )
