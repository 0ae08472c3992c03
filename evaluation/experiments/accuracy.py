"""How true the shipped predictions are: `python -m evaluation.experiments.accuracy --help`."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from evaluation.experiments.checks import LOCAL_LABELS, Check, Rehearsal, Verdict
from evaluation.experiments.habits import HABITS
from evaluation.experiments.table import Record, Table
from evaluation.experiments.tables import verdict_columns
from evaluation.experiments.trials import ENOUGH_RELEVANT, USER_QUERIES
from retrieval.concepts import built_in
from retrieval.concepts.built_in import BuiltIn
from retrieval.concepts.conditions import ANY, MOSTLY, NONE, Condition
from retrieval.concepts.grid import Interval, Place
from retrieval.concepts.network import Network
from retrieval.concepts.prediction.calibration import Calibration
from retrieval.concepts.teaching.learning import LIBRARY_SAMPLE, Lesson, Photos, lacking
from retrieval.concepts.teaching.picking import sampling_order
from retrieval.concepts.teaching.trials import Comparison, Trial, new_one_wins
from retrieval.concepts.training import shipping, unseen
from retrieval.concepts.training.examples import Examples, Extractor
from retrieval.concepts.training.sources import HELD_OUT, Source
from retrieval.concepts.training.unseen import Unseen, joined, size
from retrieval.vision.features import Features

Calibrations = Mapping[str, Calibration]
Queries = Sequence[Sequence[Condition]]

_REGIONS = [name for name in built_in.CONCEPTS if name not in built_in.FIGURES]
_SOME = Interval(10, 40)
_DRAWS = 20

INTERVALS: Queries = [[Condition(c, u)] for c in built_in.CONCEPTS for u in USER_QUERIES]
KINDS: Mapping[str, Queries] = {
    "five intervals": INTERVALS,
    "no X": [[Condition(c, NONE, presence=c in built_in.FIGURES)] for c in built_in.CONCEPTS],
    "X": [[Condition(c, ANY, presence=c in built_in.FIGURES)] for c in built_in.CONCEPTS],
    "little X": [[Condition(c, Interval(1, up))] for c in _REGIONS for up in (10, 20)],
    "mostly X": [[Condition(c, MOSTLY)] for c in _REGIONS],
    "X in a place": [[Condition(c, MOSTLY, place)] for c in _REGIONS for place in list(Place)[1:]],
    "combined": [
        [Condition(first, _SOME), Condition(second, coverage)]
        for first, second in permutations(_REGIONS, 2)
        for coverage in (NONE, _SOME)
    ],
}


def _new_photos(shipped: BuiltIn, source: Source, extractor: Extractor) -> Examples:
    return extractor.originals(source).take(source.new_to(shipped))


def _calibrations(shipped: BuiltIn) -> Calibrations:
    return {concept: Calibration.from_bytes(data) for concept, data in shipped.calibrations.items()}


def _revealed(collection: Unseen, labels: int, seed: int) -> Photos:
    return np.random.default_rng(seed).permutation(size(collection))[:labels]


def _rehearsal(
    calibrations: Calibrations, collection: Unseen, labels: int = 0, seed: int = 0
) -> Rehearsal:
    examples = {concept: each.examples() for concept, each in collection.items()}
    return Rehearsal(calibrations, examples, _revealed(collection, labels, seed))


def _taught(network: Network, features: Features, collection: Unseen, seed: int) -> Unseen:
    """The detections after Teach was pressed for each concept, with `_rehearsal`'s labels."""
    revealed, taught = _revealed(collection, LOCAL_LABELS, seed), dict(collection)
    library = features.take(sampling_order(np.arange(size(collection)), LIBRARY_SAMPLE))
    for concept, before in collection.items():
        if lacking(labels := before.labels[revealed]):
            continue
        lesson = Lesson(features.take(revealed), labels, library, network.only(concept))
        after = lesson.network().detect(features).patches[:, 0]
        after[revealed] = lesson.out_of_fold()
        trials = (
            Trial(revealed, labels, found[revealed] >= 0.5, np.ones(len(revealed), bool))
            for found in (before.probabilities, after)
        )
        if new_one_wins(Comparison.of(*trials)):
            taught[concept] = replace(before, probabilities=after)
    return taught


def _halves(trained: Sequence[Source], extractor: Extractor) -> Iterator[Rehearsal]:
    """Calibrated as for shipping but without half of the held-out photos, and tested on those."""
    held_out = shipping.on_fold(built_in.load().network, HELD_OUT, trained, extractor)
    others = shipping.cross_fitted(trained, extractor)
    for seed in range(2):
        half = np.random.default_rng(seed).random(size(held_out)) < 0.5
        for fitted in (half, ~half):
            calibrations = unseen.calibrations([joined([held_out], fitted), *others])
            yield _rehearsal(calibrations, joined([held_out], ~fitted))


def _among_rooms(collection: Unseen, indoors: Unseen) -> Unseen:
    """Nine indoor photos for each of the collection's, repeated as often as that takes."""
    return joined([collection, *[indoors] * round(9 * size(collection) / size(indoors))])


def _record(library: str, kind: str, checks: Sequence[Check]) -> Iterator[Record]:
    if verdict := Verdict.of(checks):
        yield {"Library": library, "Kind": kind, **verdict_columns(verdict)}


def _records(
    library: str, rehearsals: Sequence[Rehearsal], with_revealed: bool = False
) -> Iterator[Record]:
    for kind, queries in KINDS.items():
        checks = [
            rehearsal.calibrated(query, with_revealed)
            for rehearsal in rehearsals
            for query in queries
            if rehearsal.has_enough_relevant(query)
        ]
        yield from _record(library, kind, checks)


def _elsewhere(
    name: str, detectors: BuiltIn, photos: Examples, indoors: Examples | None = None
) -> Iterator[Record]:
    collection = unseen.detected(detectors.network, photos)
    shipped = _calibrations(detectors)
    blind = _rehearsal(shipped, collection)
    yield from _record(name, "binomial model", [blind.binomial(*query) for query in INTERVALS])
    yield from _records(name, [blind])
    for title, habit in HABITS.items():
        draws = (habit.rehearsals(shipped, blind.examples, seed) for seed in range(_DRAWS))
        yield from _records(f"{name}, {title}", list(chain(*draws)), with_revealed=True)
    adapted = [_rehearsal(shipped, collection, LOCAL_LABELS, seed) for seed in range(_DRAWS)]
    yield from _records(f"{name}, {LOCAL_LABELS} labels", adapted, with_revealed=True)
    yield from _records(f"{name}, {LOCAL_LABELS} labels, the rest", adapted)
    after = partial(_taught, detectors.network, photos.features, collection)
    taught = [_rehearsal(shipped, after(seed), LOCAL_LABELS, seed) for seed in range(_DRAWS)]
    yield from _records(f"{name}, {LOCAL_LABELS} labels, taught", taught, with_revealed=True)
    if indoors:
        rooms = unseen.detected(detectors.network, indoors)
        rare = _rehearsal(shipped, _among_rooms(collection, rooms))
        yield from _records(f"{name}, nine tenths indoors", [rare])


def _by_subject(
    name: str, detectors: BuiltIn, photos: Examples, subjects: NDArray[np.str_]
) -> Iterator[Record]:
    """As a folder of coasts or of streets is searched: its photos share the detector's errors."""
    names, sizes = np.unique(subjects, return_counts=True)
    collection, shipped = unseen.detected(detectors.network, photos), _calibrations(detectors)
    folders = [subjects == each for each in names[sizes >= ENOUGH_RELEVANT]]
    for labels, draws in [(0, 1), (LOCAL_LABELS, _DRAWS // 4), (4 * LOCAL_LABELS, _DRAWS // 4)]:
        libraries = (_rehearsal(shipped, collection, labels, seed) for seed in range(draws))
        searches = [library.narrowed(folder) for library in libraries for folder in folders]
        title = f"{name}, one subject at a time, {labels} labels in all"
        yield from _records(title, searches, with_revealed=True)


def measure(
    trained: Sequence[Source], others: Sequence[Source], extractor: Extractor
) -> Iterator[Record]:
    """The shipped detectors. A training folder without labels lends its photos as indoor ones."""
    shipped = built_in.load()
    if any(source.classes for source in trained):
        yield from _records("held out, cross-validated", list(_halves(trained, extractor)))
    plain = (_new_photos(shipped, source, extractor) for source in trained if not source.classes)
    indoors = next(plain, None)
    for source in others:
        yield from _elsewhere(
            source.name, shipped, _new_photos(shipped, source, extractor), indoors
        )


def leave_one_out(trained: Sequence[Source], extractor: Extractor) -> Iterator[Record]:
    """Detectors trained and calibrated without each folder in turn, on that folder."""
    for source, network in shipping.leave_one_out(trained, extractor):
        if source.classes:
            rest = [each for each in trained if each != source]
            rebuilt = shipping.calibrate(network, rest, extractor)
            found = _new_photos(rebuilt, source, extractor)
            name, subjects = f"{source.name} left out", source.subjects[source.new_to(rebuilt)]
            yield from _elsewhere(name, rebuilt, found)
            yield from _by_subject(name, rebuilt, found, subjects)


def main() -> None:
    parser = argparse.ArgumentParser(description="Folders hold images/, masks/ and classes.csv.")
    parser.add_argument(
        "--trained", type=Path, nargs="+", default=[], help="the training folders; needs PyTorch"
    )
    parser.add_argument("--other", type=Path, nargs="+", default=[], help="collections to test on")
    parser.add_argument("--indoors", type=Path, help="the plain training folder of indoor photos")
    parser.add_argument(
        "--leave-one-out",
        action="store_true",
        help="also rebuild without each training folder but the first",
    )
    parser.add_argument("--cache", type=Path, default=user_cache_path("tessera") / "training")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    extractor = Extractor(options.cache)
    trained = [Source(folder) for folder in (*options.trained, options.indoors) if folder]
    records = list(measure(trained, [Source(folder) for folder in options.other], extractor))
    if options.leave_one_out:
        records += leave_one_out(trained, extractor)
    print(*Table.of("accuracy", "", "", records).lines(), sep="\n")


if __name__ == "__main__":
    main()
