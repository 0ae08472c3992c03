"""Which of the eleven categories a photo seems to be in, from two kinds of evidence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_LEAST_SCORE = 0.45
_NEIGHBOUR_WEIGHT = 4  # One ordinary near neighbour then counts about as much as the coverage.
_SCENERY = {"sky": 1, "water": 1, "mountain": 1, "grass": 1, "foliage": 0.5}


@dataclass(frozen=True)
class Suggestion:
    category: str
    reason: str


def _from_coverage(coverage: Mapping[str, float]) -> dict[str, tuple[float, str]]:
    """A subject decides long before it fills the picture; a setting only when it nearly does."""
    share = defaultdict(float, coverage)
    scenery = sum(weight * share[concept] for concept, weight in _SCENERY.items())
    evidence = {  # The share seen, the share that settles it, its say, and its name.
        "persons": (share["person"], 0.15, 1.0, "people"),
        "animals": (share["animal"], 0.08, 1.0, "animals"),
        "vehicles": (share["vehicle"], 0.15, 1.0, "vehicles"),
        "buildings": (share["buildings"], 0.35, 0.9, "buildings"),
        "plants": (share["foliage"] if share["sky"] < 0.05 else 0, 0.8, 0.85, "foliage"),
        "landscapes": (scenery, 0.7, 0.8, "open scenery"),
    }
    return {
        category: (say * min(1, seen / enough), f"{100 * min(seen, 1):.0f} % of it is {name}")
        for category, (seen, enough, say, name) in evidence.items()
    }


def elect(
    coverage: Mapping[str, float], neighbours: Iterable[tuple[str, float]]
) -> Suggestion | None:
    """`neighbours` are categories with a distance, where 1 is that of an unrelated photo."""
    near = [(category, distance) for category, distance in neighbours if distance < 1]
    seen = _from_coverage(coverage)
    scores = defaultdict(float, {category: score for category, (score, _) in seen.items()})
    for category, distance in near:
        scores[category] += _NEIGHBOUR_WEIGHT * (1 - distance)
    best = max(scores, key=scores.__getitem__)
    if scores[best] < _LEAST_SCORE:
        return None
    reasons = [seen[best][1]] if best in seen and seen[best][0] >= _LEAST_SCORE / 2 else []
    if count := sum(category == best for category, _ in near):
        reasons.append(f"{count} similar photo{'s have' if count > 1 else ' has'} this category")
    return Suggestion(best, ", and ".join(reasons))
