import numpy as np
import pytest

from retrieval.vision.landscapes import landscape


@pytest.fixture(scope="module")
def landscapes():
    return [landscape(seed) for seed in range(33)]


def test_a_seed_always_gives_the_same_picture(landscapes):
    assert landscape(5).image.tobytes() == landscapes[5].image.tobytes()
    assert len({scene.image.tobytes() for scene in landscapes}) == len(landscapes)


def test_no_pixel_has_two_concepts_and_only_sand_has_none(landscapes):
    for scene in landscapes:
        concepts = np.sum(list(scene.regions.values()), axis=0)
        assert concepts.shape == (scene.image.height, scene.image.width)
        assert concepts.max() == 1
        assert concepts.min() == 1 or scene.title.startswith("Beach")


def test_every_concept_is_absent_from_some_and_plentiful_in_others(landscapes):
    for concept in landscapes[0].regions:
        shares = [scene.regions[concept].mean() for scene in landscapes]
        assert min(shares) == 0, concept
        assert max(shares) > 0.15, concept
