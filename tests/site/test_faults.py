"""Real processes meet real faults."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.library.collection import write, write_many
from tests.product import children, eventually
from tests.services import Redis, free_port
from tests.site.outcomes import PHOTOS, assert_whole, thumbnails, wait_for_mid_run


@pytest.fixture
def product(product):
    product.variables["TESSERA_WORKERS"] = "1"
    return product


def finishes(process):
    answer = json.loads(process.communicate(timeout=300)[0])
    return (process.returncode, answer["indexed"] + answer["unchanged"], answer["failed"])


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_worker_lost_in_mid_run_is_replaced(product, photos, blow):
    with product.running("index", photos, "--json") as index:
        wait_for_mid_run(product)
        os.kill(children(index, "run_worker")[0], blow)
        assert finishes(index) == (0, PHOTOS, [])
    assert_whole(product)


def test_after_everything_is_killed_the_next_index_carries_on(product, photos):
    with product.running("index", photos) as index:
        wait_for_mid_run(product)
        for process in [index.pid, *children(index, "run_worker")]:
            os.kill(process, signal.SIGKILL)
    answer = product.json("index")
    assert 0 < answer["indexed"] < PHOTOS
    assert_whole(product)


def test_two_index_commands_at_once_share_the_work(product, photos):
    command = ("index", photos, "--json")
    with product.running(*command) as first, product.running(*command) as second:
        assert finishes(first) == finishes(second) == (0, PHOTOS, [])
    assert_whole(product)


def test_a_wiped_or_damaged_embedded_broker_loses_nothing(product, tmp_path):
    product.variables.pop("TESSERA_REDIS_URL", None)
    folder, broker = write_many(tmp_path / "photos", 1), product.home / "broker.sqlite3"
    with product.started(folder):
        product.json("index")
        for seed, harm in enumerate([broker.unlink, lambda: broker.write_bytes(b"?" * 9999)], 1):
            harm()
            write(folder / f"new {seed}.jpg", seed)
            assert product.json("index")["unchanged"] == seed
    assert_whole(product, 3)


def test_a_restarted_redis_loses_nothing(product, tmp_path):
    folder = write_many(tmp_path / "photos", 1)
    with Redis() as redis:
        product.variables["TESSERA_REDIS_URL"] = redis.url
        with product.started(folder):
            product.json("index")
            write(folder / "new.jpg", 1)
            with redis.down():
                index = product.spawn("index", "--json")
                eventually(lambda: product.evaluate("File.objects.count()") == 2)
            assert finishes(index) == (0, 2, [])
    assert_whole(product, 2)


@pytest.mark.parametrize(
    ("variable", "address", "named"),
    [
        ("TESSERA_REDIS_URL", "redis://:hunter2@127.0.0.1:{}/0", "Redis cannot be reached"),
        ("TESSERA_DATABASE_URL", "postgres://u:hunter2@127.0.0.1:{}/x", "database cannot be used"),
    ],
)
def test_an_absent_service_is_named_in_one_line(product, photos, variable, address, named):
    product.variables[variable] = address.format(free_port())
    line = product.refusal("index", photos)
    assert named in line
    assert "hunter2" not in line


def test_a_full_disk_stops_indexing_and_blames_no_photo(product, photos):
    product.variables.pop("TESSERA_DATABASE_URL", None)  # The home's disk then holds the database.
    product.json("index", write(product.home.parent / "first" / "a.jpg", 999).parent)

    def little_room():  # Any user can limit the size of files, while only root can mount a disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, 800_000))

    with product.running("index", photos, preexec_fn=little_room, stderr=subprocess.PIPE) as index:
        complaint = index.communicate(timeout=300)[1]
    assert index.returncode == 1
    assert "Traceback" not in complaint
    assert product.json("index")["failed"] == []
    assert_whole(product, PHOTOS + 1)


@pytest.mark.parametrize("name", ["crash.jpg", "hang.jpg"])
def test_a_file_that_crashes_or_hangs_workers_fails_alone(product, tmp_path, name):
    folder = write_many(tmp_path / "photos", 7)
    poisoned = write(folder / name, 99)
    product.variables["PYTHONPATH"] = str(Path(__file__).with_name("poison"))
    product.variables["TESSERA_FILE_SECONDS"] = "5"
    failure = {"path": str(poisoned), "reason": "Reading it crashed or hung a worker."}
    assert product.json("index", folder)["failed"] == [failure]
    assert_whole(product, 7)


def scribble(path):
    with path.open("r+b") as file:
        file.seek(min(700, path.stat().st_size // 2))
        file.write(b"scribble")


def test_a_lost_or_damaged_index_and_thumbnails_come_back_as_they_were(demo_product):
    product, index = demo_product, demo_product.home / "index"
    before = product.json("photos"), {path: path.read_bytes() for path in thumbnails(product)}

    def now():
        return product.json("photos"), {path: path.read_bytes() for path in thumbnails(product)}

    def damage():
        for path in index.glob("*/*/*"):
            if path.name != "manifest.json":
                scribble(path)
        lost, damaged, *_ = thumbnails(product)
        lost.unlink()
        scribble(damaged)

    shutil.rmtree(index)
    assert now() == before

    damage()
    audit = product.run("verify", "--json")
    assert audit.returncode == 1
    assert {each["part"] for each in json.loads(audit.stdout)["problems"]} == {
        "index",
        "thumbnails",
    }
    assert product.json("verify", "--repair")["problems"] == []
    assert now() == before

    damage()
    product.json("index")
    assert now() == before
