"""Color Structure: in how many 8×8 windows each colour of the HMMD space occurs."""

import math

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.pixels import Pixels, hexcone, kernel, repeated_to, scanlines

Words = NDArray[np.uint64]

_WINDOW = 8

# The five subspaces from the most colourful to the greys: the least chroma, then the hue and sum
# levels among the 256 cells that are counted and among the 64 bins that are reported.
_SUBSPACES = [
    (110, (16, 4), (8, 1)),
    (60, (16, 4), (8, 2)),
    (20, (16, 4), (4, 4)),
    (6, (4, 8), (4, 4)),
    (0, (1, 32), (1, 8)),
]

# The amplitude code is linear between these shares of the windows.
_SHARES = np.array([0, 1e-12, 0.037, 0.08, 0.195, 0.32, 1])
_CODES = np.array([0, 1, 26, 46, 81, 116, 256])
_SLOPES = np.diff(_CODES) / np.diff(_SHARES)


def _quantisation() -> tuple[Pixels, Pixels, NDArray[np.intp]]:
    """Two tables whose sum is a pixel's cell, and the bin of each cell.

    The tables are [chroma, hue in sixteenths of the circle] and [chroma, largest channel].
    """
    by_hue, by_value = np.zeros((256, 16), np.uint8), np.zeros((256, 256), np.uint8)
    bins: list[int] = []
    end = 256
    for least, (hues, sums), (bin_hues, bin_sums) in _SUBSPACES:
        by_hue[least:end] = len(bins) + np.arange(16) * hues // 16 * sums
        middle = (2 * np.arange(256) - np.arange(least, end)[:, None] + 1) // 2
        by_value[least:end] = ((2 * middle - least) * sums // (2 * (255 - least))).clip(0, sums - 1)
        first = max(bins, default=-1) + 1
        bins += [
            first + hue * bin_hues // hues * bin_sums + level * bin_sums // sums
            for hue, level in np.ndindex(hues, sums)
        ]
        end = least
    return by_hue.ravel(), by_value.ravel(), np.array(bins)


_CELL_BY_HUE, _CELL_BY_VALUE, _BIN_OF_CELL = _quantisation()


def color_structure(pixels: Pixels) -> NDArray[np.uint8]:
    """The 64 amplitude codes of an (H, W, 3) picture."""
    cells = _cells(pixels)
    height, width = cells.shape
    counts = np.zeros(256, np.uint64)
    _count_windows(
        cells, np.zeros((_WINDOW, 4, width), np.uint64), np.empty((2, width), np.uint64), counts
    )
    windows = (height - _WINDOW + 1) * (width - _WINDOW + 1)
    shares = np.minimum(np.bincount(_BIN_OF_CELL, counts.astype(np.float64)), windows) / windows
    piece = np.searchsorted(_SHARES[:-1], shares, side="right") - 1
    codes = _CODES[piece] + (shares - _SHARES[piece]) * _SLOPES[piece]
    return np.minimum(codes, 255).astype(np.uint8)


def _cells(pixels: Pixels) -> Pixels:
    """The cell of every pixel that the subsampling picks."""
    height, width, _ = pixels.shape
    step = 2 ** max(0, math.floor(0.5 * math.log2(width * height) - 7.5))
    cells = np.empty((max(1, height // step), max(1, width // step)), np.uint8)
    keys = np.empty((2, width), np.uint16)
    _quantise(scanlines(pixels), step, _CELL_BY_HUE, _CELL_BY_VALUE, keys, cells)
    return np.ascontiguousarray(repeated_to(cells, _WINDOW))


@kernel
def _quantise(
    lines: Pixels,
    step: int,
    by_hue: Pixels,
    by_value: Pixels,
    keys: NDArray[np.uint16],
    cells: Pixels,
) -> None:
    hue_keys, value_keys = keys[0], keys[1]
    for y in range(len(cells)):
        line = lines[y * step]
        # Whole lines, since a vectorised loop over all pixels beats a plain one over some.
        for x in range(len(hue_keys)):
            value, chroma, hue = hexcone(line, x)
            rounded = (np.float32(120) * hue + chroma) / max(chroma + chroma, np.float32(1))
            sixteenth = np.int32(np.trunc(rounded) / np.float32(22.5)) & 15
            hue_keys[x] = 16 * np.int32(chroma) + sixteenth
            value_keys[x] = np.int32(np.float32(256) * chroma + value)
        for x in range(cells.shape[1]):
            picked = np.uintp(x * step)
            cells[y, x] = by_hue[hue_keys[picked]] + by_value[value_keys[picked]]


@kernel
def _count_windows(cells: Pixels, recent: Words, scratch: Words, counts: Words) -> None:
    """A set of cells is four 64-bit words. `recent` holds one set per pixel of the last rows."""
    height, width = cells.shape
    columns, windows = scratch[0], scratch[1][: width - _WINDOW + 1]
    for y in range(height):
        for word in range(4):
            row, sets = cells[y], recent[y % _WINDOW, word]
            for x in range(width):
                sets[x] = np.uint64(row[x] >> 6 == word) << np.uint64(row[x] & 63)
            if y < _WINDOW - 1:
                continue
            for x in range(width):
                union = np.uint64(0)
                for above in range(_WINDOW):
                    union |= recent[above, word, x]
                columns[x] = union
            for x in range(len(windows)):
                union = np.uint64(0)
                for right in range(_WINDOW):
                    union |= columns[x + right]
                windows[x] = union
            _count_bits(windows, counts[64 * word :])


@kernel
def _count_bits(words: Words, counts: Words) -> None:
    """Add to counts[i] the number of words with bit i set.

    Each byte of a sum counts one bit position, so a sum takes fewer than 256 words.
    """
    for start in range(0, len(words), 240):
        chunk = words[start : start + 240]
        for bit in range(8):
            sums = np.uint64(0)
            for x in range(len(chunk)):
                sums += (chunk[x] >> np.uint64(bit)) & np.uint64(0x0101010101010101)
            for byte in range(8):
                counts[8 * byte + bit] += (sums >> np.uint64(8 * byte)) & np.uint64(255)
