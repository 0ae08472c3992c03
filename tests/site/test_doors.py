"""Every address, by every method, as everyone who might knock."""

import os
import re
from copy import deepcopy
from fnmatch import fnmatchcase
from itertools import product

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client

from cbir_site.middleware import CONTENT_SECURITY_POLICY
from cbir_site.sign_in import ensure_user
from cbir_site.tokens import issue_token
from retrieval.access import Role
from retrieval.concepts.models import Concept
from retrieval.library.models import Photo
from tests.evaluation.studies import Guest, Researcher
from tests.library.collection import label, write
from tests.site.doors import doors
from tests.vision.photos import exif

MARKUP = "\"'><xss onx=1>"
METHODS = ("GET", "POST", "PUT", "DELETE")

# Who may do what, written apart from the views' own decorators. All else is the owner's.
PUBLIC = ["GET /health/", "* /sign-in/", "* /survey/*"]
PICTURES = ["GET /library/thumbnails/*", "GET /library/previews/*", "GET /library/jobs/*"]
REFERENCE = ["* /api/v1/openapi.json", "* /api/v1/docs"]
MAY = {
    "stranger": PUBLIC,
    "participant": PUBLIC,
    "labeller": [
        *PUBLIC,
        *PICTURES,
        *REFERENCE,
        *("* /", "* /admin/", "* /admin/label/*", "* /admin/category/*"),
        *("GET /api/v1/concepts", "GET /api/v1/photos/*/thumbnail", "* /api/v1/photos/*/labels*"),
    ],
    "viewer": [
        *PUBLIC,
        *PICTURES,
        *REFERENCE,
        *("GET /", "GET /layout/", "GET /browse/", "GET /results.*", "GET /photos/*"),
        "GET /ticked*",
        *("GET /similar/*", "GET /insights/*", "GET /api/v1/*"),
        *("GET /library/", "GET /library/progress/", "GET /library/originals/*"),
        # These only search, download, or work out a report.
        *("POST /similar/duplicates/", "POST /insights/distances/"),
        *("POST /similar/upload/", "POST /library/originals/"),
        "POST /api/v1/similar",
    ],
}


@pytest.fixture
def site(library, owner):
    """What addresses can name, in a library where every name that a user can choose is markup."""
    folder = library.folder / os.fsdecode(MARKUP.encode() + b"\xff")
    tags = exif({270: MARKUP, 271: MARKUP, 0x9C9E: MARKUP.encode("utf-16-le")})
    for seed in range(3):
        write(folder / f"{MARKUP} #%\n{seed}\udce9.jpg", seed, exif=tags)
    (folder / f"{MARKUP}\udce9.png").touch()
    library.index(folder)
    photo = Photo.objects.earliest("pk")
    label(photo)
    Concept.objects.filter(name="water").update(name=MARKUP)
    researcher = Researcher(owner, library)
    researcher.open(name=MARKUP)
    token = researcher.invite().split("/")[2]
    ours = [model for model in apps.get_models() if not model.__module__.startswith("django.")]
    firsts = {model.objects.order_by("pk").values_list("pk", flat=True).first() for model in ours}
    ids = {*firsts, Concept.objects.get(name=MARKUP).pk} - {None}
    words = ["sky", "accuracy"]
    values = {"pk": sorted(ids), "digest": [photo.digest], "token": [token]}
    return values | {"table": words, "concept": words}


def client_of(who, site):
    if who == "stranger":
        return Client()
    if who == "participant":
        return Guest(f"/survey/{site['token'][0]}/").client
    user = ensure_user(who, Role(who))
    client = Client(headers={"Authorization": f"Bearer {issue_token(user)}"})
    client.force_login(user)
    return client


def knock(client, method, url):
    """Whatever the request changes is undone, so that the next finds the same library."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, url)
        response.body = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


def refused(response):
    to_sign_in = response.get("Location", "").startswith(("/sign-in/", "/admin/login/"))
    return to_sign_in or response.status_code in (401, 403, 405)


@pytest.mark.parametrize("who", MAY)
def test_nobody_gets_further_than_their_role(site, who):
    client = client_of(who, site)
    # A role is checked before an id is looked up, so one id will do: 404 counts as getting in.
    every_door = doors(site | {"pk": site["pk"][:1]})
    opened = {
        f"{method} {door.url}"
        for door in every_door
        for method in METHODS
        if door.url != "/api/v1/" and not refused(knock(client, method, door.url))
    }
    assert len(every_door) > 100
    assert sorted(each for each in opened if not any(fnmatchcase(each, p) for p in MAY[who])) == []
    assert [p for p in MAY[who] if not any(fnmatchcase(each, p) for each in opened)] == []


def test_a_survey_opens_only_to_its_invitation(site):
    urls = [door.url for door in doors(site | {"token": ["guessed"]}) if "/survey/" in door.url]
    assert {Client().get(url).status_code for url in urls} == {404}


def test_every_page_opens_for_the_owner_under_the_policy_with_names_as_text(site):
    client, shown = client_of("owner", site), 0
    urls = [door.url for door in doors(site)]
    searches = [f"{path}?q=sky+0-100" for path in ("/", "/results.csv", "/results.txt")]
    for method, url in [*product(["GET"], urls + searches), *product(["POST"], urls)]:
        response = knock(client, method, url)
        assert response.status_code < 500, url
        assert not response.get("Location", "").startswith("/sign-in/?") or "login" in url, url
        assert response["Content-Security-Policy"] == CONTENT_SECURITY_POLICY, url
        if re.search("html|xml", response.get("Content-Type", "")):
            assert "<xss" not in response.body, url
            inline = r"<style|<script(?![^>]*(src=|json))|<[a-z][^<>]* (style|on[a-z]{3,})="
            assert not re.search(inline, response.body), url
            shown += "&lt;xss" in response.body
    assert shown > 10


@pytest.mark.parametrize(
    "url",
    [
        "/static/../manage.py",
        "/static/%2e%2e/manage.py",
        "/library/thumbnails/..%2f..%2fsecret_key.jpg",
        "/library/originals/..%2fsecret_key/",
        "/similar/pictures/..%2fsecret_key.jpg",
    ],
)
def test_no_address_names_a_file(owner, url):
    assert owner.get(url).status_code == 404


def test_a_folder_filter_is_never_looked_up_on_disk(client_for, tmp_path):
    viewer = client_for("viewer")
    for folder in (tmp_path, tmp_path / "absent"):
        assert "no photos in this folder" in viewer.get("/", {"q": "sky", "folder": folder}).text
