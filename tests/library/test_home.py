import sqlite3
from contextlib import closing

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from cbir_site.environment import open_home
from retrieval.library import checks
from tests.product import Product


def execute(database, statement):
    with closing(sqlite3.connect(database)) as opened, opened:
        return opened.execute(statement).fetchall()


def test_a_database_is_copied_before_migrating_and_a_newer_one_is_refused(tmp_path):
    product = Product(tmp_path / "home")
    product.json("add_user", "ada")
    assert not (product.home / "copies").exists()

    assert product.run("migrate", "sessions", "zero").returncode == 0
    with product.started():
        (copy,) = (product.home / "copies").iterdir()
    assert execute(copy, "SELECT username FROM auth_user") == [("ada",)]
    sessions = "SELECT name FROM sqlite_master WHERE name = 'django_session'"
    assert (execute(copy, sessions), len(execute(product.home / "tessera.sqlite3", sessions))) == (
        [],
        1,
    )

    future = "INSERT INTO django_migrations VALUES (NULL, 'library', '9999_later', '2099-01-01')"
    execute(product.home / "tessera.sqlite3", future)
    assert "newer release" in product.refusal("start", "--port", 0)


def test_a_home_is_closed_to_other_users_but_a_shared_folder_is_left_alone(tmp_path):
    tmp_path.chmod(0o755)
    assert open_home(tmp_path) == open_home(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    tmp_path.chmod(0o1777)
    with pytest.raises(ImproperlyConfigured, match="shared by all users"):
        open_home(tmp_path)


@pytest.mark.parametrize(
    ("outer", "inner", "vendor", "warned"),
    [
        ("ext4", "nfs4", "sqlite", True),
        ("ext4", "fuse.sshfs", "sqlite", True),
        ("cifs", "ext4", "sqlite", False),
        ("ext4", "nfs4", "postgresql", False),
    ],
)
def test_sqlite_on_a_network_file_system_is_reported(
    tmp_path, settings, monkeypatch, outer, inner, vendor, warned
):
    settings.HOME = tmp_path / "my nas" / "home"
    settings.HOME.mkdir(0o700, parents=True)
    table = tmp_path / "mounts"
    table.write_text(f"a / {outer} rw 0 0\nb {tmp_path}/my\\040nas {inner} rw 0 0\n")
    monkeypatch.setattr(checks, "MOUNT_TABLE", table)
    monkeypatch.setattr(connection, "vendor", vendor)
    assert [each.id for each in checks.check_home()] == ["library.W001"] * warned
