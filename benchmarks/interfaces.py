"""Every feature through every interface that it has, at 1,000, 100,000 and 1 M photos.

Each baseline is the target's allowance, so a ratio of 1 or more meets it. Every request has new
parameters, which no cache can have seen. The table of all times goes to standard error.
"""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np

from benchmarks import edits, studies
from benchmarks.awkward_library import awkward_library
from benchmarks.client import Client
from benchmarks.libraries import REAL, copy_of_library, largest_folder, library
from benchmarks.photos import SCRATCH, collection
from benchmarks.result import Result
from benchmarks.timing import command_seconds, seconds
from tests.product import Product

SIZES = (REAL, 100_000, 1_000_000)
TRIVIAL = "A trivial page"
BY_UPLOAD = ("API: similar, by upload", "Page: similar, by upload")

URLS = {
    "Page: search, one condition": "/?q={one}",
    "Page: search, three conditions": "/?q={three}",
    "Page: search, binomial": "/?q={one}&model=binomial",
    "Page: search, simulation": "/?q={one}&model=simulation&rate_p=0.8&rate_q=0.9",
    "Page: search, by size and shape": "/?q={one}&min_size={low}&orientation=landscape",
    "Page: search, in a folder": "/?q={one}&folder={folder}",
    "Page: search, with a keyword": "/?q={one}&keyword={word}",
    "Page: layout": "/layout/?paint=sky:{top}&paint=water:{bottom}",
    "Page: photo": "/photos/{photo}/",
    "Page: similar": "/similar/?photo={photo}",
    "Page: similar, cophir": "/similar/?photo={photo}&measure=cophir",
    "Page: similar, narrowed": "/similar/?photo={photo}&where=no people",
    "Page: library": "/library/",
    "Page: label": "/admin/label/{photo}/?concept=sky",
    "Page: label, pick": "/admin/label/pick/?concept=sky&showing={one}",
    "Page: label, next to check": "/admin/label/?concept=sky&queue=check",
    "Page: label, next to improve": "/admin/label/?concept=sky&queue=improve",
    "Page: browse": "/browse/",
    "Page: concept": "/insights/concepts/1/",
    "Page: admin, photos": "/admin/library/photo/",
    "Page: concepts": "/insights/concepts/",
    "Page: admin, start": "/admin/",
    "Page: import labels": "/admin/import/",
    "Page: remove a folder, to confirm": "/library/folders/{largest}/remove/",
    "Page: move a folder, to confirm": "/library/folders/{largest}/move/",
    "Page: label, accuracy so far": "/admin/label/quality/1/",
    "Page: category": "/admin/category/{photo}/",
    "Page: category, next": "/admin/category/",
    "Page: admin, one photo": "/admin/library/photo/{photo}/change/",
    "Page: admin, labels": "/admin/concepts/label/",
    "Page: admin, one concept": "/admin/concepts/concept/1/change/",
    "Page: progress": "/library/progress/",
    "Page: API docs": "/api/v1/docs",
    "Page: health": "/health/",
    "Page: ticked": "/ticked/?photos={ticked}",
    "File: ticked, CSV": "/ticked.csv?photos={ticked}",
    "File: original": "/library/originals/{photo}/",
    "File: MPEG-7 XML": "/similar/photos/{photo}/mpeg7.xml",
    "API: query": "/api/v1/query?q={one}",
    "API: predict": "/api/v1/predict?low={low}&up=90&rate_p=0.9&rate_q=0.8",
    "API: layout": "/api/v1/layout?paint=sky:{top}",
    "API: similar, by id": "/api/v1/photos/{photo}/similar",
    "API: photo": "/api/v1/photos/{photo}",
    "API: thumbnail": "/api/v1/photos/{photo}/thumbnail",
    "API: original": "/api/v1/photos/{photo}/original",
    "API: schema": "/api/v1/openapi.json",
    "API: folders": "/api/v1/folders",
    "API: concepts": "/api/v1/concepts",
    "API: photos": "/api/v1/photos?offset={photo}",
    "API: labels": "/api/v1/photos/{photo}/labels",
    "API: progress": "/api/v1/progress",
    **studies.URLS,
}
_SEARCHING = {
    "nothing": ["token", "--list"],
    "query": ["query", "{one}", "--json"],
    "query, most photos": ["query", "no people"],
    "query, most photos as JSON": ["query", "no people", "--json"],
    "query, three conditions": ["query", "{three}", "--json"],
    "predict": ["predict", "--interval", "{low}", "90", "-p", "0.9", "-q", "0.8"],
}
COMMANDS = _SEARCHING | {
    "similar": ["similar", "{file}"],
    "add_user": ["add_user", "user{photo}"],
    "remove_user": ["remove_user", "user{photo}"],
    "login_link": ["login_link"],
}


def parameters(draw: random.Random, size: int) -> dict[str, object]:
    first, second = draw.sample(["sky", "water", "grass", "buildings", "foliage", "road"], 2)
    low, year, rows = draw.randrange(5, 50), draw.randrange(2005, 2024), draw.randrange(10, 50)
    return {
        "one": (one := f"{first} {low}-{low + draw.randrange(10, 40)}"),
        "three": f"{one}, {second} < {draw.randrange(10, 50)} in bottom, no people",
        "low": low,
        "folder": f"/made-up/{year}" if size > REAL else SCRATCH / "real" / "others",
        "word": f"tag{draw.randrange(50)}x" if size > REAL else draw.randrange(1, 10),
        "top": ("1" * rows).ljust(100, "0"),
        "bottom": ("1" * rows).rjust(100, "0"),
        "photo": draw.randrange(1, REAL - 10),
        "ticked": ",".join(map(str, draw.sample(range(1, REAL), 50))),
        "largest": largest_folder(size)[0],
        "file": draw.choice(sorted(collection("make3d/images").iterdir())),
    }


def memory_sum() -> float:
    """Milliseconds for NumPy to sum 384 MB: the unit in which growth is allowed."""
    numbers = np.ones(48_000_000, np.int64)
    return 1000 * min(seconds(numbers.sum) for _ in range(9))


def _reads(client: Client, values: dict[str, Any], turn: int) -> Iterator[edits.Request]:
    yield from ((name, url.format(**values), None) for name, url in URLS.items())


def _time_requests(size: int, requests: edits.Requests) -> dict[str, float]:
    """Medians of 21, taken in turns so that a busy moment falls on all alike."""
    draw, times = random.Random(0), defaultdict(list)
    studies.furnish_once(library(size))
    with copy_of_library(size) as copy, studies.serving(copy) as client:
        for turn in range(6 + 21):
            for name, url, body in requests(client, parameters(draw, size), turn):
                times[name].append(client.milliseconds(url, body))
            # Not first in a round, where it would pay for the pause before it.
            times[TRIVIAL].append(client.milliseconds("/insights/"))
    return {name: median(each[6:]) for name, each in times.items()}


def _time_commands(product: Product, size: int, commands: dict[str, list[str]]) -> dict[str, float]:
    """Medians of 15. Each has to fit its calibrations, as after a change of labels."""
    draw, times = random.Random(0), defaultdict(list)
    for _ in range(15):
        values = parameters(draw, size)
        for name, words in commands.items():
            command = [word.format(**values) for word in words]
            shutil.rmtree(product.home / "index" / ".adaptations", ignore_errors=True)
            times[name].append(1000 * command_seconds(product, *command))
    return {name: median(each) for name, each in times.items()}


def _print_table(columns: list[dict[str, float]]) -> None:
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.1f}' for column in columns)} |")


def _against_targets(requests: edits.Requests) -> list[Result]:
    small, _, large = columns = [_time_requests(size, requests) for size in SIZES]
    unit = memory_sum()
    _print_table(columns)
    print(f"NumPy sums 384 MB in {unit:.1f} ms.")
    names = [name for name in small if name != TRIVIAL]
    allowed = dict.fromkeys(names, 4 * unit) | {"Page: search, one condition": 2 * unit}
    return [
        *(
            Result(f"{n} (1,000)", small[n], 10 * small[TRIVIAL], "ms")
            for n in names
            if n not in BY_UPLOAD
        ),
        *(
            Result(f"{n} (1 M adds)", max(0.1, large[n] - small[n]), allowed[n], "ms")
            for n in names
        ),
    ]


def _against_nothing(times: dict[str, float], suffix: str = "") -> list[Result]:
    names = [name for name in times if name.startswith(("query", "predict"))]
    return [Result(name + suffix, times[name], 1.5 * times["nothing"], "ms") for name in names]


def commands() -> list[Result]:
    _, middle, _ = columns = [
        _time_commands(library(size), size, COMMANDS) | studies.time_commands(library(size))
        for size in SIZES
    ]
    _print_table(columns)
    return _against_nothing(middle)


def awkward_commands() -> list[Result]:
    with awkward_library(size := SIZES[1]) as product:
        return _against_nothing(_time_commands(product, size, _SEARCHING), " (awkward)")


BENCHMARKS = {
    "pages": lambda: _against_targets(_reads),
    "edits": lambda: _against_targets(edits.requests),
    "commands": commands,
    "commands-awkward": awkward_commands,
}
