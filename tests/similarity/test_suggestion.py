import pytest

from retrieval.similarity.models import PhotoCategory
from retrieval.similarity.suggestion import suggest_for_photo
from retrieval.similarity.votes import elect
from retrieval.vision.landscapes import landscape


@pytest.mark.parametrize(
    ("coverage", "neighbours", "category"),
    [
        ({"sky": 0.4, "water": 0.5}, [], "landscapes"),
        ({"grass": 0.8, "animal": 0.1}, [], "animals"),
        ({}, [("food", 0.7)], "food"),
        ({"animal": 0.3}, [("drawings", 0.6), ("drawings", 0.7), ("animals", 0.9)], "drawings"),
        ({"sky": 0.1}, [("food", 1.2)] * 5, None),
    ],
)
def test_coverage_and_near_photos_decide_and_distant_ones_do_not(coverage, neighbours, category):
    assert getattr(elect(coverage, neighbours), "category", None) == category


def test_a_category_spreads_to_similar_photos_and_yields_to_a_photos_own(library):
    image = landscape(0).image
    first, second = library.add({"a.png": image, "b.png": image.reduce(2)}).values()
    PhotoCategory.objects.create(photo=first, category="drawings")
    assert vars(suggest_for_photo(second)) == {
        "category": "drawings",
        "reason": "1 similar photo has this category",
    }
    PhotoCategory.objects.create(photo=second, category="food")
    assert suggest_for_photo(second).category == "food"
