import hashlib
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.library.collection import write
from tests.product import Product
from tests.services import variables_for
from tests.site.outcomes import fetch_json


def tables(archive, but=()):
    with zipfile.ZipFile(archive) as opened:
        names = [name for name in opened.namelist() if name.startswith("tables/")]
        return {name: opened.read(name) for name in names if Path(name).stem not in but}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A furnished library, and a backup made while it was running."""
    scratch = tmp_path_factory.mktemp("backups")
    product = Product(scratch / "home", {"TESSERA_WORKERS": "1"})
    write(scratch / "photos" / "caf\udce9\n.jpg", 1)
    gone = write(scratch / "photos" / "gone.jpg", 2)
    with product.started(gone.parent):
        product.json("index")
        script = "from tests.site.furnishing import furnish; furnish()"
        assert product.run("shell", "-c", script).returncode == 0
        assert product.json("teach", "wet")["in_use"]
        gone.unlink()
        product.json("index")
        token = product.json("token")
        product.json("backup", scratch / "backup.zip")
    return product, scratch / "backup.zip", token


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_restored_library_is_the_same_library(original, database, tmp_path, request):
    source, archive, token = original
    target = Product(tmp_path / "home", {"TESSERA_WORKERS": "1"})
    if database == "postgresql":
        target.variables |= variables_for(*map(request.getfixturevalue, ["postgresql", "redis"]))
    target.json("photos")  # Looking at a home does not put it in use.
    target.json("restore", archive)
    assert target.json("index")["failed"] == []
    assert target.json("verify")["problems"] == []

    def listing(product):
        home = str(product.home)
        return {each.pop("path").removeprefix(home): each for each in product.json("photos")}

    assert listing(target) == listing(source)
    assert {entry["status"] for entry in listing(target).values()} == {"ready", "missing"}

    target.json("backup", tmp_path / "again.zip")
    moved = ["library.file", "library.folder"]
    assert tables(tmp_path / "again.zip", moved) == tables(archive, moved)

    with target.started(write(tmp_path / "more" / "new.jpg", 3).parent) as server:
        assert "mine" in str(fetch_json(f"{server.url}/api/v1/measures", token))
        assert target.json("index")["failed"] == []


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_of_the_first_release_is_migrated_on_the_way_in(database, tmp_path, request):
    target = Product(tmp_path / "home", {})
    if database == "postgresql":
        target.variables |= variables_for(*map(request.getfixturevalue, ["postgresql", "redis"]))
    script = "from tests.site.furnishing import back_up_as_the_first_release as write; write(%r)"
    assert target.run("shell", "-c", script % str(tmp_path / "old.zip")).returncode == 0

    assert target.json("restore", tmp_path / "old.zip")["photos"] == 1
    stored = target.evaluate("list(Invitation.objects.values_list('study__name', 'digest'))")
    assert stored == [["Old", hashlib.sha256(b"open").hexdigest()]]
    assert target.evaluate("Collection.objects.get().photos") == [70_000, 1]
    assert not list(target.home.glob(".restore-*"))


def test_the_archive_is_private_and_leaves_out_what_can_be_derived(original):
    _, archive, _ = original
    assert archive.stat().st_mode & 0o077 == 0
    features = tables(archive)["tables/library.feature.jsonl"]
    assert features.count(b'"backbone"') == 1  # Of the photo whose file is gone.


def test_a_home_in_use_is_replaced_only_by_force_and_only_by_a_whole_backup(original, product):
    _, archive, _ = original
    product.json("add_user", "ada")
    assert "--force" in product.refusal("restore", archive)

    content, damaged = archive.read_bytes(), product.home / "damaged.zip"
    for harmed in (content[: len(content) // 2], content[:-20_000].swapcase() + content[-20_000:]):
        damaged.write_bytes(harmed)
        assert "not a whole Tessera backup" in product.refusal("restore", damaged, "--force")
    assert product.json("login_link", "ada")

    assert product.json("restore", archive, "--force")["photos"] > 20
    assert "no user ada" in product.refusal("login_link", "ada")


def test_a_backup_replaces_an_older_one_but_no_other_file(original, tmp_path):
    source, archive, _ = original
    source.json("backup", shutil.copy(archive, tmp_path))
    assert "not a backup" in source.refusal("backup", write(tmp_path / "photo.jpg", 1))


def test_a_folder_that_is_elsewhere_after_a_restore_is_not_called_searchable(product, tmp_path):
    folder = write(tmp_path / "photos" / "a.jpg", 1).parent
    product.json("index", folder)
    product.json("backup", tmp_path / "backup.zip")
    moved = folder.rename(tmp_path / "moved")
    target = Product(tmp_path / "elsewhere", {"TESSERA_WORKERS": "1"})
    target.json("restore", tmp_path / "backup.zip")

    assert "cannot be searched until it is back: 1." in target.run("index").stderr
    assert [(each["status"], each["patches"]) for each in target.json("photos")] == [
        ("pending", {})
    ]

    target.json("folders", "--move", folder, moved)
    assert target.json("query", "sky 0-100")["searched"] == 1
