"""From labelled folders to the file that ships: the network, its calibration, and what it saw."""

from collections.abc import Iterator, Sequence

import numpy as np

from retrieval.concepts.built_in import CONCEPTS, FIGURES, PREFIX, BuiltIn
from retrieval.concepts.network import Network
from retrieval.concepts.prediction import calibration
from retrieval.concepts.training.examples import Extractor
from retrieval.concepts.training.sources import Source
from retrieval.vision.features import VERSION

SHARE_OF_VIEWS = 0.5


def train(sources: Sequence[Source], extractor: Extractor) -> Network:
    """Sources count alike whatever their size, but twice if they name every concept."""
    from retrieval.concepts.training.fitting import Group, fit

    groups = []
    for source in sources:
        weight = 2 if source.classes and set(source.classes.concepts) >= set(CONCEPTS) else 1
        photos = extractor.originals(source).take(~source.held_out)
        groups.append(Group(photos, weight * (1 - SHARE_OF_VIEWS)))
        groups.append(Group(extractor.views(source, donor=sources[0]), weight * SHARE_OF_VIEWS))
    return Network.from_bytes(fit(groups).to_bytes())  # Rounded as it will ship.


def leave_one_out(
    sources: Sequence[Source], extractor: Extractor
) -> Iterator[tuple[Source, Network]]:
    """The first source is never left out: its figures are pasted into the others' views."""
    for source in sources[1:]:
        yield source, train([each for each in sources if each != source], extractor)


def calibrate(network: Network, sources: Sequence[Source], extractor: Extractor) -> BuiltIn:
    held_out = [extractor.originals(source).take(source.held_out) for source in sources]
    detections = [network.detect(examples.features) for examples in held_out]
    patches = np.concatenate([each.patches for each in detections])
    presence = np.concatenate([each.presence for each in detections])
    labels = np.concatenate([each.patches for each in held_out])
    present = np.concatenate([each.presence for each in held_out])
    origins = np.repeat(np.arange(len(sources)), [len(each.patches) for each in held_out])
    calibrations = {
        concept: calibration.fit(
            calibration.HeldOut(
                probabilities=patches[:, place],
                labels=labels[:, place],
                presence=presence[:, place] if concept in FIGURES else None,
                present=present[:, place],
                collection=origins,
            ),
            figure=concept in FIGURES,
        ).to_bytes()
        for place, concept in enumerate(CONCEPTS)
    }
    seen = frozenset(
        digest[:PREFIX]
        for source in sources
        for digest, held in zip(source.file_hashes, source.held_out, strict=True)
        if not held
    )
    return BuiltIn(VERSION, network, calibrations, seen)
