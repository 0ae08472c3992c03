"""How true the shipped predictions are: `python -m evaluation.experiments.accuracy --help`."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import permutations
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from evaluation.experiments.checks import LOCAL_LABELS, Check, Rehearsal, Verdict
from evaluation.experiments.table import Record, Table
from evaluation.experiments.tables import verdict_columns
from evaluation.experiments.trials import USER_QUERIES
from retrieval.concepts import built_in
from retrieval.concepts.built_in import BuiltIn
from retrieval.concepts.conditions import ANY, MOSTLY, NONE, Condition
from retrieval.concepts.grid import Interval, Place
from retrieval.concepts.prediction.calibration import Calibration, HeldOut, fit
from retrieval.concepts.training import shipping
from retrieval.concepts.training.examples import Extractor
from retrieval.concepts.training.sources import Source

Collection = Mapping[str, HeldOut]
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
    "mostly X": [[Condition(c, MOSTLY)] for c in _REGIONS],
    "X in a place": [[Condition(c, MOSTLY, place)] for c in _REGIONS for place in list(Place)[1:]],
    "combined": [
        [Condition(first, _SOME), Condition(second, coverage)]
        for first, second in permutations(_REGIONS, 2)
        for coverage in (NONE, _SOME)
    ],
}


def detected(shipped: BuiltIn, source: Source, extractor: Extractor, number: int = 0) -> Collection:
    """The detectors' output on those of a folder's photos that they never trained on."""
    unseen = np.array([not shipped.has_seen(digest) for digest in source.file_hashes])
    examples = extractor.originals(source).take(unseen)
    found = shipped.network.detect(examples.features)
    return {
        concept: HeldOut(
            found.patches[:, output],
            examples.patches[:, output],
            found.presence[:, output],
            examples.presence[:, output],
            np.full(unseen.sum(), number),
        )
        for output, concept in enumerate(built_in.CONCEPTS)
    }


def _size(collection: Collection) -> int:
    return len(collection[built_in.CONCEPTS[0]].labels)


def _joined(collections: Sequence[Collection], rows: np.ndarray | slice = np.s_[:]) -> Collection:
    def column(concept: str, name: str) -> np.ndarray:
        return np.concatenate([getattr(each[concept], name) for each in collections])[rows]

    return {
        concept: HeldOut(*(column(concept, field.name) for field in fields(HeldOut)))
        for concept in built_in.CONCEPTS
    }


def _rehearsal(
    calibrations: Calibrations, collection: Collection, labels: int = 0, seed: int = 0
) -> Rehearsal:
    revealed = np.random.default_rng(seed).permutation(_size(collection))[:labels]
    examples = {concept: each.examples() for concept, each in collection.items()}
    return Rehearsal(calibrations, examples, revealed)


def _halves(trained: Sequence[Collection]) -> Iterator[Rehearsal]:
    """Calibrated afresh on one half of the held-out photos, and tested on the other."""
    photos = sum(map(_size, trained))
    for seed in range(2):
        half = np.random.default_rng(seed).random(photos) < 0.5
        for fitted in (half, ~half):
            calibrations = {
                name: fit(each, figure=name in built_in.FIGURES)
                for name, each in _joined(trained, fitted).items()
            }
            yield _rehearsal(calibrations, _joined(trained, ~fitted))


def _among_rooms(collection: Collection, indoors: Collection) -> Collection:
    """Nine indoor photos for each of the collection's, repeated as often as that takes."""
    return _joined([collection, *[indoors] * round(9 * _size(collection) / _size(indoors))])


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
    name: str, detectors: BuiltIn, collection: Collection, indoors: Collection | None = None
) -> Iterator[Record]:
    shipped = {concept: Calibration.from_bytes(c) for concept, c in detectors.calibrations.items()}
    blind = _rehearsal(shipped, collection)
    yield from _record(name, "binomial model", [blind.binomial(*query) for query in INTERVALS])
    yield from _records(name, [blind])
    adapted = [_rehearsal(shipped, collection, LOCAL_LABELS, seed) for seed in range(_DRAWS)]
    yield from _records(f"{name}, {LOCAL_LABELS} labels", adapted, with_revealed=True)
    yield from _records(f"{name}, {LOCAL_LABELS} labels, the rest", adapted)
    if indoors:
        rare = _rehearsal(shipped, _among_rooms(collection, indoors))
        yield from _records(f"{name}, nine tenths indoors", [rare])


def measure(
    trained: Sequence[Source], others: Sequence[Source], extractor: Extractor
) -> Iterator[Record]:
    """The shipped detectors. A training folder without labels lends its photos as indoor ones."""
    shipped = built_in.load()
    held_out = {each: detected(shipped, each, extractor, n) for n, each in enumerate(trained)}
    if any(source.classes for source in trained):
        yield from _records("held out, cross-validated", list(_halves(list(held_out.values()))))
    indoors = next((found for source, found in held_out.items() if not source.classes), None)
    for source in others:
        yield from _elsewhere(source.name, shipped, detected(shipped, source, extractor), indoors)


def leave_one_out(trained: Sequence[Source], extractor: Extractor) -> Iterator[Record]:
    """Detectors trained and calibrated without each folder in turn, on that folder."""
    for source, network in shipping.leave_one_out(trained, extractor):
        if source.classes:
            rest = [each for each in trained if each != source]
            rebuilt = shipping.calibrate(network, rest, extractor)
            found = detected(rebuilt, source, extractor)
            yield from _elsewhere(f"{source.name} left out", rebuilt, found)


def main() -> None:
    parser = argparse.ArgumentParser(description="Folders hold images/, masks/ and classes.csv.")
    parser.add_argument("--trained", type=Path, nargs="+", default=[], help="the training folders")
    parser.add_argument("--other", type=Path, nargs="+", default=[], help="collections to test on")
    parser.add_argument("--indoors", type=Path, help="the plain training folder of indoor photos")
    parser.add_argument(
        "--leave-one-out",
        action="store_true",
        help="also rebuild without each training folder but the first, which needs PyTorch",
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
