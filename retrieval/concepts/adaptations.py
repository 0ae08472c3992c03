"""Calibrations adapted to this library, kept on disk so that each command need not fit its own."""

import os
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

import numpy as np

from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.library.pipeline import index_folder

_VERSION = b"3"  # Change it with the way in which `Calibration.adapted` fits.


def adapted(name: str, start: Calibration, examples: Examples) -> Calibration:
    """`start.adapted(examples)`, read from the file `name` if that is what it holds."""
    if not len(examples):
        return start
    path = index_folder() / ".adaptations" / name
    arrays = [examples.labels, examples.present, *examples.codes.values(), examples.presence_codes]
    given = [_VERSION, _packed(start), *(each.tobytes() for each in arrays if each is not None)]
    given += [start.coverage.profiles.tobytes(), start.presence.profile.tobytes()]

    def sealed(fit: bytes) -> bytes:
        """One checksum for all hazards: other examples, and a damaged or half-written file."""
        return sha256(b"".join([*given, fit])).hexdigest().encode() + b"\n" + fit

    with suppress(OSError):
        content = path.read_bytes()
        if content == sealed(fit := content.partition(b"\n")[2]):
            return _unpacked(fit, start)
    calibration = start.adapted(examples)
    with suppress(OSError):  # Searches go on when the disk is full.
        path.parent.mkdir(parents=True, exist_ok=True)
        # In place: ext4 waits for the disk when a file is replaced or emptied.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.truncate(file.write(sealed(_packed(calibration))))
    return calibration


def _packed(calibration: Calibration) -> bytes:
    """The numbers that adapting changes."""
    coverage, presence = calibration.coverage, calibration.presence
    return np.hstack([coverage.wariness, presence.weights, coverage.weights.ravel()]).tobytes()


def _unpacked(fit: bytes, start: Calibration) -> Calibration:
    (wariness,), presence, coverage = np.split(np.frombuffer(fit), [1, 3])
    weights = coverage.reshape(start.coverage.weights.shape)
    return replace(
        start,
        coverage=replace(start.coverage, weights=weights, wariness=float(wariness)),
        presence=replace(start.presence, weights=presence),
    )
