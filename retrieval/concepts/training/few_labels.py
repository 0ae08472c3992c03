"""Seeded experiments on teaching: from twenty labels, from picked ones, and from corrections."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng

from retrieval.concepts import evidence
from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.grid import Place
from retrieval.concepts.network import Floats, Network
from retrieval.concepts.prediction.truth import Truth
from retrieval.concepts.teaching import picking
from retrieval.concepts.teaching.learning import LIBRARY_SAMPLE, Labels, Lesson, Photos, shows
from retrieval.concepts.teaching.quality import Confusion
from retrieval.concepts.training.examples import Examples
from retrieval.vision.features import Features

FIRST_LABELS = 6
LABELS_PER_ROUND = 4
ROUNDS = 6
CORRECTIONS = 20
SEEDS = range(5)
TAUGHT = ("water", "road", "buildings", "grass")


@dataclass(frozen=True, eq=False)
class Collection:
    """Photos whose labels for one concept are all known, and are handed out a few at a time."""

    features: Features
    labels: Labels

    def iou_from(self, each_kind: int, random: Generator, look_alikes: bool = False) -> float:
        """On the other photos, after teaching on this many with the concept and without.

        With `look_alikes`, those without are the most like those with, as people tend to pick them.
        """
        taught = self._first(np.arange(len(self.labels)), each_kind, random)
        if look_alikes:
            scenes, without = picking.scenes_of(self.features), np.flatnonzero(~shows(self.labels))
            likeness = (scenes[without] @ scenes[taught[:each_kind]].T).max(axis=1)
            taught[each_kind:] = without[np.argsort(-likeness)[:each_kind]]
        others = np.delete(np.arange(len(self.labels)), taught)
        return self._iou(self._teach(taught), others)

    def ious_by_round(self, queue: bool, random: Generator) -> Iterator[float]:
        """Label from one half of the photos, by the queue or at random, and test on the other."""
        pool, test = np.array_split(random.permutation(len(self.labels)), 2)
        taught = self._first(pool, FIRST_LABELS // 2, random)
        for _ in range(ROUNDS):
            probabilities = self._teach(taught)
            yield self._iou(probabilities, test)
            pool = pool[~np.isin(pool, taught)]
            picked = self._picks(probabilities, pool, taught) if queue else pool[:LABELS_PER_ROUND]
            taught = np.r_[taught, picked]

    def ious_around_corrections(self, base: Network, random: Generator) -> tuple[float, float]:
        """On half of the photos, before and after the worst mistakes in the rest are taught."""
        pool, test = np.array_split(random.permutation(len(self.labels)), 2)
        before, truth = base.detect(self.features), Truth.of_patches(self.labels, Place.WHOLE)
        mistakes = abs(before.decisions[:, 0].sum(axis=1) - truth.low) * truth.settled
        after = self._teach(pool[np.argsort(-mistakes[pool])[:CORRECTIONS]], base)
        return self._iou(before.patches[:, 0], test), self._iou(after, test)

    def _first(self, pool: Photos, each_kind: int, random: Generator) -> Photos:
        pool = random.permutation(pool)
        with_concept = shows(self.labels[pool])
        return np.r_[pool[with_concept][:each_kind], pool[~with_concept][:each_kind]]

    def _teach(self, taught: Photos, base: Network | None = None) -> Floats:
        sample = picking.sampling_order(np.arange(len(self.labels)), LIBRARY_SAMPLE)
        features, library = self.features.take(taught), self.features.take(sample)
        lesson = Lesson(features, self.labels[taught], library, base, np.ones(len(taught), bool))
        return lesson.network().detect(self.features).patches[:, 0]

    def _picks(self, probabilities: Floats, pool: Photos, taught: Photos) -> Photos:
        doubts = picking.doubt(evidence.summarise(probabilities[pool], Place.WHOLE))
        best = picking.shortlist(doubts, LABELS_PER_ROUND)
        scenes, labelled = (
            picking.scenes_of(self.features.take(each)) for each in (pool[best], taught)
        )
        picked = picking.uncertain_and_varied(doubts[best], scenes, labelled, LABELS_PER_ROUND)
        return pool[best[picked]]

    def _iou(self, probabilities: Floats, photos: Photos) -> float:
        return Confusion.of(self.labels[photos], probabilities[photos] >= 0.5).iou


def twenty_labels(examples: Examples) -> Iterator[str]:
    for name, alike in (("random negatives", False), ("look-alikes", True)):
        ious = {
            concept: np.mean([collection.iou_from(10, default_rng(seed), alike) for seed in SEEDS])
            for concept, collection in _collections(examples).items()
        }
        ious["mean IoU"] = np.mean(list(ious.values()))
        yield f"  {name}: " + ", ".join(f"{concept} {iou:.3f}" for concept, iou in ious.items())


def queue_against_random(examples: Examples) -> Iterator[str]:
    """Mean IoU by the number of labels. Both rules start from the same photos."""
    sample = np.arange(len(examples.patches)) % 2 == 0  # Half of the photos, for speed.
    counts = FIRST_LABELS + LABELS_PER_ROUND * np.arange(ROUNDS)
    yield "  labels " + "".join(f"{count:7}" for count in counts)
    for name, queue in (("queue ", True), ("random", False)):
        runs = [
            list(collection.ious_by_round(queue, default_rng(seed)))
            for collection in _collections(examples.take(sample)).values()
            for seed in SEEDS[:3]
        ]
        yield f"  {name} " + "".join(f"{iou:7.3f}" for iou in np.mean(runs, axis=0))


def corrections(examples: Examples, shipped: Network) -> Iterator[str]:
    for concept, collection in _collections(examples).items():
        base = shipped.only(concept)
        runs = [collection.ious_around_corrections(base, default_rng(seed)) for seed in SEEDS]
        before, after = np.mean(runs, axis=0)
        yield f"  {concept}: IoU {before:.3f} as shipped, {after:.3f} after corrections"


def _collections(examples: Examples) -> dict[str, Collection]:
    return {
        concept: Collection(examples.features, examples.patches[:, CONCEPTS.index(concept)])
        for concept in TAUGHT
    }
