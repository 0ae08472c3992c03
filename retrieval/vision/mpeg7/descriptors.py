"""The 282 integers that describe one picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

VERSION = "1"

_COLOR_AND_EDGE_BYTES = 2 * 64 + 64 + 12 + 80


@dataclass(frozen=True, eq=False)
class Descriptors:
    """Color Layout runs Y0..Y5, Cb0..Cb2, Cr0..Cr2. An imported record may lack the texture."""

    scalable_color: NDArray[np.int16]  # (64,), within ±255
    color_structure: NDArray[np.uint8]  # (64,)
    color_layout: NDArray[np.uint8]  # (12,), DC 0..63 and AC 0..31
    edge_histogram: NDArray[np.uint8]  # (80,), 0..7
    homogeneous_texture: NDArray[np.uint8] | None  # (62,)

    def to_bytes(self) -> bytes:
        """The fields in order, little-endian: 346 bytes, or 284 without the texture."""
        codes = [self.color_structure, self.color_layout, self.edge_histogram]
        if self.homogeneous_texture is not None:
            codes.append(self.homogeneous_texture)
        signed = self.scalable_color.astype("<i2")
        return signed.tobytes() + np.concatenate(codes).astype(np.uint8).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) not in (_COLOR_AND_EDGE_BYTES, _COLOR_AND_EDGE_BYTES + 62):
            raise ValueError(f"{len(data)} bytes are not a set of MPEG-7 descriptors.")
        signed, structure, layout, edges, texture = np.split(
            np.frombuffer(data, np.uint8), np.cumsum([2 * 64, 64, 12, 80])
        )
        return cls(signed.view("<i2"), structure, layout, edges, texture if texture.size else None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Descriptors) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())
