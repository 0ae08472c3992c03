"""Labelled photos with the detections of a network that never saw them: what calibrates it."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import numpy as np

from retrieval.concepts.built_in import CONCEPTS, FIGURES
from retrieval.concepts.network import Network
from retrieval.concepts.prediction.calibration import Calibration, HeldOut, fit
from retrieval.concepts.training.examples import Examples

Unseen = Mapping[str, HeldOut]  # By concept, all of the same photos.


def detected(network: Network, examples: Examples, source: int = 0) -> Unseen:
    found = network.detect(examples.features)
    return {
        concept: HeldOut(
            probabilities=found.patches[:, output],
            labels=examples.patches[:, output],
            presence=found.presence[:, output] if concept in FIGURES else None,
            present=examples.presence[:, output],
            collection=np.full(len(examples.patches), source),
        )
        for output, concept in enumerate(CONCEPTS)
    }


def size(photos: Unseen) -> int:
    return len(photos[CONCEPTS[0]].labels)


def joined(parts: Sequence[Unseen], rows: np.ndarray | slice = np.s_[:]) -> Unseen:
    def column(concept: str, name: str) -> np.ndarray | None:
        arrays = [getattr(part[concept], name) for part in parts]
        return None if arrays[0] is None else np.concatenate(arrays)[rows]

    return {
        concept: HeldOut(*(column(concept, field.name) for field in fields(HeldOut)))  # type: ignore[arg-type]
        for concept in CONCEPTS
    }


def calibrations(parts: Sequence[Unseen]) -> dict[str, Calibration]:
    return {name: fit(each, figure=name in FIGURES) for name, each in joined(parts).items()}
