import numpy as np
import pytest

from retrieval.concepts.grid import Place
from retrieval.concepts.prediction.mixture import CountRanges, Mixture
from retrieval.concepts.prediction.truth import Truth

# Wide enough for the scales and the pull of whole rows to pass their bounds now and then.
MEAN, SPREAD = np.array([[0, 0, 0.7, -3, 0.7, 0, 0], [2, 2, 0.4, 1.5, 0.4, 1.5, 2]])[..., None]


def heads(count, wildness=1):
    return MEAN + wildness * SPREAD * np.random.default_rng(0).standard_normal((7, count))


@pytest.mark.parametrize("place", Place)
def test_the_chances_of_all_counts_add_up_to_one(place):
    counts = np.arange(place.size + 1)
    ranges = CountRanges.of(Truth(counts, counts), place)
    for column in heads(20).T:
        chances = Mixture(np.tile(column[:, None], len(counts)), ranges).chance
        assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize("place", Place)
@pytest.mark.parametrize("wildness", [1, 8])
def test_slopes_are_the_derivatives_of_the_chance(place, wildness):
    ends = np.sort(np.random.default_rng(1).integers(-9, place.size + 9, (2, 500)), axis=0)
    ranges, at = CountRanges.of(Truth(*ends.clip(0, place.size)), place), heads(500, wildness)
    differences = [
        (Mixture(at + nudge, ranges).chance - Mixture(at - nudge, ranges).chance) / 2e-7
        for nudge in 1e-7 * np.eye(7)[..., None]
    ]
    np.testing.assert_allclose(Mixture(at, ranges).slopes(), differences, rtol=1e-4, atol=1e-6)
