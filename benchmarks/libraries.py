"""Libraries of any size, to time whole pages, routes and commands on.

Each starts as 1,000 real photos, 200 of them labelled. The rest are rows without files: a real
photo's detections, drawn at random, and descriptors from `plausible_photos`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.photos import SCRATCH, collection
from retrieval.vision import features
from tests.needs import ROOT
from tests.product import Product

REAL = 1_000
_BATCH = 50_000
_SEGMENT_FORMAT = ("segments.py", "packed_files.py", "postings.py")


def library(size: int) -> Product:
    """Made on first use, and again whenever what a home holds may have changed."""
    folder = SCRATCH / f"libraries-{features.VERSION}-{_shape()}"
    # Never handed out, or a study that was added to it would pass for one of a larger library.
    real, product = Product(folder / "real"), Product(folder / str(size))
    if not (real.home / "complete").exists():
        shutil.rmtree(real.home, ignore_errors=True)
        _index_real_photos(real)
        (real.home / "complete").touch()
    if not (product.home / "complete").exists():
        shutil.rmtree(product.home, ignore_errors=True)
        shutil.copytree(real.home, product.home, ignore=lambda *_: ["complete"])
        if size > REAL:
            variables = {"TESSERA_HOME": str(product.home)}
            command = [sys.executable, "-m", __name__, str(size)]
            subprocess.run(command, env=os.environ | variables, check=True)
        (product.home / "complete").touch()
    return product


@contextmanager
def copy_of_library(size: int) -> Iterator[Product]:
    """One that may be changed, in a scratch folder of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Product(shutil.copytree(library(size).home, Path(scratch, "home").resolve()))


def largest_folder(size: int) -> tuple[int, Path]:
    return (3, Path("/made-up")) if size > REAL else (2, SCRATCH / "real" / "others")


def _shape() -> str:
    shaping = [*ROOT.glob("[cer]*/**/migrations/0*.py"), *ROOT.glob("retrieval/**/*.np[yz]")]
    shaping += [ROOT / "retrieval" / "library" / name for name in _SEGMENT_FORMAT]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(shaping))).hexdigest()[:8]


def _index_real_photos(product: Product) -> None:
    labelled, others = SCRATCH / "real" / "labelled", SCRATCH / "real" / "others"
    msrc = sorted(collection("msrc/images").iterdir())[:400:2]
    rest = [
        *collection("wang/images").iterdir(),
        *sorted(collection("siftflow/images").iterdir())[::7],
    ]
    for folder, paths in [(labelled, msrc), (others, rest[: REAL - len(msrc)])]:
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            shutil.copyfile(path, folder / path.name)
    product.json("index", labelled, others)
    masks, classes = collection("msrc/masks"), collection("msrc/classes.csv")
    product.json("import_labels", labelled, "--masks", masks, "--classes", classes)
    product.json("index")  # Waits for whatever the import has queued.


def add_photos(first: int, last: int) -> None:
    """Made-up photos with these ids, and their files. In SQL, as the ORM would take minutes."""
    from django.db import connection

    from retrieval.library import catalogue
    from retrieval.library.models import Folder

    # Offline, so that no scan or catch-up goes looking for the files.
    folder, _ = Folder.objects.get_or_create(path=Path("/made-up"), offline=True)
    with connection.cursor() as cursor:
        cursor.execute(_ADD_PHOTOS, [first, last])
        cursor.execute(_ADD_FILES, [folder.pk, first])
    catalogue.refresh(range(first, last + 1))


def _add_rows(size: int) -> None:
    from django.db.models import Max

    from benchmarks import knn
    from retrieval.concepts.detection_index import shipped_table
    from retrieval.library.models import Photo
    from retrieval.similarity.tables import TABLES

    first = Photo.objects.aggregate(last=Max("pk"))["last"] + 1
    add_photos(first, size)

    detections, descriptors = shipped_table().open(), knn.library(knn.MILLION).mpeg7
    real, random = np.flatnonzero(detections.present), np.random.default_rng(0)
    for start in range(first, size + 1, _BATCH):
        ids = np.arange(start, min(start + _BATCH, size + 1))
        sources = [(shipped_table(), detections, random.choice(real, len(ids)))]
        for table, columns, rows in [*sources, *((each, descriptors, ids - 1) for each in TABLES)]:
            names = table.open().layout.keys() - {"present"}
            table.store.write(ids, {name: columns[name][rows] for name in names})


_ADD_PHOTOS = """
    WITH RECURSIVE numbers(n) AS (SELECT %s UNION ALL SELECT n + 1 FROM numbers WHERE n < %s)
    INSERT INTO library_photo (id, digest, origin, listed, name, width, height, taken, camera,
                               title, keywords, comments, link, words)
    SELECT n, lower(hex(randomblob(32))), 1, 1, 'IMG_' || n || '.jpg', 4000, 3000 + n %% 2 * 3000,
           datetime(1.1e9 + n * 7919 %% 630000000, 'unixepoch'), '', '', '[]', '[]', '',
           ' img ' || n || ' jpg tag' || (n %% 50) || 'x'
    FROM numbers
"""
_ADD_FILES = """
    INSERT INTO library_file (folder_id, path, size, modified_ns, status, reason, digest, photo_id)
    SELECT %s, CAST('/made-up/' || substr(taken, 1, 4) || '/' || name AS BLOB), 1, 1, 'ready', '',
           digest, id
    FROM library_photo WHERE id >= %s
"""

if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "cbir_site.settings"
    django.setup()
    _add_rows(int(sys.argv[1]))
