"""PostgreSQL, Redis, and every process by itself."""

import json
import os
import signal
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest

from tests.library.collection import write
from tests.product import Product, children, eventually
from tests.services import PostgreSQL, free_port, listening, variables_for
from tests.site.outcomes import PHOTOS, assert_whole, fetch_json, searched, wait_for_mid_run


def serve(product, stack):
    port = free_port()
    stack.enter_context(product.running("serve", "--port", port))
    eventually(lambda: listening(port))
    return port


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_two_workers_and_two_web_processes_share_one_library(
    tmp_path, photos, postgresql, redis, stack
):
    product = Product(tmp_path / "home", variables_for(postgresql, redis))
    token = product.json("token")
    doomed, _ = (stack.enter_context(product.running("worker", "--processes", 1)) for _ in range(2))
    sites = [f"http://127.0.0.1:{serve(product, stack)}" for _ in range(2)]
    eventually(lambda: len(list(product.home.glob("workers/[!.]*"))) == 2)

    index = stack.enter_context(product.running("index", photos, "--json"))
    wait_for_mid_run(product)
    assert children(index, "run_worker") == []
    for process in [doomed.pid, *children(doomed, "run_worker")]:
        os.kill(process, signal.SIGKILL)
    assert json.loads(index.communicate(timeout=300)[0])["indexed"] == PHOTOS

    assert_whole(product)
    assert [searched(site, token) for site in sites] == [PHOTOS, PHOTOS]
    photo = product.evaluate("Photo.objects.first().pk")
    for path in ("query?q=sky+0-60", f"photos/{photo}/similar"):
        first, second = (fetch_json(f"{site}/api/v1/{path}", token) for site in sites)
        assert first == second
        assert first["results"]


def test_a_running_site_outlives_a_restart_of_postgresql(tmp_path, redis):
    with PostgreSQL() as postgresql:
        variables = variables_for(postgresql, redis) | {"TESSERA_WORKERS": "1"}
        product = Product(tmp_path / "home", variables)
        token, folder = product.json("token"), write(tmp_path / "photos" / "a.jpg", 1).parent
        with product.started(folder) as server:
            eventually(lambda: searched(server.url, token) == 1)
            postgresql.restart()
            write(folder / "b.jpg", 2)
            product.json("index")
            assert searched(server.url, token) == 2
    assert server.process.returncode == 0


def test_behind_tls_the_deployment_check_is_clean_and_the_host_is_checked(product, stack):
    product.variables["TESSERA_PUBLIC_URL"] = "https://Photos.example.org/"
    check = product.run("check", "--deploy", "--fail-level", "WARNING")
    assert check.stdout == "System check identified no issues (0 silenced).\n"
    assert product.json("login_link").startswith("https://photos.example.org/sign-in/")

    port = serve(product, stack)

    def get(host):
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", "/sign-in/", headers={"Host": host})
        return connection.getresponse()

    response = get("photos.example.org")
    assert response.status == 200
    assert "Secure" in response.headers["Set-Cookie"]
    assert response.headers["Strict-Transport-Security"]
    assert get("other.example.org").status == 400
