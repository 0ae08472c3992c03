import numpy as np
from PIL import Image, ImageDraw

from retrieval.similarity import near_copies
from retrieval.similarity.alignment import are_copies, reduced
from retrieval.similarity.index import Index, Signatures
from retrieval.vision.landscapes import landscape
from tests.similarity.made_up import made_up


def groups_on_page(library, client):
    client.get("/similar/duplicates/")
    library.work()
    groups = client.get("/similar/duplicates/").context["groups"]
    return [[each.file.name for each in group] for group in groups]


def test_copies_are_grouped_with_the_largest_first_and_nothing_is_deleted(library, photos, owner):
    assert groups_on_page(library, owner) == []
    image = landscape(1).image
    library.add(
        {
            "small.jpg": image.reduce(2),
            "cropped.jpg": image.crop((25, 10, image.width - 5, image.height - 15)),
            "again.bmp": landscape(4).image,
        }
    )
    assert groups_on_page(library, owner) == [
        ["1.png", "cropped.jpg", "small.jpg"],
        ["again.bmp", "4.png"],
    ]
    assert b"".join(owner.get("/similar/duplicates.csv")).count(b"\n") == 6
    assert len(list(library.folder.iterdir())) == 11


def test_two_screenshots_with_one_frame_are_not_copies():
    def screenshot(text):
        image = Image.new("RGB", (400, 300), "white")
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, 0, 399, 299), outline="black", width=25)
        draw.text((140, 110), text, fill="black", font_size=28)
        return reduced(image)

    assert are_copies(screenshot("Invoice\n1,234"), screenshot("Invoice\n1,234"))
    assert not are_copies(screenshot("Invoice\n1,234"), screenshot("Thanks\nGoodbye"))


def test_copies_are_found_among_many_with_a_bounded_number_of_pairs():
    photos = made_up(5000, kinds=5000)
    copies = photos.take(np.arange(50))
    noise = np.random.default_rng(1).integers(-2, 3, copies.vectors.shape, np.int8)
    index = Index.of(
        Signatures.joined([photos, Signatures(copies.records, copies.vectors + noise)])
    )
    pairs = near_copies.candidate_pairs(index, np.arange(5050)).tolist()
    assert all([row, 5000 + row] in pairs for row in range(50))

    same = Index.of(photos.take([0] * 2000))
    assert len(near_copies.candidate_pairs(same, np.arange(2000))) <= 4 * 2000


def test_groups_join_through_shared_members():
    pairs = np.array([[1, 2], [3, 4], [2, 4], [1, 3], [4, 9]])
    assert near_copies.grouped(pairs, lambda _, second: second != 9) == [[1, 2, 3, 4]]
