"""Real processes on a home whose file system has no byte left."""

import errno
import json
import os
import re
import shutil
import subprocess
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from kombu import Connection
from playwright.sync_api import expect

from tests.concepts.test_label_browser import drag, press, save
from tests.library.collection import write, write_many
from tests.product import Product, eventually
from tests.site.outcomes import assert_whole, browser, searched

THUMBNAIL = "/api/v1/photos/1/thumbnail"


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self._ballast = folder / "ballast"

    def fill(self, leaving=0):
        with self._ballast.open("ab", buffering=0) as ballast:
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):  # noqa: PT012
                while True:
                    ballast.write(bytes(1 << 20))
            ballast.truncate(ballast.tell() - leaving)

    def make_room(self):
        self._ballast.unlink()


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if not shutil.which("mount"):
        pytest.skip("needs the mount command")
    command = ["mount", "-t", "tmpfs", "-o", "size=32m,mode=700", "tmpfs", folder]
    if (mount := subprocess.run(command, capture_output=True, text=True)).returncode:
        pytest.skip(f"needs the right to mount a tmpfs: {mount.stderr.strip()}")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)  # Workers may still be ending.


@pytest.fixture
def product(disk, tmp_path):
    """Always on SQLite, so that the disk holds the database too. It has one photo."""
    product = Product(disk.folder / "home", {"TESSERA_WORKERS": "1"})
    product.json("index", write(tmp_path / "first" / "first.jpg", 999).parent)
    return product


def test_indexing_names_the_full_disk_and_carries_on_once_there_is_room(product, disk, tmp_path):
    folder = write_many(tmp_path / "photos", 40)
    for room in (0, 400_000):  # Too little to begin with, and too little to finish.
        disk.fill(leaving=room)
        stopped = product.run("index", folder)
        assert stopped.returncode == 1
        assert "Traceback" not in stopped.stderr
        assert "disk is full" in stopped.stderr.splitlines()[-1]
    disk.make_room()
    assert product.json("index")["failed"] == []
    assert_whole(product, 41)


def test_a_running_site_refuses_what_it_cannot_keep_and_recovers(product, disk, tmp_path):
    token = product.run("token").stdout.strip()
    digest = product.evaluate("Photo.objects.get().digest")
    photo = write(tmp_path / "new.jpg", 1)

    def call(method, path, body=None, kind="application/json"):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": kind}
        try:
            response = visitor.open(Request(server.url + path, body, headers, method=method))
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read()

    def upload(path="/api/v1/photos", field="file", **others):
        with photo.open("rb") as file:
            form = encode_multipart(BOUNDARY, {field: file, **others})
        return call("POST", path, form, MULTIPART_CONTENT)

    def upload_in_the_browser():
        page = call("GET", "/library/")[1].decode()
        csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
        return upload("/library/upload/", "photos", csrfmiddlewaretoken=csrf)

    def label(concept):
        body = json.dumps({"patches": "1" * 100}).encode()
        return call("PUT", f"/api/v1/photos/1/labels/{concept}", body)

    def labelled():
        labels = json.loads(call("GET", "/api/v1/photos/1/labels")[1])["results"]
        return {each["concept"] for each in labels}

    with product.started() as server:
        visitor = browser()
        visitor.open(server.link).close()
        assert label("sky")[0] == 200
        eventually(lambda: product.evaluate("Job.objects.count()") == 0)
        for pictures in ("kept", "thumbnails"):  # So that they have to be made again.
            shutil.rmtree(product.home / pictures)

        disk.fill()
        for status, answer in (upload(), label("water")):
            assert status == 507
            assert "disk is full" in json.loads(answer)["detail"]
        status, page = upload_in_the_browser()
        assert (status, b"<h1>The disk is full" in page) == (507, True)
        assert labelled() == {"sky"}
        assert searched(server.url, token) == 1
        for path in ("/?q=sky+0-100", f"/library/previews/{digest}.jpg", THUMBNAIL):
            assert call("GET", path)[0] == 200, path

        disk.make_room()
        assert (upload()[0], label("water")[0]) == (202, 200)
        assert labelled() == {"sky", "water"}
        assert call("GET", THUMBNAIL)[0] == 200
        eventually(lambda: searched(server.url, token) == 2)
        eventually(lambda: product.evaluate("Job.objects.count()") == 0)
    assert_whole(product, 2)


def test_a_painted_label_that_found_no_room_is_saved_by_reloading(product, disk, page):
    with product.started() as server:
        page.goto(server.link)
        page.goto(f"{server.url}/admin/label/1/")
        press(page, "n")
        drag(page, 0, 9)
        disk.fill()
        save(page)
        expect(page.get_by_role("heading", level=1)).to_have_text("The disk is full")
        disk.make_room()
        page.reload()
    assert product.evaluate("list(Label.objects.get().patches)") == [1] * 10 + [0] * 90


def test_the_library_page_says_what_found_no_room(product, disk, page, tmp_path):
    with product.started() as server:
        page.goto(server.link)
        eventually(lambda: product.evaluate("Job.objects.count()") == 0)
        page.goto(f"{server.url}/library/")
        disk.fill()
        page.locator("#photos").set_input_files(write(tmp_path / "new.jpg", 1))
        expect(page.locator("#upload output")).to_contain_text("new.jpg was not kept: the server’s")
        page.get_by_role("button", name="Rescan now").click()
        notice = page.get_by_text("That was not saved: the server’s disk is full")
        expect(notice).to_be_visible()
        page.evaluate("htmx.ajax('get', '/library/', {target: '#state', swap: 'outerHTML'})")
        expect(notice).to_be_visible()  # The page refreshes itself like this all the time.
        disk.make_room()


@pytest.mark.parametrize("room", [0, 2_000_000, 9_000_000], ids=["none", "some", "for one copy"])
def test_a_large_upload_that_the_temporary_folder_cannot_hold_says_so(disk, page, tmp_path, room):
    product = Product(tmp_path / "home", {"TESSERA_WORKERS": "1", "TMPDIR": str(disk.folder)})
    photo = write(tmp_path / "large.jpg", 1)
    photo.write_bytes(photo.read_bytes() + bytes(6_000_000))
    with product.started() as server:
        page.goto(server.link)
        page.goto(f"{server.url}/library/")

        def upload(outcome):
            page.locator("#photos").set_input_files(photo)
            expect(page.locator("#upload output")).to_contain_text(outcome)

        upload("1 of 1 uploaded.")  # Or Python would look for another temporary folder.
        disk.fill(leaving=room)
        upload("large.jpg was not kept: the server’s disk is full.")
        disk.make_room()
        upload("1 of 1 uploaded.")


def test_the_embedded_broker_holds_a_message_until_there_is_room(disk, settings):
    settings.HOME = disk.folder
    with Connection(transport="cbir_site.broker:Transport") as broker:
        queue = broker.SimpleQueue("calls")
        queue.put("wake up")
        disk.fill()
        with pytest.raises(queue.Empty):
            queue.get_nowait()
        disk.make_room()
        assert queue.get_nowait().payload == "wake up"
