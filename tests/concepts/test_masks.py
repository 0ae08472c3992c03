import io

import numpy as np
import pytest
from PIL import Image

from retrieval.concepts.masks import MaskError, mask_labels, read_classes, read_mask

CLASSES = read_classes(b"id,concept\n1,sky\n2,other\n3,sky\n4,person\n")


def png(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    ("pixels", "label"),
    [
        ([1, 3, 2, 2], 1),
        ([1, 2, 2, 2], 0),
        ([1, 2, 9, 9], 1),
        ([1, 9, 9, 9], -1),
        ([2, 2, 9, 9], 0),
    ],
)
def test_a_patch_goes_by_half_of_its_labelled_pixels(pixels, label):
    mask = np.full((20, 20), 2, np.uint8)
    mask[2:4, 4:6] = np.reshape(pixels, (2, 2))
    assert mask_labels(mask, CLASSES)["sky"].patches.tolist() == [0] * 12 + [label] + [0] * 87


@pytest.mark.parametrize(("pixels", "rest", "presence"), [(50, 2, 1), (49, 2, 0), (49, 9, -1)])
def test_a_figure_is_present_from_half_a_percent_though_it_fills_no_patch(pixels, rest, presence):
    mask = np.full((100, 100), rest, np.uint8)
    mask[0, :pixels] = 4
    label = mask_labels(mask, CLASSES)["person"]
    assert (label.presence, label.patches.max() < 1) == (presence, True)


def test_a_palette_mask_gives_its_indices_and_16_bits_their_values():
    image = Image.new("P", (12, 10), 3)
    image.putpalette([200, 10, 10] * 4)
    assert (read_mask(png(image, bits=2)) == 3).all()
    assert (read_mask(png(Image.new("I;16", (12, 10), 700))) == 700).all()


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (png(Image.new("RGB", (20, 20))), "grey or palette"),
        (png(Image.new("L", (9, 20))), "9×20"),
        (io.BytesIO(png(Image.linear_gradient("L")).read()[:200]), "not a readable PNG"),
    ],
)
def test_an_unusable_mask_names_its_fault(file, cause):
    with pytest.raises(MaskError, match=cause):
        read_mask(file)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffID;Concept\r\n1;Sky\r\n;\r\n2;other\r\n3; sky\r\n4;PERSON",
        'Our classes\n\nconcept\tid\tnote\nsky\t1.0\t"a, b"\nother\t2\nsky\t3\nperson\t4\n',
    ],
)
def test_a_classes_file_reads_the_same_as_a_spreadsheet_saves_it(text):
    assert read_classes(text.encode()) == CLASSES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"1,sky\n", "no header row"),
        (b"id,concept\none,sky\n", "Line 2.*“one”"),
        (b"id,concept\n1,sky\n1,road\n", "Line 3.*id 1"),
        ("id,concept\n1,forêt\n".encode("cp1252"), "UTF-8"),
        (b"id,concept\n1,other\n", "names no concept"),
    ],
)
def test_an_unusable_classes_file_names_its_fault(data, cause):
    with pytest.raises(MaskError, match=cause):
        read_classes(data)
