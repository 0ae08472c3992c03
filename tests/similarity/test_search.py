import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.similarity.bounds import Bounds
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.measures import BUILT_IN
from retrieval.similarity.search import nearest
from tests.needs import ROOT
from tests.similarity.made_up import made_up
from tests.similarity.strategies import measures

COUNT = 3005
EVERYONE = made_up(COUNT + 100)  # The last hundred are not in the index.
INDEX = Index.of(EVERYONE.take(np.arange(COUNT)))
examples = st.integers(COUNT - 100, COUNT + 99).map(lambda row: EVERYONE.take([row]))


def scan(index, example, measure, eligible, k, radius=math.inf):
    rows = np.flatnonzero(eligible)
    distances = measure.combine(index.distances(example, rows))
    pairs = sorted(zip(distances.tolist(), rows.tolist(), strict=True))
    return [pair for pair in pairs if pair[0] <= radius][:k]


def pairs_of(ranking):
    return list(zip(ranking.distances.tolist(), ranking.ids.tolist(), strict=True))


@settings(max_examples=300)
@given(
    examples,
    measures,
    st.sampled_from([1, 2, 7, 30, 500, None]),
    st.sampled_from([1, 1, 0.5, 0.02, 0.001]),
    st.none() | st.integers(0, 200),
)
def test_results_equal_a_plain_scan(example, measure, k, share, radius_rank):
    eligible = INDEX.searchable(measure, np.random.default_rng(0).random(COUNT) < share)
    everything = scan(INDEX, example, measure, eligible, None)
    # Exactly some photo's distance, where an end that is lost to rounding would show.
    radius = math.inf if radius_rank is None else everything[radius_rank % len(everything)][0]
    found = nearest(INDEX, example, measure, eligible, k, radius)
    assert pairs_of(found) == [pair for pair in everything if pair[0] <= radius][:k]


@given(examples, measures)
def test_no_bound_exceeds_the_distance(example, measure):
    rows = np.arange(COUNT)
    distances = measure.combine(INDEX.distances(example, rows))
    bounds = Bounds(INDEX, example.needed_by(measure), measure, threads=1)
    assert (bounds.fine(rows) <= distances).all()
    assert (bounds.coarse(np.ones(COUNT, bool)) <= [*map(bounds.coarse_limit, distances)]).all()


def test_bounds_hold_on_a_processor_without_avx2(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_no_bound_exceeds_the_distance"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | generic, cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()


def test_identical_photos_come_in_the_order_of_their_ids():
    copies = EVERYONE.take([5] * 2000)
    found = nearest(Index.of(copies), copies.take([0]), BUILT_IN["default"], np.ones(2000, bool), 4)
    assert pairs_of(found) == [(0, 0), (0, 1), (0, 2), (0, 3)]


def test_threads_change_no_result(monkeypatch):
    monkeypatch.setattr("retrieval.similarity.bounds._SCAN_SHARE", 10)
    monkeypatch.setattr("retrieval.similarity.bounds._REFINE_SHARE", 10)
    query = INDEX, EVERYONE.take([COUNT]), BUILT_IN["default"], np.ones(COUNT, bool), 30
    assert pairs_of(nearest(*query, threads=7)) == scan(*query)


def test_photos_that_lack_what_a_measure_needs_are_not_searched():
    index = Index.of(Signatures(EVERYONE.records[:10], EVERYONE.vectors[:4]))
    assert index.searchable(BUILT_IN["cophir"]).sum() == 10
    assert index.searchable(BUILT_IN["default"], np.ones(99, bool)).sum() == 4
    with pytest.raises(ValueError, match="lacks a descriptor"):
        nearest(index, Signatures(EVERYONE.records[:1]), BUILT_IN["default"], np.ones(4, bool), 1)
