"""Edge Histogram: the share of five kinds of edge in each of 4×4 parts of the picture."""

import math

import numpy as np
from numpy.typing import NDArray

from retrieval.vision.mpeg7.pixels import Pixels, enlarged_to, kernel, scanlines
from retrieval.vision.mpeg7.tables import EDGE_LEVELS

_LEAST_SIDE = 70
_BLOCKS = 1100
_LEAST_STRENGTH = 11
_CODE_BOUNDARIES = (EDGE_LEVELS[:, :-1] + EDGE_LEVELS[:, 1:]) / 2


def edge_histogram(pixels: Pixels) -> NDArray[np.uint8]:
    """80 codes of an (H, W, 3) picture.

    Part by part, row by row: vertical, horizontal, 45°, 135° and non-directional edges.
    """
    grey: Pixels = np.empty_like(pixels[..., 0], order="C")
    _average_channels(scanlines(pixels), grey)
    grey = enlarged_to(grey, _LEAST_SIDE)
    height, width = grey.shape
    block = max(2, 2 * int(math.sqrt(width * height // _BLOCKS) / 2))
    rows, columns = np.arange(height // block), np.arange(width // block)
    parts = 4 * (4 * block * rows // height)[:, None] + 4 * block * columns // width
    kinds = _edge_kinds(_quarter_means(grey, block))
    counts = np.bincount((6 * parts + kinds).ravel(), minlength=16 * 6).reshape(16, 6)
    # A part of a very long picture may hold no block.
    shares = counts[:, :5] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return (shares[..., None] > _CODE_BOUNDARIES).sum(axis=2, dtype=np.uint8).ravel()


def _quarter_means(grey: Pixels, block: int) -> NDArray[np.float64]:
    half = block // 2
    rows, columns = (length // block * 2 for length in grey.shape)
    covered = grey[: rows * half, : columns * half]
    bands = covered.reshape(rows, half, columns * half).sum(axis=1, dtype=np.uint32)
    return bands.reshape(rows, columns, half) @ np.ones(half) / (half * half)


def _edge_kinds(means: NDArray[np.float64]) -> NDArray[np.intp]:
    """Each block's strongest kind of edge, or 5 for none."""
    d1, d2, d3, d4 = means[0::2, 0::2], means[0::2, 1::2], means[1::2, 0::2], means[1::2, 1::2]
    # Rounding decides ties, so the order of these operations is part of the descriptor.
    strengths = np.abs(
        [
            (d1 + d3) - (d2 + d4),
            (d1 + d2) - (d3 + d4),
            math.sqrt(2) * (d1 - d4),
            math.sqrt(2) * (d2 - d3),
            2 * (((d1 - d2) - d3) + d4),
        ]
    )
    return np.where(strengths.max(axis=0) < _LEAST_STRENGTH, 5, strengths.argmax(axis=0))


@kernel
def _average_channels(lines: Pixels, grey: Pixels) -> None:
    for y in range(len(lines)):
        line, row = lines[y], grey[y]
        for x in range(len(row)):
            row[x] = np.uint16(line[3 * x] + line[3 * x + 1] + line[3 * x + 2]) // np.uint16(3)
