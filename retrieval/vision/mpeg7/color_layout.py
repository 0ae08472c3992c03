"""Color Layout: the lowest frequencies of an 8×8 thumbnail in YCbCr."""

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.pixels import Pixels, kernel, repeated_to, scanlines

# The reference software's digits. Exact cosines round some coefficients the other way.
_C1, _C2, _C3, _C4 = 0.4903926, 0.4619398, 0.4157348, 0.3535534
_C5, _C6, _C7 = 0.2777851, 0.1913417, 0.09754516
_DCT = np.array(
    [
        [_C4, _C4, _C4, _C4, _C4, _C4, _C4, _C4],
        [_C1, _C3, _C5, _C7, -_C7, -_C5, -_C3, -_C1],
        [_C2, _C6, -_C6, -_C2, -_C2, -_C6, _C6, _C2],
    ]
)
_ZIGZAG = [0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2]

# Each quantiser is linear between these points: (inputs, outputs).
_LUMA_DC = [0, 64, 96, 160, 192, 256], [0, 8, 16, 48, 56, 64]
_CHROMA_DC = [64, 96, 112, 144, 160, 188], [0, 8, 16, 48, 56, 63]
_AC_MAGNITUDE = [0, 64, 128, 256], [0, 64, 96, 128]


def color_layout(pixels: Pixels) -> NDArray[np.uint8]:
    """The codes Y0..Y5, Cb0..Cb2, Cr0..Cr2 of an (H, W, 3) picture."""
    spectrum = np.floor(_DCT @ _thumbnail(repeated_to(pixels, 8)) @ _DCT.T + 0.499999)
    coefficients = spectrum[:, *_ZIGZAG]
    dc, ac = coefficients[:, 0] // 8, coefficients[:, 1:]
    ac[0] = np.trunc(ac[0] / 2)
    ac = ac.clip(-256, 239)
    codes = np.empty((3, 6), np.uint8)
    codes[0, 0] = np.interp(dc[0], *_LUMA_DC)
    codes[1:, 0] = np.interp(dc[1:], *_CHROMA_DC)
    codes[:, 1:] = (132 + np.sign(ac) * np.floor(np.interp(abs(ac), *_AC_MAGNITUDE))) // 8
    return np.concatenate([codes[0], codes[1, :3], codes[2, :3]])


def _thumbnail(pixels: Pixels) -> NDArray[np.int64]:
    """The mean Y, Cb and Cr of each of 8×8 tiles, as (3, 8, 8)."""
    height, width, _ = pixels.shape
    bands = np.zeros((3, 8, width), np.int32)
    _sum_bands(scanlines(pixels), bands)
    tops, lefts = (-(-np.arange(9) * length // 8) for length in (height, width))
    sums = np.add.reduceat(bands, lefts[:-1], axis=2, dtype=np.int64)
    return sums // np.outer(np.diff(tops), np.diff(lefts))


@kernel
def _sum_bands(lines: Pixels, bands: NDArray[np.int32]) -> None:
    for y in range(len(lines)):
        line, band = lines[y], 8 * y // len(lines)
        luma, cb, cr = bands[0, band], bands[1, band], bands[2, band]
        for x in range(len(luma)):
            red, green, blue = line[3 * x], line[3 * x + 1], line[3 * x + 2]
            grey = (0.299 * red + 0.587 * green + 0.114 * blue) / 256
            luma[x] += np.int32(219 * grey + 16.5)
            cb[x] += np.int32(224 * 0.564 * (blue / 256 - grey) + 128.5)
            cr[x] += np.int32(224 * 0.713 * (red / 256 - grey) + 128.5)
