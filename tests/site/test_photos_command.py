import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from retrieval.library.models import File, Folder
from retrieval.vision.landscapes import landscape


def test_every_path_is_listed_with_its_upright_size_and_its_patches(product, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    scene = landscape(3)
    exif = Image.Exif()
    exif[0x0112] = 6
    scene.image.rotate(90, expand=True).save(folder / "a.jpg", exif=exif)
    (folder / "b.jpg").touch()
    product.json("index", folder)

    good, bad = product.json("photos")

    assert (good["path"], good["status"]) == (str(folder / "a.jpg"), "ready")
    assert (good["width"], good["height"]) == scene.image.size
    assert good["patches"]["sky"].startswith("1" * 10)
    assert good["patches"]["sky"].endswith("0" * 10)
    assert (bad["status"], bad["patches"], bad["labelled"]) == ("failed", {}, [])
    assert "empty" in bad["reason"]


@pytest.mark.parametrize("count", [0, 2000, 4001])
def test_any_number_of_files_is_listed_once_in_order(library, count):
    paths = sorted(b"/disk/%c%d.jpg" % (b"a\xe9"[n % 2], n) for n in range(count))
    folder = Folder.objects.create(path="/disk")
    File.objects.bulk_create(
        File(folder=folder, path=os.fsdecode(path), size=1, modified_ns=1) for path in paths[::-1]
    )
    with CaptureQueriesContext(connection) as queries:
        call_command("photos", "--json", stdout=(output := io.StringIO()))
    assert [os.fsencode(each["path"]) for each in json.loads(output.getvalue())] == paths
    assert sum(File._meta.db_table in each["sql"] for each in queries) == 2


def test_a_name_cannot_steer_the_terminal(product, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    (folder / "\x1b[2Ja.jpg").touch()
    assert f"{folder}/\ufffd[2Ja.jpg: The file is empty." in product.run("index", folder).stdout


@pytest.mark.skipif(
    not Path("/dev/full").exists(), reason="only Linux has a disk that is always full"
)
def test_output_that_does_not_fit_on_the_disk_is_reported_in_one_line(product):
    product.variables["PYTHONUNBUFFERED"] = ""
    with Path("/dev/full").open("w") as full:
        process = product.spawn("photos", "--json", stdout=full, stderr=subprocess.PIPE)
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, "full" in line) == (1, True)


def test_commands_answer_and_refuse_in_a_locale_that_is_not_utf8(product):
    product.variables |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "sky covers 20?40 %" in product.run("query", "sky 20-40").stdout
    assert "Did you mean" in product.refusal("query", "skye")
