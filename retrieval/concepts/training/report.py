"""The figures by which a built-in network is judged, on photos that it was not trained on."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.grid import NEGATIVE, POSITIVE
from retrieval.concepts.masks import PRESENCE_SHARE
from retrieval.concepts.network import Detections, Floats, Network
from retrieval.concepts.teaching.quality import Confusion
from retrieval.concepts.training.examples import Examples
from retrieval.concepts.training.sources import Source

MAIN = ("sky", "water", "grass", "buildings")
OUTDOORS = ("sky", "water", "grass", "road")
NO_PEOPLE_RECALL = 0.85

_FEWEST_PATCHES = 50
_FIGURE_SIZES = (PRESENCE_SHARE, 0.01, 0.02, 0.05, 1)


def lines(
    network: Network, source: Source, examples: Examples, unseen: NDArray[np.bool_]
) -> Iterator[str]:
    yield f"{source.name}: {unseen.sum()} photos"
    examples = examples.take(unseen)
    detections = network.detect(examples.features)
    if source.classes:
        found = _labelled(examples, detections)
    else:
        found = _indoors(source.subjects[unseen], detections)
    yield from (f"  {line}" for line in found)


def _overlaps(examples: Examples, detections: Detections) -> dict[str, float]:
    """The patch IoU of each concept that the examples show."""
    return {
        concept: Confusion.of(examples.patches[:, place], detections.decisions[:, place]).iou
        for place, concept in enumerate(CONCEPTS)
        if (examples.patches[:, place] == POSITIVE).sum() >= _FEWEST_PATCHES
    }


def _labelled(examples: Examples, detections: Detections) -> Iterator[str]:
    ious = _overlaps(examples, detections)
    yield "IoU: " + ", ".join(f"{concept} {iou:.3f}" for concept, iou in ious.items())
    for title, concepts in ((", ".join(MAIN), MAIN), ("all ten", CONCEPTS)):
        if ious.keys() >= set(concepts):
            yield f"Mean IoU of {title}: {np.mean([ious[name] for name in concepts]):.3f}"
    person = CONCEPTS.index("person")
    truth, presence = examples.presence[:, person], detections.presence[:, person]
    if (truth == POSITIVE).any() and (truth == NEGATIVE).any():
        sizes = examples.shares[:, person].mean(axis=1, dtype=np.float32)
        yield from _no_people(
            presence[truth == NEGATIVE], presence[truth == POSITIVE], sizes[truth == POSITIVE]
        )


def _no_people(empty: Floats, peopled: Floats, sizes: Floats) -> Iterator[str]:
    threshold = np.quantile(empty, NO_PEOPLE_RECALL, method="higher")
    right, missed = (empty <= threshold).sum(), peopled <= threshold
    yield (
        f"“No people” at {NO_PEOPLE_RECALL:.0%} recall: precision "
        f"{right / (right + missed.sum()):.1%} ({missed.sum()} of {len(peopled)} photos missed)"
    )
    bands = np.digitize(sizes, _FIGURE_SIZES[1:-1])
    for band, (low, up) in enumerate(pairwise(_FIGURE_SIZES)):
        inside = missed[bands == band]
        yield f"  people covering {low:.1%} to {up:.0%}: {inside.sum()} of {len(inside)} missed"


def _indoors(kinds: NDArray[np.str_], detections: Detections) -> Iterator[str]:
    outdoors = detections.decisions[:, [CONCEPTS.index(name) for name in OUTDOORS]]
    wrong = (outdoors.mean(axis=2) >= 0.05).any(axis=1)
    for kind in np.unique(kinds):
        count = f"{wrong[kinds == kind].sum()} of {(kinds == kind).sum()}"
        yield f"{kind}: {count} show 5 % or more of {', '.join(OUTDOORS)}"
