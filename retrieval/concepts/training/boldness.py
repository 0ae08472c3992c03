"""How readily each concept is reported, chosen on collections that the network has not met.

On an unfamiliar collection some concepts' logits drop and others' do not, which held-out photos of
the training sources cannot show.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.grid import POSITIVE, UNKNOWN
from retrieval.concepts.network import Floats, Network, competing, patch_inputs
from retrieval.concepts.training.examples import Examples

_SHIFTS = np.arange(-3, 2.01, 0.25, dtype=np.float32)
_MOST_PHOTOS = 600


@dataclass(frozen=True, eq=False)
class Stranger:
    """A source's labels, and the cover logits of a network trained without it, before rivalry."""

    labels: NDArray[np.int8]
    cover: Floats

    @classmethod
    def of(cls, network: Network, examples: Examples) -> "Stranger":
        count = len(examples.patches)
        examples = examples.take(np.arange(count) % (1 + count // _MOST_PHOTOS) == 0)
        [branch] = network.branches
        return cls(examples.patches, branch.channels(patch_inputs(examples.features))[0])


def best_shifts(strangers: Sequence[Stranger]) -> Floats:
    """Per concept, the shift of its logit that gives the best IoU, each source counting alike."""
    labels = np.concatenate([each.labels for each in strangers])
    cover = np.concatenate([each.cover for each in strangers])
    sizes = np.array([len(each.labels) for each in strangers])
    weights = np.repeat(1 / sizes, sizes)
    shifts = np.zeros(len(CONCEPTS), np.float32)
    for place in [*range(len(CONCEPTS))] * 2:
        logits = competing(cover + shifts[:, None])[:, place]
        found = (logits + _SHIFTS[:, None, None] - shifts[place] >= 0) & (
            labels[:, place] != UNKNOWN
        )
        true = labels[:, place] == POSITIVE
        if true.any():
            both, either = ((each.sum(axis=2) @ weights) for each in (found & true, found | true))
            shifts[place] = _SHIFTS[np.argmax(both / either)]
    return shifts


def shifted(network: Network, shifts: Floats) -> Network:
    [branch] = network.branches
    *hidden, last = branch.layers
    last = replace(last, bias=last.bias + np.r_[shifts, np.zeros_like(shifts)])
    return replace(network, branches=(replace(branch, layers=(*hidden, last)),))
