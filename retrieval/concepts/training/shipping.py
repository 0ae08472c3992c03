"""From labelled folders to the file that ships: the network, its calibration, and what it saw."""

from collections.abc import Iterator, Sequence

from retrieval.concepts.built_in import CONCEPTS, PREFIX, BuiltIn
from retrieval.concepts.network import Network
from retrieval.concepts.training import unseen
from retrieval.concepts.training.examples import Extractor
from retrieval.concepts.training.sources import HELD_OUT, TRAINED_ON, Source
from retrieval.concepts.training.unseen import Unseen
from retrieval.vision.features import VERSION

SHARE_OF_VIEWS = 0.5


def train(sources: Sequence[Source], extractor: Extractor, without: int = HELD_OUT) -> Network:
    """Sources count alike whatever their size, but twice if they name every concept."""
    from retrieval.concepts.training.fitting import Group, fit

    groups = []
    for source in sources:
        weight = 2 if source.classes and set(source.classes.concepts) >= set(CONCEPTS) else 1
        photos, views = extractor.originals(source), extractor.views(source, donor=sources[0])
        for examples, share in [(photos, 1 - SHARE_OF_VIEWS), (views, SHARE_OF_VIEWS)]:
            groups.append(Group(examples.without([HELD_OUT, without]), weight * share))
    return Network.from_bytes(fit(groups).to_bytes())  # Rounded as it will ship.


def leave_one_out(
    sources: Sequence[Source], extractor: Extractor
) -> Iterator[tuple[Source, Network]]:
    """The first source is never left out: its figures are pasted into the others' views."""
    for source in sources[1:]:
        yield source, train([each for each in sources if each != source], extractor)


def on_fold(network: Network, fold: int, sources: Sequence[Source], extractor: Extractor) -> Unseen:
    return unseen.joined(
        [
            unseen.detected(network, extractor.originals(source).of_fold(fold), number)
            for number, source in enumerate(sources)
        ]
    )


def cross_fitted(sources: Sequence[Source], extractor: Extractor) -> list[Unseen]:
    """Each fold of the training photos, as a network that is trained without it sees it."""
    return [
        on_fold(train(sources, extractor, without=fold), fold, sources, extractor)
        for fold in TRAINED_ON
    ]


def calibrate(network: Network, sources: Sequence[Source], extractor: Extractor) -> BuiltIn:
    """On every photo: the held-out ones alone show too few lakes, or vehicles of some size."""
    parts = [on_fold(network, HELD_OUT, sources, extractor), *cross_fitted(sources, extractor)]
    calibrations = {name: each.to_bytes() for name, each in unseen.calibrations(parts).items()}
    seen = frozenset(
        digest[:PREFIX]
        for source in sources
        for photo, digest in zip(source.photos, source.file_hashes, strict=True)
        if source.folds[photo] != HELD_OUT
    )
    return BuiltIn(VERSION, network, calibrations, seen)
