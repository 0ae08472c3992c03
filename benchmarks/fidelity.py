"""How close the int8 graph's tokens are to those of transformers.

python -m benchmarks.fidelity                  on real photos
python -m benchmarks.fidelity --reference      rewrite the tokens that the tests compare with
"""

import sys
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from platformdirs import user_cache_path

from benchmarks.photos import collection
from retrieval.vision import backbone
from retrieval.vision.features import DEPTHS, TOKEN_WIDTH

FLOOR = 0.98


@cache
def _stock() -> Any:
    from transformers import AutoModel

    return AutoModel.from_pretrained(backbone.MODEL, revision=backbone.REVISION).eval()


def stock_tokens(image: Image.Image) -> NDArray[np.float32]:
    import torch

    pixels = (backbone.model_input(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        batch = torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]
        output = _stock()(batch, output_hidden_states=True)
        earlier = torch.cat([output.hidden_states[depth] for depth in DEPTHS[:-1]])
        normalised = torch.layer_norm(earlier, [TOKEN_WIDTH], eps=1e-6)
        return torch.cat([normalised, output.last_hidden_state]).numpy()


def main() -> None:
    from tests.vision.reference_tokens import FILE, mean_cosine, picture

    if "--reference" in sys.argv:
        np.save(FILE, stock_tokens(picture()).astype(np.float16))
        return
    ours = backbone.Backbone(backbone.prepare(user_cache_path("tessera") / "backbone"))
    files = [
        path
        for name in ("siftflow/images", "coco-panoptic/images", "wang/images", "not-outdoors")
        for paths in [sorted(collection(name).iterdir())]
        for path in paths[:: len(paths) // 25][:25]
    ]
    images = (Image.open(path).convert("RGB") for path in files)
    cosines = [mean_cosine(ours.tokens(image), stock_tokens(image)) for image in images]
    print(
        f"Mean token cosine {np.mean(cosines):.4f} on {len(files)} photos, worst {min(cosines):.4f}"
    )
    if np.mean(cosines) < FLOOR:
        sys.exit(f"That is below {FLOOR}.")


if __name__ == "__main__":
    main()
