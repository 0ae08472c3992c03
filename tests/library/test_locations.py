"""Long lists of photos are located by the index, which must say what the database would."""

import io
import os
from functools import reduce
from itertools import product
from operator import or_
from pathlib import Path

import numpy as np
import pytest

from retrieval.library import catalogue, segments
from retrieval.library.locations import locations
from retrieval.library.models import File, Folder, Photo
from retrieval.library.postings import ROWS

IDS = range(ROWS - 2100, ROWS + 2100)
ODD = os.fsdecode(b"/disk/caf\xe9 \xe6\xb5\xb7\n.jpg")


def add_files(root, paths):
    folder, _ = Folder.objects.get_or_create(path=root)
    File.objects.bulk_create(
        File(folder=folder, photo_id=pk, path=path, size=1, modified_ns=1, status="ready")
        for pk, path in paths.items()
    )
    catalogue.refresh(paths)


def catch_up():
    segments.catch_up(catalogue.open_catalogue().rows)


@pytest.fixture
def paths(library):
    """By photo, in no order. The first of the second segment has a newer copy."""
    Photo.objects.bulk_create(Photo(pk=pk, digest=f"{pk:064}", name=f"{pk}.jpg") for pk in IDS)
    paths = {pk: f"/disk/{pk}.jpg" for pk in np.random.default_rng(0).permutation(IDS).tolist()}
    add_files("/disk", paths := paths | {IDS[0]: ODD})
    add_files("/copies", {ROWS: "/copies/a.jpg"})
    catch_up()
    return paths


def located(photos, folder=None):
    return dict(zip(photos, locations(list(photos), folder), strict=True))


def test_many_paths_are_found_without_reading_the_files(paths, django_assert_num_queries):
    with django_assert_num_queries(1) as queries:
        assert located(paths) == paths
    assert File._meta.db_table not in queries[0]["sql"]


def test_a_change_counts_at_once(paths):
    File.objects.filter(photo=IDS[1]).update(path="/disk/renamed.jpg")
    File.objects.filter(path=paths[ROWS]).update(status=File.Status.MISSING)
    Photo.objects.filter(pk=IDS[2]).delete()
    catalogue.refresh([IDS[1], IDS[2], ROWS])
    wanted = paths | {IDS[1]: "/disk/renamed.jpg", IDS[2]: "", ROWS: "/copies/a.jpg"}
    assert located(paths) == wanted
    catch_up()
    assert located(paths) == wanted


def test_a_copy_stands_in_for_a_file_that_is_offline(paths, django_assert_num_queries):
    Folder.objects.filter(path="/disk").update(offline=True)
    with django_assert_num_queries(1):
        assert located(paths) == paths | {ROWS: "/copies/a.jpg"}


def test_a_search_of_one_folder_names_the_copies_there(paths, django_assert_num_queries):
    add_files("/copies", copies := {pk: f"/copies/{pk}.jpg" for pk in IDS if pk < ROWS})
    catch_up()
    with django_assert_num_queries(1):
        assert located(copies, Path("/copies")) == copies


@pytest.mark.parametrize("folder", [None, Path("/disk"), Path("/disk/inner")])
def test_index_and_database_choose_alike_whatever_is_offline(paths, folder):
    roots, random = ["/disk", "/disk 2", "/disk/inner"], np.random.default_rng(0)
    for turn, root in enumerate([*roots, *roots]):
        chosen = random.choice(IDS, 1500, replace=False).tolist()
        add_files(root, {pk: f"{root}/{pk} {turn}.jpg" for pk in chosen})
    add_files("/disk/inner", {pk: f"/disk/inner/{pk} last.jpg" for pk in IDS})
    catch_up()
    for offline in product([False, True], repeat=len(roots)):
        for root, away in zip(roots, offline, strict=True):
            Folder.objects.filter(path=root).update(offline=away)
        too_few_for_the_index = [located(IDS[start::4], folder) for start in range(4)]
        assert located(IDS, folder) == reduce(or_, too_few_for_the_index)


def test_a_record_is_located_by_its_link(paths):
    File.objects.filter(photo=ROWS + 1).delete()
    Photo.objects.filter(pk=ROWS + 1).update(link="https://example.com/1")
    catch_up()
    assert located(paths) == paths | {ROWS + 1: "https://example.com/1"}


def test_a_segment_from_before_paths_were_indexed_is_written_anew(paths, django_assert_num_queries):
    file = segments.store().folder / "postings-0.npz"
    with np.load(io.BytesIO(file.read_bytes())) as parts:
        np.savez(file, **{name: parts[name] for name in parts if name != "owners"})
    assert located(paths) == paths
    catch_up()
    with django_assert_num_queries(1):
        assert located(paths) == paths
