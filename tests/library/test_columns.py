import numpy as np
import pytest

from retrieval.library.columns import BLOCK, Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "table" / "1")
    put(store, [1, 2, BLOCK + 5])
    return store


def put(store, ids):
    store.write(ids, {"pair": np.array([[row, -row] for row in ids], np.int32)})


def rows(store):
    return np.flatnonzero(store.open().present).tolist()


def flip_a_byte(path):
    with path.open("r+b") as file:
        file.seek(9)
        file.write(b"\x55")


def test_rows_are_read_as_written_and_can_be_cleared(store):
    assert store.open()["pair"][BLOCK + 5].tolist() == [BLOCK + 5, -BLOCK - 5]
    store.clear([2, 10**6])
    assert rows(store) == [1, BLOCK + 5]
    assert store.open().lacking([1, 2, 10**6]).tolist() == [2, 10**6]


def test_growing_rewrites_nothing_and_disturbs_no_reader(store):
    before, inode = store.open(), (store.folder / "pair").stat().st_ino
    values = before["pair"]
    put(store, [5 * BLOCK])
    assert (store.folder / "pair").stat().st_ino == inode
    assert values[2].tolist() == [2, -2]
    assert store.open().revision != before.revision


def test_damage_costs_only_its_block(store):
    flip_a_byte(store.folder / "pair")
    assert store.damaged_blocks(repair=True) == [0]
    assert (rows(store), store.damaged_blocks()) == ([BLOCK + 5], [])


def test_a_later_write_does_not_vouch_for_damage(store):
    flip_a_byte(store.folder / "pair")
    put(store, [3])
    assert rows(store) == [3, BLOCK + 5]


@pytest.mark.parametrize("name", ["pair", "present", "manifest.json"])
@pytest.mark.parametrize("content", [None, b"", b"\xff[rubbish"])
def test_a_store_with_a_lost_or_cut_file_is_empty_and_can_be_filled_again(store, name, content):
    (store.folder / name).unlink()
    if content is not None:
        (store.folder / name).write_bytes(content)
    assert rows(store) == []
    put(store, [7])
    assert rows(store) == [7]
