"""What reads or changes a whole library, at 1,000, 100,000 and 1 M photos.

There is no target, only the table of seconds. Each is timed once.
"""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Body, serving
from benchmarks.interfaces import SIZES
from benchmarks.libraries import copy_of_library, largest_folder
from benchmarks.photos import collection
from benchmarks.result import Result
from benchmarks.timing import command_seconds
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
            times = dict(measured(product, root))
        columns.append(times | dict(_removals(size)))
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
    yield from ((name, command_seconds(product, *words)) for name, words in commands.items())
    start = time.perf_counter()
    with product.started():
        yield "`start`, until it gives its link", time.perf_counter() - start
    yield "`restore`", command_seconds(Product(scratch / "restored"), "restore", backup)
    yield (
        "`folders --move`",
        command_seconds(product, "folders", "--move", root, root.rename(moved)),
    )
    with serving(product) as client:
        client.ask("/")
        yield from ((name, client.milliseconds(url) / 1000) for name, url in DOWNLOADS.items())
        largest = json.loads(client.ask("/api/v1/folders"))["results"][0]["id"]
        back = Body.form({"path": moved.rename(root)})
        yield (
            "Page: move a folder",
            client.milliseconds(f"/library/folders/{largest}/move/", back) / 1000,
        )


def _removals(size: int) -> Iterator[tuple[str, float]]:
    """Of the largest folder. Features stay, so they need no whole library."""
    pk, path = largest_folder(size)
    with copy_of_library(size) as product:
        yield "`folders --remove`", command_seconds(product, "folders", "--remove", path, "--yes")
    for name, url, body in [
        ("Page: remove a folder", f"/library/folders/{pk}/remove/", Body.form({})),
        ("API: remove a folder", f"/api/v1/folders/{pk}", Body.json({}, "DELETE")),
    ]:
        with copy_of_library(size) as product, serving(product) as client:
            yield name, client.milliseconds(url, body) / 1000


BENCHMARKS = {"upkeep": upkeep}
