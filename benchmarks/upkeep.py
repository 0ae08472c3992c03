"""What reads or changes a whole library, at 1,000, 100,000 and 1 M photos.

There is no target, only the table: seconds, and the most megabytes that one process held.
"""

import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import serving
from benchmarks.interfaces import SIZES
from benchmarks.photos import collection
from benchmarks.result import Result
from benchmarks.whole_library import whole_library
from tests.product import Product

DOWNLOADS = {
    "File: results of `no people`, CSV": "/results.csv?q=no people",
    "File: the same as paths": "/results.txt?q=no people",
    "File: labels of 300 photos": "/admin/export/",
}


def upkeep() -> list[Result]:
    columns = []
    for size in SIZES:
        with whole_library(size) as (product, root):
            columns.append(dict(measured(product, root)))
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.2f}' for column in columns)} |")
    return []


def measured(product: Product, root: Path) -> Iterator[tuple[str, float]]:
    scratch, source = root.parent, collection("make3d")
    new, backup, moved = scratch / "new", scratch / "backup.zip", scratch / "moved"
    new.mkdir()
    for photo in sorted((source / "images").iterdir())[:100]:
        shutil.copyfile(photo, new / photo.name)
    masks = ("--masks", source / "masks", "--classes", source / "classes.csv")
    commands = {
        "`index`, nothing new": ["index"],
        "`index`, 100 new photos": ["index", new],
        "`import_labels`, 100 masks": ["import_labels", new, *masks],
        "`export_labels`, 300 photos": ["export_labels", scratch / "labels"],
        "`teach`": ["teach", "buildings", "--force"],
        "`folders`": ["folders"],
        "`photos`": ["photos"],
        "`photos --json`": ["photos", "--json"],
        "`verify`": ["verify"],
        "`backup`": ["backup", backup],
    }
    yield from ((name, _seconds(product, *words)) for name, words in commands.items())
    yield "`restore`", _seconds(Product(scratch / "restored"), "restore", backup)
    with serving(product) as client:
        client.ask("/")
        yield from ((name, client.milliseconds(url) / 1000) for name, url in DOWNLOADS.items())
    root.rename(moved)
    yield "`folders --move`", _seconds(product, "folders", "--move", root, moved)
    yield "`folders --remove`", _seconds(product, "folders", "--remove", moved, "--yes")


def _seconds(product: Product, *command: object) -> float:
    start = time.perf_counter()
    assert product.spawn(*command, stdout=subprocess.DEVNULL).wait() == 0, command
    return time.perf_counter() - start


BENCHMARKS = {"upkeep": upkeep}
