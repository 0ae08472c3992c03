"""The ten detectors that ship with Tessera, with their calibration."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from retrieval.concepts.network import Network

FILE = Path(__file__).with_name("built_in.npz")

OTHER_NAMES = {
    "sky": ["skies", "clouds"],
    "water": ["sea", "ocean", "lake", "river"],
    "grass": ["lawn", "meadow", "field"],
    "buildings": ["houses", "architecture"],
    "foliage": ["trees", "forest", "leaves", "plants", "bushes", "vegetation"],
    "mountain": ["hills", "rocks", "cliffs"],
    "road": ["street", "pavement", "sidewalk", "highway"],
    "person": ["people", "humans"],
    "vehicle": ["cars", "traffic"],
    "animal": ["wildlife", "pets"],
}
CONCEPTS = tuple(OTHER_NAMES)

# For these, "no X" and a bare "X" are about presence and not about whole patches.
FIGURES = ("person", "vehicle", "animal")

# Hexadecimal digits kept of a training photo's hash. One photo in 10¹¹ is mistaken for one.
PREFIX = 12


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """The shipped file. Each calibration is the bytes of a `Calibration`."""

    feature_version: str
    network: Network
    calibrations: dict[str, bytes]
    seen: frozenset[str]

    def has_seen(self, digest: str) -> bool:
        """Whether the photo with this hash was among the training photos."""
        return digest[:PREFIX] in self.seen

    def to_bytes(self) -> bytes:
        blobs = {"network": self.network.to_bytes(), **self.calibrations}
        archive = io.BytesIO()
        np.savez_compressed(
            archive,
            allow_pickle=False,
            feature_version=self.feature_version,
            seen=sorted(self.seen),
            **{name: np.frombuffer(blob, np.uint8) for name, blob in blobs.items()},
        )
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as archive:
            network = Network.from_bytes(archive["network"].tobytes())
            return cls(
                feature_version=str(archive["feature_version"]),
                network=network,
                calibrations={name: archive[name].tobytes() for name in network.outputs},
                seen=frozenset(archive["seen"].tolist()),
            )


@cache
def load() -> BuiltIn:
    return BuiltIn.from_bytes(FILE.read_bytes())
