import os
import time

import pytest

from retrieval.library import pictures, thumbnails
from retrieval.library.models import Photo
from tests.library.collection import write_many


@pytest.fixture
def files(library):
    library.index(write_many(library.folder, 3))
    return [pictures.thumbnail_path(photo.digest) for photo in Photo.objects.all()]


def queued():
    return [digest for job in thumbnails.remake.jobs.all() for digest in job.arguments["digests"]]


def test_a_rescan_reads_no_thumbnail_that_is_older_than_its_last_check(files, settings):
    lost, damaged, _ = files
    lost.unlink()
    damaged.write_bytes(b"")
    os.utime(settings.HOME / ".thumbnails-checked", (time.time() + 9,) * 2)
    with thumbnails.mending_recent():
        pass
    assert queued() == [lost.stem]
    assert thumbnails.broken() == sorted([lost.stem, damaged.stem])


def test_damage_is_found_although_a_check_was_cut_short(files):
    files[0].write_bytes(b"")
    with pytest.raises(KeyboardInterrupt), thumbnails.mending_recent():
        raise KeyboardInterrupt
    with thumbnails.mending_recent():
        pass
    assert queued() == [files[0].stem]
