"""How well the built-in measures find photos of the same kind, and copies.

`python -m benchmarks.similarity_quality` scores them. With `--choose` it prints the table from
which `default` was chosen, on other photos.
"""

import io
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.described_photos import Described, described, files_of, images_of
from evaluation.scoring.anmrr import adapted_nmrr
from retrieval.similarity import vectors
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.measures import BUILT_IN, COPHIR_WEIGHTS, Measure
from retrieval.similarity.search import nearest

K = 30
CHOOSING = {
    "scenes": {"siftflow": slice(0, None, 2), "not-outdoors": slice(None)},
    "objects": {"coco-things": slice(None)},
}
SCORING = {"wang": slice(None), "siftflow": slice(1, None, 2)}
_COPIED = slice(0, None, 5)


def _recompressed(image: Image.Image, quality: int) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


def _cropped(image: Image.Image) -> Image.Image:
    width, height = image.size
    return image.crop((width // 10, height // 20, width, height - height // 20))


COPIES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "half the size": lambda image: _recompressed(image.resize([n // 2 for n in image.size]), 80),
    "JPEG quality 30": lambda image: _recompressed(image, 30),
    "cropped by a tenth": lambda image: _recompressed(_cropped(image), 80),
}


def _kind(path: Path) -> str:
    """What a file's name says of it, or for COCO the object that covers most of it."""
    if path.parts[-3] == "coco-things":
        mask = Image.open(path.parents[1] / "masks" / f"{path.stem}.png")
        return str(np.argmax(mask.histogram()[1:255]))
    return str(int(path.stem) // 100) if path.stem.isdigit() else path.stem.partition("_")[0]


def _others_nearest(
    index: Index, photos: Signatures, row: int, measure: Measure, k: int
) -> np.ndarray:
    eligible = index.searchable(measure)
    eligible[row] = False
    return nearest(index, photos.take([row]), measure, eligible, k).ids


def anmrr(photos: Signatures, parts: Mapping[str, slice], measure: Measure) -> float:
    """Adapted, with every photo as a query that is left out of its own results."""
    index, kinds = Index.of(photos), np.array([_kind(path) for path in files_of(parts)])
    relevant = (
        kinds[_others_nearest(index, photos, n, measure, K)] == kind for n, kind in enumerate(kinds)
    )
    return float(
        np.mean([adapted_nmrr((np.flatnonzero(each) + 1).tolist(), K) for each in relevant])
    )


def copies_first(parts: Mapping[str, slice], copy: Callable[[Image.Image], Image.Image]) -> str:
    """Every fifth photo's copy joins the collection, and the photo is the query."""
    photos = described(parts).signatures
    copies = Described.of(map(copy, images_of(files_of(parts)[_COPIED]))).signatures
    index, rows = Index.of(Signatures.joined([photos, copies])), range(len(photos))[_COPIED]
    firsts = [_others_nearest(index, photos, row, BUILT_IN["default"], 1)[0] for row in rows]
    return f"{np.sum(firsts == len(photos) + np.arange(len(rows)))} of {len(rows)}"


def score() -> None:
    for name, part in SCORING.items():
        photos = described({name: part}).signatures
        print(f"{name}, {len(photos):,} photos")
        for title, measure in BUILT_IN.items():
            print(f"  ANMRR of {title:12} {anmrr(photos, {name: part}, measure):.3f}")
        for title, copy in COPIES.items():
            print(f"  copy first, {title}: {copies_first({name: part}, copy)}")


def choose() -> None:
    weights = (10, 20, 40)
    for title, parts in CHOOSING.items():
        photos = described(parts)
        print(f"{title}: the mean token's share, then ANMRR with a learned weight of {weights}")
        for share in (0, 0.5, 0.7, 1):
            pooled = vectors.pooled(photos.class_token, photos.mean_token, share)
            signatures = Signatures(photos.records, vectors.quantised(pooled))
            measures = (Measure(COPHIR_WEIGHTS._replace(learned=weight)) for weight in weights)
            print(f"{share:4}", *(f"{anmrr(signatures, parts, each):.3f}" for each in measures))


if __name__ == "__main__":
    choose() if "--choose" in sys.argv else score()
