import errno
from unittest.mock import Mock

import pytest

from retrieval.library import jobs, pictures, presence
from retrieval.library.errors import LibraryError
from retrieval.library.models import Job
from tests.library.collection import picture

ERRORS = {
    "refusal": LibraryError("Label some photos first."),
    "disk": OSError(errno.ENOSPC, "No space left on device"),
    "bug": KeyError("secret"),
}
done = []


@jobs.task(Job.Priority.INTERACTIVE)
def urgent(run, name):
    if name in ERRORS:
        raise ERRORS[name]
    done.append(name)
    return {"name": name}


@jobs.task(Job.Priority.BULK)
def bulk(run):
    done.append("bulk")


@jobs.task(Job.Priority.LAST)
def last(run):
    done.append("last")


@pytest.fixture(autouse=True)
def _nothing_done(library):
    done.clear()


def test_the_most_urgent_job_runs_first_and_keeps_its_result(library):
    last.enqueue()
    bulk.enqueue()
    assert urgent.enqueue(name="a") == urgent.enqueue(name="a")
    library.work()
    assert done == ["a", "bulk", "last"]
    assert Job.objects.get().result == {"name": "a"}


def test_a_pause_holds_only_indexing(library):
    jobs.pause()
    bulk.enqueue()
    urgent.enqueue(name="a")
    library.work()
    assert done == ["a"]


def test_a_lease_lasts_exactly_as_long_as_its_holder(library):
    bulk.enqueue()
    with presence.as_guest() as holder:
        Job.objects.update(state=Job.State.RUNNING, holder=holder)
        last.enqueue()
        assert jobs.recover() == 0
        library.work()
        assert done == []
    assert jobs.recover() == 1
    library.work()
    assert done == ["bulk", "last"]


def test_a_job_that_keeps_killing_workers_is_given_up(library):
    urgent.enqueue(name="a")
    Job.objects.update(attempts=jobs.MAX_ATTEMPTS)
    library.work()
    assert (done, Job.objects.get().state) == ([], Job.State.FAILED)


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("refusal", "Label some photos first."),
        ("disk", "The disk is full. Make room on it, and try again."),
        ("bug", "It met a fault in Tessera. The log has the details."),
    ],
)
def test_a_failure_is_told_in_plain_words(library, name, told):
    urgent.enqueue(name=name)
    library.work()
    assert Job.objects.get().error == told


def test_a_preview_that_found_no_room_is_kept_once_there_is_some(library, monkeypatch):
    photo = library.add({"a.png": picture(1)})["a.png"]
    with monkeypatch.context() as full:
        full.setattr(pictures, "write_atomically", Mock(side_effect=ERRORS["disk"]))
        pictures.keep_previews.enqueue(photos=[photo.pk])
        library.work()
    library.index()
    assert pictures.kept_path(photo.digest).exists()
