import json

import numpy as np
import pytest

from retrieval.similarity import records
from retrieval.similarity.index import Index, Signatures
from retrieval.similarity.statistics import collection_statistics, random_pairs
from retrieval.vision.mpeg7.descriptors import Descriptors
from tests.needs import shared_data
from tests.similarity.made_up import made_up


def test_pairs_are_distinct_seeded_and_complete_when_few():
    assert list(zip(*random_pairs(3, 100, 0), strict=True)) == [(1, 0), (2, 0), (2, 1)]
    first, second = random_pairs(10**8, 5000, 0)
    assert len(set(zip(first, second, strict=True))) == 5000
    assert ((second >= 0) & (second < first) & (first < 10**8)).all()
    assert (random_pairs(10**8, 5000, 0)[0] == first).all()


def test_figures_are_those_of_the_definitions():
    photos = made_up(30)
    found = collection_statistics(Index.of(photos), np.arange(30))
    color, structure = (
        [np.abs(codes[i] - codes[j]).sum() for i in range(30) for j in range(i)]
        for codes in (
            photos.records[name].astype(int) for name in ("scalable_color", "color_structure")
        )
    )
    assert found.pairs == 435
    assert found.basic["scalable_color"].mean == pytest.approx(np.mean(color) / 3000)
    assert found.equal["scalable_color"].dimensionality == pytest.approx(
        np.mean(color) ** 2 / (2 * np.var(color))
    )
    assert found.correlations["scalable_color"]["color_structure"] == pytest.approx(
        np.corrcoef(color, structure)[0, 1]
    )
    assert list(found.shares["equal"].values()) == pytest.approx([0.2] * 5)
    assert sum(found.measures["cophir"].histogram) == pytest.approx(1)


def test_identical_records_without_texture_give_no_undefined_number():
    same = made_up(1).records[[0, 0, 0]]
    same["has_texture"] = False
    found = collection_statistics(Index.of(Signatures(same)), np.arange(3))
    assert "NaN" not in json.dumps(found, default=vars)
    assert found.measures["cophir"].dimensionality is None
    assert not {"learned", "homogeneous_texture"} & set(found.basic)


def test_real_photos_come_close_to_the_papers_figures():
    lines = map(json.loads, (shared_data("wang") / "mpeg7.jsonl").read_text().splitlines())
    photos = records.stack(
        Descriptors(*(np.array(line[name]) for name in records.CODE_RANGES)) for line in lines
    )
    found = collection_statistics(Index.of(Signatures(photos)), np.arange(500), 20_000)
    assert found.measures["cophir"].dimensionality == pytest.approx(12.9, rel=0.15)
    assert found.measures["cophir-log"].dimensionality == pytest.approx(16.2, rel=0.15)
    assert found.correlations["scalable_color"]["color_structure"] == pytest.approx(0.67, abs=0.1)
