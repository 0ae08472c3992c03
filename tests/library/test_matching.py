import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.library import catalogue, catching_up, folders, segments, terms
from retrieval.library.filters import Filters, scope
from retrieval.library.keywords import searchable
from retrieval.library.matching import with_words
from retrieval.library.models import File, Folder, Photo
from retrieval.library.postings import ROWS, Postings
from tests.library.collection import write

TEXTS = {1: "Sea wall", 2: "seal pup", ROWS - 1: "Café ™", ROWS: "sea 海辺", 3 * ROWS: "overseas"}
ANSWERS = {
    "s": {1, 2, ROWS},
    "SEA": {1, 2, ROWS},
    "seal": {2},
    "wal se": {1},
    "cafe tm": {ROWS - 1},
    "海": {ROWS},
    "over": {3 * ROWS},
    "seals": set(),
    "pup wall": set(),
}
_terms = st.lists(st.sampled_from(b"\x01a\xff"), min_size=1, max_size=4).map(bytes)


def found(**filters):
    return set(np.flatnonzero(scope(Filters(**filters)).mask).tolist())


def listed(text):
    return set(Photo.objects.filter(with_words(text)).values_list("pk", flat=True))


def assert_exact():
    assert {text: found(keyword=text) for text in ANSWERS} == ANSWERS
    assert {text: listed(text) for text in ANSWERS} == ANSWERS


def unknown():
    return np.count_nonzero(terms.look_up([], catalogue.open_catalogue().present).unknown)


@pytest.fixture
def worded(library):
    Photo.objects.bulk_create(
        Photo(pk=pk, digest=f"{pk:064}", words=searchable(text)) for pk, text in TEXTS.items()
    )
    catalogue.refresh(TEXTS)

    def catch_up():
        catching_up.catch_up.enqueue()
        library.work()

    catch_up()
    return catch_up


@settings(derandomize=True)
@given(st.dictionaries(st.integers(0, ROWS - 1), st.sets(_terms)), _terms)
def test_postings_find_what_reading_every_term_finds(rows, prefix):
    wanted = {row for row, each in rows.items() if any(term.startswith(prefix) for term in each)}
    assert set(np.flatnonzero(Postings.of(rows).beginning_with(prefix))) == wanted


def test_words_are_found_by_their_beginnings_without_the_database(
    worded, django_assert_num_queries
):
    with django_assert_num_queries(0):
        assert found(keyword="sea") == ANSWERS["SEA"]
    assert_exact()
    assert not found(keyword="?!")


def test_changed_words_count_at_once(worded):
    Photo.objects.filter(pk=2).update(words=searchable("walrus"))
    catalogue.refresh([2])
    assert found(keyword="sea") == listed("sea") == {1, ROWS}
    assert found(keyword="wal") == listed("wal") == {1, 2}


def test_many_changes_are_sorted_in_without_a_catch_up(library):
    photos = Photo.objects.bulk_create(Photo(digest=f"{n:064}", words=" a") for n in range(2100))
    catalogue.refresh(photo.pk for photo in photos)
    assert unknown() <= 1000
    assert len(found(keyword="a")) == 2100


def test_a_change_that_a_crash_kept_from_the_index_is_caught_up(worded):
    Photo.objects.filter(pk=2).update(words=searchable("walrus"))
    worded()
    assert found(keyword="walrus") == {2}


def test_a_move_that_a_crash_kept_from_the_index_is_caught_up(library):
    old = write(library.folder / "a" / "1.jpg", 1)
    library.index()
    File.objects.update(path=library.folder / "b" / "1.jpg")
    catching_up.catch_up.enqueue()
    library.work()
    assert (len(found(folder=old.parent)), len(found(folder=library.folder / "b"))) == (0, 1)


def test_the_index_of_the_first_release_answers_rightly_and_catches_up(worded):
    segments.store().delete()
    columns, ids = catalogue.open_catalogue(), list(TEXTS)
    released = {name: columns[name][ids] for name in columns.layout if name != "present"}
    released |= {f"words-{part}": np.zeros(len(ids), np.uint64) for part in range(4)}
    catalogue.store().delete()
    catalogue.store().write(ids, released)
    assert catching_up.has_gaps()
    assert_exact()
    catalogue.refresh([1])
    assert_exact()
    worded()
    assert not unknown()
    assert not catalogue.store().damaged_blocks()
    assert_exact()


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-99], lambda old: old.replace(b"seal", b"teal")]
)
def test_damaged_postings_change_no_answer_and_are_written_anew(worded, damage):
    path = segments.store().folder / "postings-0.npz"
    path.write_bytes(damage(path.read_bytes()))
    assert unknown() == 3
    assert_exact()
    worded()
    assert not unknown()


def test_a_folder_has_the_photos_of_the_files_below_it_as_they_come_and_go(library, tmp_path):
    root = library.folder
    for name, seed in {"a/1.jpg": 1, "a/deep/2.jpg": 2, "ab/3.jpg": 3, "ab/copy.jpg": 1}.items():
        write(root / name, seed)

    def counts(root):
        return [len(found(folder=root / name)) for name in ("", "a", "a/deep", "ab", "A")]

    for _ in ("from the database", "from the index"):
        library.index()
        assert counts(root) == [3, 2, 1, 2, 0]
    assert not unknown()
    (root / "ab/copy.jpg").unlink()
    library.index()
    assert counts(root) == [3, 2, 1, 1, 0]
    moved = shutil.move(root, tmp_path / "moved")
    folders.relocate(Folder.objects.get(path=root), moved)
    assert (counts(root), counts(moved)) == ([0] * 5, [3, 2, 1, 1, 0])
