import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from retrieval.vision.mpeg7.descriptors import Descriptors
from retrieval.vision.mpeg7.extraction import describe
from retrieval.vision.mpeg7.pixels import enlarged_to
from tests.needs import shared_data
from tests.vision.mpeg7_vectors import PICTURES, REFERENCE


def as_lists(descriptors):
    return {name: codes.tolist() for name, codes in asdict(descriptors).items()}


@pytest.mark.parametrize("name", PICTURES)
def test_formula_pictures_match_the_reference_software(name):
    assert as_lists(describe(PICTURES[name])) == REFERENCE[name]


def test_real_photos_match_the_reference_software():
    folder = shared_data("wang")
    errors = []
    for line in (folder / "mpeg7.jsonl").read_text().splitlines():
        record = json.loads(line)
        with Image.open(folder / "images" / record["file"]) as photo:
            ours = as_lists(describe(np.asarray(photo)))
        errors.append(np.concatenate([np.subtract(ours[name], record[name]) for name in ours]))
    errors = np.abs(errors)
    assert errors.shape == (500, 282)
    assert (errors == 0).mean() >= 0.999
    assert errors.max() <= 1


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 140), st.integers(1, 140), st.tuples(*[st.integers(0, 255)] * 3))
@example(1, 1, (255, 0, 0))
@example(500, 1, (0, 0, 0))
@example(9, 20_000, (255, 255, 255))
@example(2100, 1100, (9, 200, 90))
def test_a_flat_colour_is_described_alike_at_every_size(width, height, colour):
    flat = describe(np.full((height, width, 3), colour, np.uint8))
    assert flat == describe(np.full((128, 128, 3), colour, np.uint8))
    assert sorted(flat.color_structure) == [0] * 63 + [255]
    assert not flat.edge_histogram.any()


def test_a_tiny_picture_keeps_the_direction_of_its_stripes():
    stripes = np.zeros((20, 20, 3), np.uint8)
    stripes[:, ::2] = 255
    descriptors = describe(stripes)
    assert descriptors.edge_histogram.reshape(16, 5).tolist() == [[7, 0, 0, 0, 0]] * 16
    assert descriptors.homogeneous_texture[2:32].reshape(5, 6)[2].argmax() == 3


def test_enlarging_interpolates_and_repeats_the_edge():
    plane = np.array([[0, 100], [200, 100]], np.uint8)
    assert enlarged_to(plane, 4).tolist() == [
        [0, 50, 100, 100],
        [100, 100, 100, 100],
        [200, 150, 100, 100],
        [200, 150, 100, 100],
    ]


def test_a_crop_is_described_like_its_copy_and_stays_writeable():
    crop = PICTURES["P"][10:300, 400:30:-1]
    copy = crop.copy()
    assert describe(crop) == describe(copy)
    assert copy.flags.writeable


@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 4), (0, 9, 3)])
def test_other_arrays_are_refused(shape):
    with pytest.raises(ValueError, match="Expected uint8 pixels"):
        describe(np.zeros(shape, np.uint8))


def test_descriptors_survive_storage_with_or_without_texture():
    whole = describe(PICTURES["P"])
    assert as_lists(Descriptors.from_bytes(whole.to_bytes())) == REFERENCE["P"]
    partial = replace(whole, homogeneous_texture=None)
    assert Descriptors.from_bytes(partial.to_bytes()).homogeneous_texture is None
    with pytest.raises(ValueError, match="345 bytes"):
        Descriptors.from_bytes(whole.to_bytes()[:-1])
