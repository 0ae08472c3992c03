"""The loops that touch many rows. They compute lower bounds only; see `bounds`.

Numba's cache watches this file alone: touch it after changing `simd` or a width.
"""

from typing import Any

import numpy as np
from numba import njit

from retrieval.similarity import simd
from retrieval.similarity.sketches import (
    COARSE_WIDTH,
    FINE_WIDTH,
    OCTET_OWNERS,
    STARTS,
    TEXTURE_FLAG,
)
from retrieval.similarity.vectors import HEAD_WIDTH, TAIL_WIDTH

_AHEAD = 12  # Scattered rows are asked for this many turns before they are needed.
_STREAM_AHEAD = 48  # The processor's own read-ahead stops at every page. Past the end is harmless.

_add_coarse_sums = simd.add_octet_sums(OCTET_OWNERS, damped=False)
_add_coarse_logs = simd.add_octet_sums(OCTET_OWNERS, damped=True)
_color_gap, _structure_gap, _layout_gap, _edge_gap, _texture_gap = map(
    simd.gap_sum, STARTS, [*STARTS[1:], FINE_WIDTH]
)
_head_squares, _tail_squares = simd.square_sum(HEAD_WIDTH), simd.square_sum(TAIL_WIDTH)
_fetch_coarse, _fetch_fine, _fetch_head, _fetch_tail = map(
    simd.prefetch, (COARSE_WIDTH, FINE_WIDTH, HEAD_WIDTH, TAIL_WIDTH)
)
_fetch_start = simd.prefetch(1)

_kernel = njit(cache=True, nogil=True, error_model="numpy")


@_kernel
def _damped(x: Any, logarithmic: bool) -> Any:
    return (x + x) / (np.float32(2) + x) if logarithmic else x  # Just below ln(1 + x), and cheap.


@_kernel
def start_scan(eligible: Any, out: Any) -> None:
    for row in range(len(out)):
        out[row] = np.float32(0) if eligible[row] else np.float32(np.inf)


@_kernel
def scan_mpeg7(coarse: Any, query: Any, terms: Any, logarithmic: bool, out: Any) -> None:
    """Eight rows at a time. The few left over gain nothing, which is a lower bound too."""
    for row in range(0, len(out) - 7, 8):
        for coming in range(8):
            _fetch_coarse(coarse, row + coming + _STREAM_AHEAD)
        if logarithmic:
            _add_coarse_logs(coarse, row, query, terms, out)
        else:
            _add_coarse_sums(coarse, row, query, terms, out)


@_kernel
def scan_learned(
    head: Any, query: Any, scale: Any, factor: Any, logarithmic: bool, out: Any
) -> None:
    for row in range(len(out)):
        _fetch_head(head, row + _STREAM_AHEAD)
        squares = np.float32(_head_squares(head, row, query))
        out[row] += factor * _damped(scale * np.sqrt(squares), logarithmic)


@_kernel
def add_mpeg7(
    rows: Any,
    fine: Any,
    box: Any,
    weights: Any,
    scales: Any,
    factors: Any,
    logarithmic: bool,
    out: Any,
) -> None:
    for at, row in enumerate(rows):
        _fetch_fine(fine, rows[min(at + _AHEAD, len(rows) - 1)])
        gaps = (
            _color_gap(fine, row, box, weights),
            _structure_gap(fine, row, box, weights),
            _layout_gap(fine, row, box, weights),
            _edge_gap(fine, row, box, weights),
            _texture_gap(fine, row, box, weights) if fine[row, TEXTURE_FLAG] else np.int32(0),
        )
        bound = 0.0
        for descriptor, gap in enumerate(gaps):
            bound += factors[descriptor] * _damped(scales[descriptor] * gap, logarithmic)
        out[at] += bound


@_kernel
def add_learned(
    rows: Any,
    head: Any,
    tail: Any,
    query: Any,
    scale: float,
    factor: float,
    logarithmic: bool,
    out: Any,
) -> None:
    query_head, query_tail = query[:HEAD_WIDTH], query[HEAD_WIDTH:]
    for at, row in enumerate(rows):
        coming = rows[min(at + _AHEAD, len(rows) - 1)]
        _fetch_head(head, coming)
        _fetch_tail(tail, coming)
        squares = _head_squares(head, row, query_head) + _tail_squares(tail, row, query_tail)
        out[at] += factor * _damped(scale * np.sqrt(squares), logarithmic)


@_kernel
def keep_nearest(marks: Any, order: Any, window: int, partners: Any, squares: Any) -> None:
    """Compare each row with the `window` after it in `order`; each keeps its nearest partners."""
    query, last = np.empty(HEAD_WIDTH, np.int16), squares.shape[1] - 1
    for at, row in enumerate(order):
        for column in range(HEAD_WIDTH):
            query[column] = marks[row, column]
        coming = order[min(at + window + _AHEAD, len(order) - 1)]
        _fetch_head(marks, coming)
        _fetch_start(squares, coming)
        for place in range(at + 1, min(at + 1 + window, len(order))):
            other = order[place]
            square = _head_squares(marks, other, query)
            if square < squares[row, last]:
                _insert(partners, squares, row, other, square)
            if square < squares[other, last]:
                _insert(partners, squares, other, row, square)


@_kernel
def _insert(partners: Any, squares: Any, row: int, partner: int, square: int) -> None:
    """Into the row's partners, which are in order, unless it is among them."""
    for place in range(squares.shape[1]):
        if partners[row, place] == partner:
            return
    while place and squares[row, place - 1] > square:
        squares[row, place] = squares[row, place - 1]
        partners[row, place] = partners[row, place - 1]
        place -= 1
    squares[row, place], partners[row, place] = square, partner
