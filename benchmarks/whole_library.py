"""A copy of one of `libraries` in which made-up photos lack nothing, for work that reads it all.

Each gets an empty file, and a real photo's features and thumbnail: 15 KB in the database.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.libraries import REAL, copy_of_library
from tests.product import Product

_ADD_FEATURES = """
    INSERT INTO library_feature (photo_id, name, version, data)
    SELECT photo.id, real.name, real.version, real.data
    FROM library_photo photo JOIN library_feature real ON real.photo_id = 1 + photo.id %% %s
    WHERE photo.origin = 1 AND photo.id > %s
"""


@contextmanager
def whole_library(size: int) -> Iterator[tuple[Product, Path]]:
    """The library, indexed to the end, and its one folder."""
    with copy_of_library(size) as product:
        root = product.home.with_name("photos")
        shell(product, f"from {__name__} import furnish; furnish({str(root)!r})")
        assert product.json("index")["unchanged"] == size
        yield product, root


def shell(product: Product, script: str) -> str:
    result = product.run("shell", "-v", 0, "-c", script)
    assert result.returncode == 0, result.stderr
    return result.stdout


def furnish(root: str) -> None:
    from django.db import connection, transaction

    from retrieval.library.models import File, Folder
    from retrieval.library.pictures import thumbnail_path

    files = File.objects.order_by("photo").values_list("photo", "photo__digest", "path", "digest")
    with transaction.atomic(), connection.cursor() as cursor:
        known, rows = list(files), []
        Folder.objects.all().delete()
        folder = Folder.objects.create(path=root)
        for photo, digest, old, file_digest in known:
            path = Path(root, str(2000 + photo // 4000), f"album {photo // 200}", Path(old).name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if photo <= REAL:
                shutil.copyfile(old, path)
            else:
                path.touch()
                (thumbnail := thumbnail_path(digest)).parent.mkdir(exist_ok=True)
                os.link(thumbnail_path(known[photo % REAL][1]), thumbnail)
            status = path.stat()
            state = {"size": status.st_size, "modified_ns": status.st_mtime_ns, "status": "ready"}
            rows.append(File(folder=folder, path=path, digest=file_digest, photo_id=photo, **state))
        File.objects.bulk_create(rows)
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA journal_mode = OFF")  # Or every feature would be written twice.
        cursor.execute(_ADD_FEATURES, [REAL, REAL])
        cursor.execute("PRAGMA journal_mode = WAL")
