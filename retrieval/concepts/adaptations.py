"""Calibrations adapted to this library, kept on disk so that each command need not fit its own."""

import os
from contextlib import suppress
from hashlib import sha256

from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.concepts.prediction.candidates import Floats
from retrieval.library.pipeline import index_folder

_VERSION = b"5"  # Change it with the way in which `Calibration.adapted` fits.


def adapted(name: str, start: Calibration, examples: Examples, importance: Floats) -> Calibration:
    """What `start.adapted` gives, read from the file `name` if that is what it holds."""
    if not len(examples):
        return start
    path = index_folder() / ".adaptations" / name
    arrays = [examples.labels, examples.present, *examples.codes.values(), examples.presence_codes]
    given = [_VERSION, start.to_bytes(), importance.tobytes()]
    given += [each.tobytes() for each in arrays if each is not None]

    def sealed(fit: bytes) -> bytes:
        """One checksum for all hazards: other examples, and a damaged or half-written file."""
        return sha256(b"".join([*given, fit])).hexdigest().encode() + b"\n" + fit

    with suppress(OSError):
        content = path.read_bytes()
        if content == sealed(fit := content.partition(b"\n")[2]):
            return Calibration.from_bytes(fit)
    calibration = start.adapted(examples, importance)
    with suppress(OSError):  # Searches go on when the disk is full.
        path.parent.mkdir(parents=True, exist_ok=True)
        # In place: ext4 waits for the disk when a file is replaced or emptied.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.truncate(file.write(sealed(calibration.to_bytes())))
    return calibration
