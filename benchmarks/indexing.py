"""The whole `index` command against stock transformers merely embedding the same files."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageChops

from benchmarks.photos import SCRATCH, collection
from benchmarks.result import Result
from tests.product import Product

_BATCH = 16
_SAMPLED = 4  # The baseline's time per photo needs only every fourth of them.


def small_photos() -> Path:
    folder = SCRATCH / "small"
    folder.mkdir(parents=True, exist_ok=True)
    sources = [sorted(collection(f"{name}/images").iterdir()) for name in ("siftflow", "wang")]
    for path in [*sources[0], *sources[1]][:2500]:
        shutil.copyfile(path, folder / path.name)
    return folder


def distinct_photos(folder: Path, numbers: range) -> Path:
    """Real photos, shifted further with each round: a copy would be recognised, and not read."""
    folder.mkdir()
    sources = sorted(small_photos().iterdir())
    for number in numbers:
        rounds, source = divmod(number, len(sources))
        with Image.open(sources[source]) as image:
            shifted = ImageChops.offset(image, 1 + rounds % 100, rounds // 100)
            shifted.save(folder / f"{number}.jpg", quality=90)
    return folder


def large_photos() -> Path:
    """Two phone photos, each shifted in 200 ways: a copy would be recognised, and not extracted."""
    folder = SCRATCH / "12mp"
    folder.mkdir(parents=True, exist_ok=True)
    for source in sorted(collection("12mp").iterdir()):
        with Image.open(source) as image:
            for number in range(200):
                if not (path := folder / f"{source.stem}-{number}.jpg").exists():
                    left, top = 16 * (number % 20), 16 * (number // 20)
                    shifted = ImageChops.offset(image, left, top)
                    shifted.save(path, qtables=image.quantization, subsampling="4:2:0")
    return folder


def reading_seconds(product: Product) -> float:
    """From the newest folder's scan to the last file stored, so without the command's start."""
    last = "File.objects.exclude(read_at=None).latest('read_at').read_at"
    first = "Folder.objects.latest('pk').scanned_at"
    return product.evaluate(f"({last} - {first}).total_seconds()")


def _tessera(folder: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        # The model's conversion and the compiled kernels are paid for once per installation.
        (few := Path(scratch, "few")).mkdir()
        shutil.copy(next(folder.iterdir()), few)
        Product(Path(scratch, "warm")).json("index", few)

        product = Product(Path(scratch, "home"))
        start = time.perf_counter()
        indexed = product.json("index", folder)["indexed"]
        seconds = time.perf_counter() - start
        assert indexed == len(list(folder.iterdir()))
        stored = sum(path.stat().st_size for path in product.home.rglob("*") if path.is_file())
        print(f"{stored / indexed / 1000:.1f} KB stored per photo")
    return seconds / indexed


def _transformers(folder: Path) -> float:
    """Its start-up and the loading of the model are left out of the time; Tessera's are not."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    from retrieval.vision.backbone import MODEL, REVISION

    torch.set_num_threads(os.cpu_count() or 1)
    processor = AutoImageProcessor.from_pretrained(MODEL, revision=REVISION)
    model = AutoModel.from_pretrained(MODEL, revision=REVISION).eval()
    paths = sorted(folder.iterdir())[::_SAMPLED]
    start = time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(paths), _BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[first : first + _BATCH]]
            model(**processor(images=images, return_tensors="pt"))
    return (time.perf_counter() - start) / len(paths)


def _compare(name: str, photos: Callable[[], Path]) -> Result:
    folder = photos()
    return Result(name, 1000 * _tessera(folder), 1000 * _transformers(folder), "ms per photo")


BENCHMARKS = {
    "index-small": lambda: _compare("index-small", small_photos),
    "index-12mp": lambda: _compare("index-12mp", large_photos),
}
