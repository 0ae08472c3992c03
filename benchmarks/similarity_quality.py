"""How well the built-in measures find photos of the same kind, and copies.

`python -m benchmarks.similarity_quality` scores them. With `--choose` it picks the mix of `default`
on other photos, which is to be done again whenever the backbone's features change.
"""

import io
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.described_photos import Described, described, files_of, images_of
from evaluation.scoring.anmrr import adapted_nmrr
from retrieval.similarity import vectors
from retrieval.similarity.alignment import are_copies, reduced
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.measures import BUILT_IN, COPHIR_WEIGHTS, Measure
from retrieval.similarity.search import nearest

K = 30
CHOOSING = {
    "scenes": {"siftflow": slice(0, None, 2), "not-outdoors": slice(None)},
    "objects": {"coco-things": slice(None)},
}
SCORING = {"wang": slice(None), "siftflow": slice(1, None, 2)}
COPIED = {"wang": 5, "siftflow": 5, "coco-panoptic": 1}  # Every so many photos.
SHARES, WEIGHTS = (0, 0.3, 0.5, 0.7, 1), (10, 20, 40)
_AS_GOOD = 0.005  # In ANMRR.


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


def copies_first(
    parts: Mapping[str, slice], step: int, copy: Callable[[Image.Image], Image.Image]
) -> Iterator[str]:
    """The copies join the collection, and each original is a query. A line for every miss."""
    files, photos = files_of(parts), described(parts).signatures
    copies = Described.of(map(copy, images_of(files[::step]))).signatures
    index, rows = Index.of(Signatures.joined([photos, copies])), range(0, len(photos), step)
    sources = files + files[::step]
    misses = [
        (files[row], sources[first])
        for own, row in enumerate(rows, len(photos))
        if (first := _others_nearest(index, photos, row, BUILT_IN["default"], 1)[0]) != own
    ]
    yield f"{len(rows) - len(misses)} of {len(rows)}"
    for query, first in misses:
        aligned = are_copies(*map(reduced, images_of([query, first])))
        verdict = "itself a copy, by alignment" if aligned else "which does not align with it"
        yield f"{query.name} finds {first.name} first, {verdict}"


def score() -> None:
    for name, step in COPIED.items():
        parts = {name: SCORING.get(name, slice(None))}
        photos = described(parts).signatures
        print(f"{name}, {len(photos):,} photos")
        for title, measure in BUILT_IN.items() if name in SCORING else ():
            print(f"  ANMRR of {title:12} {anmrr(photos, parts, measure):.3f}")
        for title, copy in COPIES.items():
            print(f"  copy first, {title}:", "\n    ".join(copies_first(parts, step, copy)))


def choose() -> None:
    """By the mean ANMRR over all queries. The present mix stays unless it is clearly beaten."""
    groups = [(described(parts), parts) for parts in CHOOSING.values()]
    sizes, overall = [len(photos.records) for photos, _ in groups], {}
    present = vectors.MEAN_TOKEN_SHARE, BUILT_IN["default"].weights.learned
    print("share weight", *CHOOSING, "all")
    for share, weight in sorted({*product(SHARES, WEIGHTS), present}):
        measure = Measure(COPHIR_WEIGHTS._replace(learned=weight))
        scores = [anmrr(_mixed(photos, share), parts, measure) for photos, parts in groups]
        overall[share, weight] = mean = np.average(scores, weights=sizes)
        print(f"{share:5} {weight:6}", *(f"{each:6.3f}" for each in [*scores, mean]))
    best = min(overall, key=overall.__getitem__)
    share, weight = best if overall[best] < overall[present] - _AS_GOOD else present
    print(f"Chosen: vectors.MEAN_TOKEN_SHARE = {share}, and a learned weight of {weight}.")


def _mixed(photos: Described, share: float) -> Signatures:
    pooled = vectors.pooled(photos.class_token, photos.mean_token, share)
    return Signatures(photos.records, vectors.quantised(pooled))


if __name__ == "__main__":
    choose() if "--choose" in sys.argv else score()
