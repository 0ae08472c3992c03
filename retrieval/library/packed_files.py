"""The paths of many files in a few arrays, with each directory written once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.library.paths import ENCODING, SEPARATOR


@dataclass(frozen=True)
class PackedFiles:
    """
    >>> files = PackedFiles.of([7, 3, 7], [b"/a/x.jpg", b"/y.jpg", b"/a/z.jpg"])
    >>> files.directories().tolist(), files.paths([2, 1]).tolist()
    (['/a/', '/'], ['/a/z.jpg', '/y.jpg'])
    """

    owners: NDArray[np.uint16]  # The row of each file's photo.
    places: NDArray[np.uint32]  # The number of its directory.
    name_text: NDArray[np.uint8]
    directory_text: NDArray[np.uint8]

    @classmethod
    def of(cls, owners: ArrayLike, paths: Sequence[bytes]) -> "PackedFiles":
        numbers: dict[bytes, int] = {}
        parts = [path.rpartition(SEPARATOR) for path in paths]
        places = [numbers.setdefault(head + slash, len(numbers)) for head, slash, _ in parts]
        names = _packed(name for _, _, name in parts)
        return cls(
            np.array(owners, np.uint16), np.array(places, np.uint32), names, _packed(numbers)
        )

    def directories(self) -> NDArray[np.object_]:
        """Each ends in a separator."""
        return _unpacked(self.directory_text)

    def paths(self, files: ArrayLike) -> NDArray[np.object_]:
        chosen = np.asarray(files)
        return self.directories()[self.places[chosen]] + _unpacked(self.name_text)[chosen]


def _packed(texts: Iterable[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"\0".join([*texts, b""]), np.uint8)


def _unpacked(packed: NDArray[np.uint8]) -> NDArray[np.object_]:
    texts = str(packed.data, ENCODING, "surrogateescape").split("\0")
    return np.fromiter(texts, object, len(texts) - 1)
