"""A release that changes an extractor, met by a library that the earlier release made."""

import numpy as np
import pytest

from retrieval.library import filters, indexing, jobs, pipeline
from retrieval.library.models import Feature, Job, Photo
from tests.library.collection import label, write, write_many


@pytest.fixture
def release(monkeypatch):
    def install(version, **options):
        extractor = pipeline.Extractor("mark", str(version), lambda _: bytes([version]), **options)
        table = pipeline.Table(
            "marks", "1", extractor, lambda blobs: {"by": np.frombuffer(b"".join(blobs), np.uint8)}
        )
        contribution = pipeline.Contribution([extractor], lambda: [table])
        monkeypatch.setitem(pipeline.contributions, "test", contribution)
        return table

    return install


def served(table):
    columns = table.open()
    return columns["by"][columns.present].tolist()


def test_the_old_version_serves_until_the_new_one_is_complete(library, release):
    release(1)
    library.index(write_many(library.folder, 3))
    label(photo := Photo.objects.earliest("pk"))

    table = release(2)
    indexing.begin()
    jobs.drain("test", [Job.Priority.PLANNING])
    assert (indexing.progress().pending, indexing.progress().queued) == (0, 3)
    jobs.drain("test", [Job.Priority.BULK])
    assert Feature.objects.filter(name="mark").count() == 6
    assert served(table) == [1, 1, 1]
    assert (indexing.progress().ready, filters.unread_files()) == (3, 0)

    library.work()
    assert served(table) == [2, 2, 2]
    assert set(Feature.objects.filter(name="mark").values_list("version", flat=True)) == {"2"}
    assert photo.labels.exists()


def test_the_library_page_shows_how_far_reading_again_is_also_when_paused(library, release, owner):
    release(1)
    library.index(write_many(library.folder, 3))
    release(2)
    indexing.begin()
    jobs.drain("test", [Job.Priority.PLANNING])
    assert "Reading photos again: about 3 to go" in owner.get("/library/").text
    jobs.pause()
    page = owner.get("/library/").text
    assert "Paused while reading photos again: about 3 to go" in page
    assert '<progress value="0" max="3"' in page


def test_an_offline_folder_does_not_hold_up_the_switch_and_follows_later(
    library, release, tmp_path
):
    release(1)
    drive = write(tmp_path / "drive" / "a.jpg", 9).parent
    library.index(write_many(library.folder, 1), drive)
    drive.rename(tmp_path / "away")

    table = release(2)
    library.index(library.folder, drive)
    assert (served(table), indexing.progress().pending) == ([2], 1)
    assert (filters.scope().count, filters.unread_files()) == (2, 0)  # It is counted once.

    (tmp_path / "away").rename(drive)
    library.index(drive)
    assert (served(table), indexing.progress().pending) == ([2, 2], 0)


def test_offline_and_deleted_photos_are_renewed_from_their_thumbnails(library, release, tmp_path):
    release(1)
    drive = write(tmp_path / "drive" / "a.jpg", 9).parent
    deleted = write(library.folder / "deleted.jpg", 8)
    library.index(write_many(library.folder, 1), drive)
    drive.rename(tmp_path / "away")
    deleted.unlink()

    table = release(2, thumbnail_will_do=True)
    library.index(library.folder, drive)
    assert (served(table), indexing.progress().pending) == ([2, 2, 2], 0)
    assert not table.source.outdated.exists()
