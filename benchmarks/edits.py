"""What `interfaces` times of the pages and routes that send something, and of what follows them.

No worker runs, so a request that starts a job is timed until the job is queued. `upkeep` times the
jobs themselves.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.client import Body, Client
from benchmarks.photos import SCRATCH, collection
from tests.evaluation.designs import design

Request = tuple[str, str, Body | None]  # Its name in the table, its address, and what it sends.
Requests = Callable[[Client, dict[str, Any], int], Iterator[Request]]

_FIRST_UNLABELLED = 300


def requests(client: Client, values: dict[str, Any], turn: int) -> Iterator[Request]:
    yield from _uploads(client, turn)
    yield from _labels(values, turn)
    yield from _studies(client, turn)
    name, folder = "made " + "".join(chr(ord("a") + int(d)) for d in str(turn)), SCRATCH / "real"
    yield "Page: new concept", "/insights/concepts/new/", Body.form({"name": f"{name} here"})
    yield "API: new concept", "/api/v1/concepts", Body.json({"name": f"{name} there"})
    yield "Page: teach", "/insights/concepts/1/teach/", Body.form({})
    yield "API: teach", "/api/v1/teach", Body.json({"concept": "sky"})
    yield "Page: add a folder", "/library/folders/", Body.form({"path": folder / "others"})
    yield "API: add a folder", "/api/v1/folders", Body.json({"path": str(folder / "labelled")})
    saved = Body.form({"name": f"page-{turn}"})
    yield "Page: save a measure", f"/similar/measures/?photo={values['photo']}", saved
    measure = Body.json({"weights": {"color_layout": values["low"]}}, "PUT")
    yield "API: save a measure", f"/api/v1/measures/api-{turn}", measure
    (preview, *_) = re.findall(
        r"/library/previews/\w+.jpg", client.ask(f"/photos/{_FIRST_UNLABELLED + turn}/").decode()
    )
    yield "File: a preview, the first time", preview, None
    ticked = Body.form({"photo": values["ticked"].split(",")[:10]})
    yield "File: ten originals as a ZIP", "/library/originals/", ticked


def _uploads(client: Client, turn: int) -> Iterator[Request]:
    photos = iter(sorted(collection("make3d/images").iterdir())[4 * turn :])
    for name, url, field in [
        ("Page: add a photo", "/library/upload/", "photos"),
        ("API: add a photo", "/api/v1/photos", "file"),
        ("API: similar, by upload", "/api/v1/similar", "file"),
        ("Page: similar, sending a picture", "/similar/upload/", "picture"),
    ]:
        yield name, url, Body.upload(field, next(photos))
    yield "Page: similar, by upload", client.onward, None


def _labels(values: dict[str, Any], turn: int) -> Iterator[Request]:
    photo, patches = _FIRST_UNLABELLED + 12 * turn, values["top"]
    form = Body.form({"save": "1", "1-concept": "sky", "1-patches": patches})
    yield "Page: save a label", f"/admin/label/{photo}/?concept=sky&queue=check", form
    yield "Page: search, first after a label", f"/?q=sky {values['low']}-60", None
    label = Body.json({"patches": patches}, "PUT")
    yield "API: save a label", f"/api/v1/photos/{photo + 1}/labels/sky", label
    absent = Body.form({"absent": "1", "photo": range(photo + 2, photo + 12)})
    yield "Page: mark ten as without", "/admin/label/pick/?concept=water", absent


def _studies(client: Client, turn: int) -> Iterator[Request]:
    yield "Page: save a study", "/studies/new/", Body.form(design(query_count=50, k=30))
    yield "Page: study, invite", "/studies/1/invitations/", Body.form({"kind": "survey"})
    yield "Page: study, close", "/studies/1/close/", Body.form({})
    yield "Page: study, reopen", "/studies/1/reopen/", Body.form({})
    fit = Body.form({"condition": 1, "name": f"fitted-{turn}"})
    yield "Page: study, fit weights", "/studies/1/weights/", fit
    grade = Body.form({"position": turn + 1, "grade": 1 + turn % 6})
    yield "Page: survey, a grade", "/survey/survey/", grade
    sheet = client.ask("/survey/judging/").decode()
    query, shown = (re.findall(f'name="{n}" value="(\\d+)"', sheet) for n in ("query", "shown"))
    judged = Body.form({"query": query, "shown": shown, "similar": shown[::2]})
    yield "Page: judging, a sheet", "/survey/judging/", judged
