import os
import signal
import socket
from http.client import HTTPConnection

import pytest

from tests.library.collection import write, write_many
from tests.product import children, eventually
from tests.services import listening
from tests.site.outcomes import browser, fetch_json, searched


def port_of(server):
    return int(server.url.rpartition(":")[2])


def test_start_serves_indexes_replaces_what_dies_and_stops_cleanly(product, tmp_path):
    product.variables["TESSERA_WORKERS"] = "1"
    folder = write_many(tmp_path / "photos", 3)
    with product.started(folder) as server:
        assert "ssh -L" in server.greeting
        assert "/sign-in/" in browser().open(server.url + "/library/").url
        assert browser().open(server.link).url == server.url + "/"
        token = product.json("token")
        eventually(lambda: searched(server.url, token) == 3)

        first = children(server.process, "run_worker") + children(server.process, "serve")
        for process in first:
            os.kill(process, signal.SIGKILL)
        write(folder / "new.jpg", 9)
        product.json("index")
        eventually(lambda: listening(port_of(server)))
        assert searched(server.url, token) == 4
        eventually(lambda: fetch_json(server.url + "/health/")["status"] == "ok")

        for manifest in product.home.glob("index/*/*/manifest.json"):
            manifest.unlink()
        eventually(lambda: searched(server.url, token) == 4)
        last = children(server.process, "run_worker") + children(server.process, "serve")
    assert server.process.returncode == 0
    assert len(last) == 2
    for process in last:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_an_upload_over_the_limit_is_refused_before_any_of_it_is_sent(product):
    with product.started() as server:
        connection = HTTPConnection("127.0.0.1", port_of(server), timeout=30)
        connection.request("POST", "/library/upload/", headers={"Content-Length": "250000000"})
        assert connection.getresponse().status == 413

        server.process.kill()  # And its children do not outlive it.
        eventually(lambda: not listening(port_of(server)))


def test_a_busy_port_says_what_to_do(product):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in product.refusal("start", "--port", taken.getsockname()[1])


def test_a_model_that_cannot_be_fetched_says_what_to_do(product, tmp_path):
    product.variables |= {
        "TESSERA_CACHE": str(tmp_path / "cache"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "1",
        "TESSERA_MODEL_DIR": "",
    }
    assert "TESSERA_MODEL_DIR" in product.refusal("index", write_many(tmp_path / "photos", 1))


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("TESSERA_WORKERS", "two"),
        ("TESSERA_PUBLIC_URL", "photos.example.org"),
        ("TESSERA_DATABASE_URL", "mysql://127.0.0.1/tessera"),
    ],
)
def test_a_senseless_setting_is_named(product, variable, value):
    product.variables[variable] = value
    assert product.refusal("photos").startswith(f"{variable} must")
