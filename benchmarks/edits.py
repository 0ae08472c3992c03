"""What `interfaces` times of the pages and routes that send something, and of what follows them.

No worker runs, so a request that starts a job is timed until the job is queued. `upkeep` times the
jobs themselves.
"""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from benchmarks.client import Body, Client
from benchmarks.photos import SCRATCH, collection
from tests.evaluation.designs import design

Request = tuple[str, str, Body | None]  # Its name in the table, its address, and what it sends.
Requests = Callable[[Client, dict[str, Any], int], Iterator[Request]]

_FIRST_UNLABELLED = 300


def requests(client: Client, values: dict[str, Any], turn: int) -> Iterator[Request]:
    yield from _uploads(client, turn)
    yield from _labels(client, values, turn)
    yield from _studies(client, turn)
    yield from _buttons(turn)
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
    yield "API: delete a measure", f"/api/v1/measures/api-{turn}", Body.json({}, "DELETE")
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


def _labels(client: Client, values: dict[str, Any], turn: int) -> Iterator[Request]:
    photo, patches = _FIRST_UNLABELLED + 12 * turn, values["top"]
    form = Body.form({"save": "1", "1-concept": "sky", "1-patches": patches})
    yield "Page: save a label", f"/admin/label/{photo}/?concept=sky&queue=check", form
    yield "Page: search, first after a label", f"/?q=sky {values['low']}-60", None
    label = Body.json({"patches": patches}, "PUT")
    yield "API: save a label", f"/api/v1/photos/{photo + 1}/labels/sky", label
    absent = Body.form({"absent": "1", "photo": range(photo + 2, photo + 12)})
    yield "Page: mark ten as without", "/admin/label/pick/?concept=water", absent
    repainted = {"save": "1", "1-concept": "sky", "1-patches": values["bottom"], "1-version": 1}
    client.ask(page := f"/admin/label/{photo}/?concept=sky", Body.form(repainted))
    (restore,) = re.findall(r"/admin/label/restore/\d+/2/", client.ask(page).decode())
    yield "Page: restore a label", restore, Body.form({})
    yield "Page: skip a photo", f"/admin/label/{photo + 2}/skip/?concept=sky", Body.form({})
    yield "Page: save a category", f"/admin/category/{photo}/", Body.form({"category": "food"})


def _buttons(turn: int) -> Iterator[Request]:
    for name, url in [
        ("pause", "/library/pause/"),
        ("resume", "/library/resume/"),
        ("rescan", "/library/rescan/"),
        ("retry failed files", "/library/retry/"),
        ("use a detector", "/insights/detectors/2/use/"),
        ("find duplicates", "/similar/duplicates/"),
        ("measure distances", "/insights/distances/"),
        ("run the experiments", "/insights/predictions/run/"),
        ("study, revoke an invitation", f"/studies/1/invitations/{turn + 3}/revoke/"),
    ]:
        yield f"Page: {name}", url, Body.form({})


def _studies(client: Client, turn: int) -> Iterator[Request]:
    yield "Page: save a study", "/studies/new/", Body.form(design(query_count=50, k=30))
    yield "Page: study, delete a draft", client.onward + "delete/", Body.form({})
    yield "Page: study, approve and open", "/studies/2/approve/", _approval(client, 2)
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


def _approval(client: Client, study: int) -> Body:
    """The study is made a draft again, as preparing a new one would take a worker."""
    with closing(sqlite3.connect(client.home / "tessera.sqlite3")) as database, database:
        database.execute("UPDATE evaluation_picture SET state = 'new' WHERE study_id = ?", [study])
        [(revision,)] = database.execute(
            "UPDATE evaluation_study SET state = 'draft' WHERE id = ? RETURNING revision", [study]
        )
    return Body.form({"revision": revision, "batch": 0})
