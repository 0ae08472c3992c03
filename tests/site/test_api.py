import io
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from cbir_site.sign_in import ensure_user
from cbir_site.tokens import issue_token
from retrieval.access import Role
from retrieval.library.models import Photo
from retrieval.vision.landscapes import landscape

JSON = "application/json"


@pytest.fixture
def api_for(library):
    def holding_token(role):
        token = issue_token(ensure_user(role, Role(role)))
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    return holding_token


@pytest.fixture
def api(api_for):
    return api_for("owner")


def jpeg(seed, name="photo.jpg"):
    content = io.BytesIO()
    landscape(seed).image.save(content, "JPEG")
    return SimpleUploadedFile(name, content.getvalue())


def test_a_token_has_its_users_role_and_a_session_is_no_token(api_for, owner):
    assert owner.get("/api/v1/progress").status_code == 401
    assert api_for("viewer").get("/api/v1/progress").status_code == 200
    assert api_for("viewer").post("/api/v1/folders", {"path": "/"}, JSON).status_code == 403
    assert api_for("labeller").get("/api/v1/query?q=sky").status_code == 403


def test_the_schema_and_its_page_need_a_token_or_a_session(api, owner):
    for url in ("/api/v1/openapi.json", "/api/v1/docs"):
        assert [each.get(url).status_code for each in (Client(), api, owner)] == [401, 200, 200]
    assert b"min_precision" in owner.get("/api/v1/docs").content


@pytest.mark.parametrize(
    ("url", "field"),
    [
        ("query", "q"),
        ("query?q=skyy", "q"),
        ("query?q=sky&min-recall=2", "min_recall"),
        ("query?q=sky&gaol=recall", "gaol"),
        ("query?q=sky&limit=0", "limit"),
        ("query?q=sky&q=water", "q"),
        ("query?q=sky&p=0.9&rate_p=0.8", "rate_p"),
        ("concepts?page=2", "page"),
        ("predict?low=30&up=10&p=0.9&rate_q=0.9", "up"),
        ("photos/1/similar?measure=none", "measure"),
        ("photos/99999999999999999999999", "id"),
    ],
)
def test_an_error_names_its_field(api, url, field):
    response = api.get(f"/api/v1/{url}")
    assert (response.status_code, list(response.json()["fields"])) == (422, [field])


def test_a_prediction_takes_p_and_q_by_the_commands_names(api):
    assert api.get("/api/v1/predict?low=10&up=30&p=0.9&q=0.9").json()["system_query"] == [18, 34]


def test_marked_photos_and_painted_concepts_may_be_several(api, library):
    first, second, third = (photo.pk for photo in library.add_demo(3))
    paint = [f"{concept}:{'1' * 100}" for concept in ("sky", "water")]
    assert api.get("/api/v1/layout", {"paint": paint}).status_code == 200
    assert api.get(f"/api/v1/photos/{first}/similar", {"like": [second, third]}).status_code == 200


def test_no_part_of_an_upload_is_passed_over(api):
    assert "file" in api.post("/api/v1/photos", {"file": [jpeg(0), jpeg(1)]}).json()["fields"]
    assert "k" in api.post("/api/v1/similar", {"file": jpeg(0), "k": 1}).json()["fields"]


def test_an_unknown_route_answers_in_json_and_an_unknown_page_as_a_page(api, owner):
    response = api.get("/api/v1/query/?q=sky")
    assert (response.status_code, "/api/v1/docs" in response.json()["detail"]) == (404, True)
    assert b"Nothing here" in owner.get("/nowhere/").content


def test_pages_add_up_to_the_whole_answer(api, library):
    library.add_demo(7)
    whole = api.get("/api/v1/query", {"q": "sky 0-100"}).json()
    results, url = [], "/api/v1/query?q=sky+0-100&limit=3"
    while url:
        page = api.get(url).json()
        results, url = results + page["results"], page["next"]
    assert results == whole["results"]
    assert len(results) == whole["count"] == 7


def test_an_upload_joins_the_library_but_a_query_picture_does_not(api, library):
    for seed in (0, 1):
        assert api.post("/api/v1/photos", {"file": jpeg(seed)}).json()["status"] == "pending"
    library.work()
    first, second = (each["id"] for each in api.get("/api/v1/photos").json()["results"])
    found = api.post("/api/v1/similar?k=1", {"file": jpeg(11)}).json()
    assert [each["id"] for each in found["results"]] == [first]  # Both are mountain lakes.
    assert api.get(f"/api/v1/photos/{first}/similar").json()["results"][0]["id"] == second
    assert b"".join(api.get(f"/api/v1/photos/{first}/original")) == jpeg(0).read()
    assert Photo.objects.count() == 2


def test_a_name_that_is_not_utf8_comes_back_as_it_is(api, library):
    name = os.fsdecode(b"caf\xe9.jpg")
    photo = library.add({name: landscape(0).image})[name]
    path = str(library.folder / name)
    assert api.get("/api/v1/photos").json()["results"][0]["path"] == path
    assert api.get("/api/v1/query?q=sky+0-100").json()["results"][0]["path"] == path
    assert api.get(f"/api/v1/photos/{photo.pk}").json()["paths"] == [path]


def test_a_label_is_never_overwritten_unseen(api_for, library):
    photo = library.add({"a.jpg": landscape(0).image})["a.jpg"]
    labeller, url = api_for("labeller"), f"/api/v1/photos/{photo.pk}/labels/sky"
    assert labeller.put(url, {"patches": "1" * 100}, JSON).json()["author"] == "labeller"
    conflict = labeller.put(url, {"patches": "0" * 100}, JSON)
    assert conflict.status_code == 409
    assert "version 1" in conflict.json()["fields"]["version"][0]
    assert labeller.put(url, {"patches": "0" * 100, "version": 1}, JSON).json()["version"] == 2


def test_a_saved_measure_can_be_listed_and_deleted(api):
    url = "/api/v1/measures/edges"
    assert "weights" in api.put(url, {"weights": {"egde": 1}}, JSON).json()["fields"]
    assert api.put(url, {"weights": {"edge_histogram": 2}}, JSON).status_code == 200
    saved = api.get("/api/v1/measures").json()["results"][-1]
    assert (saved["name"], saved["weights"]["edge_histogram"]) == ("edges", 2)
    assert [api.delete(url).status_code for _ in range(2)] == [204, 404]


def test_progress_gives_the_counts_and_the_time_left_in_seconds(api):
    answer = api.get("/api/v1/progress").json()
    assert (answer["queued"], answer["working"], answer["seconds_left"]) == (0, False, None)
    assert "time_left" not in answer
