"""Looking for changes in 100,000 unchanged files, against a bare walk with `stat`."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.libraries import library
from benchmarks.result import Result
from tests.product import Product

FILES = 100_000
_ROUNDS = 7

_TIME_A_SCAN = """
import time
from retrieval.library import jobs, scanning
start = time.perf_counter()
scanning.scan.enqueue_many({"folder": folder.pk} for folder in Folder.objects.all())
jobs.drain("benchmark")
print(time.perf_counter() - start)
assert not scanning.scan.jobs.exists() and not File.objects.exclude(status="ready").exists()
"""
_ADD_FEATURES = """
    INSERT OR IGNORE INTO library_feature (photo_id, name, version, data)
    SELECT id, %s, %s, zeroblob(1) FROM library_photo WHERE origin = 1
"""


def furnish(root: str) -> None:
    """Give each photo a file, features and a thumbnail. Only their being there bears on a scan."""
    from django.db import connection, transaction
    from PIL import Image

    from retrieval.library import pictures, pipeline
    from retrieval.library.models import File, Folder, Photo

    with transaction.atomic(), connection.cursor() as cursor:
        Folder.objects.all().delete()
        folder, files = Folder.objects.create(path=root), []
        photos = Photo.objects.filter(origin=Photo.Origin.FILE).order_by("pk")
        for photo, digest in photos.values_list("pk", "digest"):
            path = Path(root, str(2000 + photo // 4000), f"album {photo // 200}", f"{photo}.JPG")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            state = {"size": 0, "modified_ns": path.stat().st_mtime_ns, "status": "ready"}
            files.append(File(folder=folder, path=path, digest=digest, photo_id=photo, **state))
            pictures.store_thumbnail(digest, Image.new("RGB", (1, 1)))
        File.objects.bulk_create(files)
        for extractor in pipeline.extractors():
            cursor.execute(_ADD_FEATURES, [extractor.name, extractor.version])


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _bare_walk(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118 (pathlib is slower)


def _shell(product: Product, script: str) -> str:
    result = product.run("shell", "-v", 0, "-c", script)
    assert result.returncode == 0, result.stderr
    return result.stdout


def rescan() -> list[Result]:
    """The scan that the schedule runs, and `index` from start to finish. Each at its best."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "photos").resolve()
        product = Product(shutil.copytree(library(FILES).home, Path(scratch, "home")))
        _shell(product, f"from {__name__} import furnish; furnish({str(root)!r})")

        def index() -> None:
            assert product.json("index")["unchanged"] == FILES

        index()
        rounds = [
            (
                _seconds(lambda: _bare_walk(root)),
                float(_shell(product, _TIME_A_SCAN)),
                _seconds(index),
            )
            for _ in range(_ROUNDS)
        ]
    walk, scan, command = map(min, zip(*rounds, strict=True))
    return [Result("rescan", scan, walk, "s"), Result("rescan-by-index", command, walk, "s")]


BENCHMARKS = {"rescan": rescan}
