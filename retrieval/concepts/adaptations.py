"""Calibrations adapted to this library, kept on disk so that each command need not fit its own."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from retrieval.concepts.prediction.calibration import Calibration, Examples
from retrieval.library.paths import write_atomically
from retrieval.library.pipeline import index_folder

_VERSION = b"2"  # Change it with the way in which `Calibration.adapted` fits.


def adapted(name: str, start: Calibration, examples: Examples) -> Calibration:
    """`start.adapted(examples)`, read from the file `name` if that is what it holds."""
    if not len(examples):
        return start
    path = index_folder() / ".adaptations" / name
    arrays = [examples.labels, examples.present, *examples.codes.values(), examples.presence_codes]
    given = [_VERSION, start.to_bytes(), *(each.tobytes() for each in arrays if each is not None)]

    def sealed(fit: bytes) -> bytes:
        """One checksum for both hazards: other examples, and a damaged file."""
        return sha256(b"".join([*given, fit])).hexdigest().encode() + b"\n" + fit

    def restored(fit: bytes) -> Calibration:
        """Only what is fitted: the bytes do not say whether the rates are assumed."""
        stored = Calibration.from_bytes(fit)
        return replace(start, coverage=stored.coverage, presence=stored.presence)

    with suppress(OSError):
        content = path.read_bytes()
        if content == sealed(fit := content.partition(b"\n")[2]):
            return restored(fit)
    fit = start.adapted(examples).to_bytes()
    with suppress(OSError):  # Searches go on when the disk is full.
        path.unlink(missing_ok=True)  # On ext4, replacing a file would wait for the disk.
        write_atomically(path, sealed(fit))
    return restored(fit)  # Rounded as it will be next time.
