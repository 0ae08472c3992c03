"""Libraries labelled as people do it, which is seldom by a large random sample."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evaluation.experiments.checks import Rehearsal
from evaluation.experiments.trials import ENOUGH_RELEVANT
from retrieval.concepts.grid import Place
from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.concepts.prediction.tally import Mask
from retrieval.concepts.prediction.truth import Truth

_GROSS_ERROR = 10  # Patches.


@dataclass(frozen=True)
class Habit:
    """For each concept, up to this many `labels` are drawn from the photos that it `prefers`."""

    labels: int
    prefers: Callable[[Examples, Truth], Mask]
    hand_picked: bool = False

    def rehearsals(
        self, shipped: Mapping[str, Calibration], examples: Mapping[str, Examples], seed: int
    ) -> Iterator[Rehearsal]:
        """At least half of the photos that show a concept stay unlabelled."""
        for concept, every in examples.items():
            truth = Truth.of_patches(every.labels, Place.WHOLE)
            if (showing := np.count_nonzero(truth.low)) >= ENOUGH_RELEVANT:
                pool = np.flatnonzero(self.prefers(every, truth))
                drawn = np.random.default_rng(seed).permutation(pool)
                revealed = drawn[: min(self.labels, showing // 2)]
                yield Rehearsal(shipped, {concept: every}, revealed, self.hand_picked)


def _mistaken(examples: Examples, truth: Truth) -> Mask:
    return truth.settled & (abs(examples.decisions.sum(axis=1) - truth.low) >= _GROSS_ERROR)


HABITS = {
    "5 labels": Habit(5, lambda examples, _: np.ones(len(examples), bool)),
    "60 masks that all show the concept": Habit(60, lambda _, truth: truth.low > 0),
    "60 corrected mistakes": Habit(60, _mistaken, hand_picked=True),
}
