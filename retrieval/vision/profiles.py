"""Colour profiles, embedded or merely named by a tag."""

import struct
from functools import cache

import numpy as np
from PIL import Image

from retrieval.vision.tags import Tags

# The red, green and blue primaries in XYZ, adapted to the D50 white of ICC profiles.
_ADOBE_RGB = ((0.60974, 0.31111, 0.01947), (0.20528, 0.62567, 0.06087), (0.14919, 0.06322, 0.74457))
_P3 = ((0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407))
_D50 = (0.9642, 1.0, 0.8249)

_INTEROPERABILITY_INDEX = 1
_NCLX_DISPLAY_P3 = 12


def declared(image: Image.Image, tags: Tags) -> bytes | None:
    """The ICC profile that the pixels are in. None stands for sRGB."""
    if isinstance(embedded := image.info.get("icc_profile"), bytes) and embedded:
        return embedded
    if tags.interoperability.get(_INTEROPERABILITY_INDEX) == "R03":  # Cameras embed no profile.
        return adobe_rgb()
    if image.info.get("nclx_profile", {}).get("color_primaries") == _NCLX_DISPLAY_P3:
        return display_p3()
    return None


@cache
def adobe_rgb() -> bytes:
    return _matrix_profile(_ADOBE_RGB, curve=_numbers(563 / 256), curve_type=0)


@cache
def display_p3() -> bytes:
    srgb_curve = _numbers(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    return _matrix_profile(_P3, curve=srgb_curve, curve_type=3)


def _matrix_profile(
    primaries: tuple[tuple[float, ...], ...], curve: bytes, curve_type: int
) -> bytes:
    """The least ICC profile that describes a display: three primaries and a parametric curve."""
    elements = {b"wtpt": b"XYZ \0\0\0\0" + _numbers(*_D50)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        elements[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _numbers(*primary)
        elements[channel + b"TRC"] = struct.pack(">4s4xH2x", b"para", curve_type) + curve
    table, offset = struct.pack(">I", len(elements)), 132 + 12 * len(elements)
    for name, element in elements.items():
        table += struct.pack(">4sII", name, offset, len(element))
        offset += len(element)
    header = struct.pack(
        ">I4xB3x12s12x4s28x12s48x", offset, 4, b"mntrRGB XYZ ", b"acsp", _numbers(*_D50)
    )
    return header + table + b"".join(elements.values())


def _numbers(*values: float) -> bytes:
    return np.rint(np.array(values) * 65536).astype(">i4").tobytes()
