"""Operations on rows of bytes, as LLVM vector code for Numba's kernels.

Numba widens every integer to 64 bits, which leaves the same loops in Python several times slower.
None of these checks a bound.
"""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_LONG, _FLOAT = ir.IntType(64), ir.FloatType()
_CACHE_LINE = 64


class _Vectors:
    """Emits operations on `width` lanes."""

    def __init__(self, context: Any, builder: Any, width: int) -> None:
        self.context, self.builder, self.width = context, builder, width

    def address(self, kind: Any, array: Any, *index: Any) -> Any:
        view = self.context.make_array(kind)(self.context, self.builder, array)
        index = tuple(cgutils.intp_t(at) if isinstance(at, int) else at for at in index)
        return cgutils.get_item_pointer(self.context, self.builder, kind, view, index)

    def load(self, lane: Any, kind: Any, array: Any, *index: Any) -> Any:
        vector = ir.VectorType(lane, self.width)
        pointer = self.builder.bitcast(self.address(kind, array, *index), vector.as_pointer())
        return self.builder.load(pointer, align=1)

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments)

    def excess(self, a: Any, b: Any) -> Any:
        """max(a − b, 0)"""
        return self.call(f"llvm.usub.sat.v{self.width}i8", a.type, a, b)

    def dot(self, a: Any, b: Any) -> Any:
        """Σ a·b of two vectors of shorts."""
        wide = ir.VectorType(_INT, self.width)
        products = self.builder.mul(self.builder.sext(a, wide), self.builder.sext(b, wide))
        return self.call(f"llvm.vector.reduce.add.v{self.width}i32", _INT, products)

    def pick(self, lanes: Iterable[int], a: Any, b: Any = None) -> Any:
        """Lanes of `a` and, numbered on from there, of `b` or else of zeros."""
        lanes = list(lanes)
        other = a.type(None) if b is None else b
        return self.builder.shuffle_vector(a, other, ir.VectorType(_INT, len(lanes))(lanes))

    def totals(self, rows: Sequence[Any]) -> Any:
        """The sums of eight vectors of eight floats, in a third of the steps of one at a time."""
        neighbours = (0, 2, 8, 10, 4, 6, 12, 14), (1, 3, 9, 11, 5, 7, 13, 15)
        halves = (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15)
        for addends in (neighbours, neighbours, halves):
            pairs = zip(rows[::2], rows[1::2], strict=True)
            rows = [
                self.builder.fadd(*(self.pick(lanes, *pair) for lanes in addends)) for pair in pairs
            ]
        return rows[0]

    def octet_distances(self, a: Any, b: Any) -> Any:
        """Σ |a − b| over each run of eight of 64 bytes, as eight ints."""
        builder = self.builder
        if "+avx2" in self.context.codegen().magic_tuple()[2]:  # LLVM would not find `psadbw`.
            halves = (
                self.call(
                    "llvm.x86.avx2.psad.bw",
                    ir.VectorType(_LONG, 4),
                    self.pick(half, a),
                    self.pick(half, b),
                )
                for half in (range(32), range(32, 64))
            )
            return builder.trunc(self.pick(range(8), *halves), ir.VectorType(_INT, 8))
        gaps = builder.or_(self.excess(a, b), self.excess(b, a))
        sums = builder.zext(gaps, ir.VectorType(_SHORT, 64))
        while (count := sums.type.count) > 8:
            sums = builder.add(*(self.pick(range(first, count, 2), sums) for first in (0, 1)))
        return builder.zext(sums, ir.VectorType(_INT, 8))


def add_octet_sums(owners: Sequence[int], *, damped: bool) -> Any:
    """f(table, row, query, terms, out), for eight rows of 64 bytes and float32 terms (3, 8).

    Each run of eight bytes gives x = (Σ |Δ| − terms[0]) · terms[1], and `out[row]` gains
    Σ terms[2] · x. If `damped`, each x is first divided by 1 + X/2, with X the total of its owner.
    """
    mates = [[lane for lane, other in enumerate(owners) if other == owner] for owner in owners]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bytes_, floats = _Vectors(context, builder, 64), _Vectors(context, builder, 8)
        table, (_, first), query, terms, out = zip(signature.args, arguments, strict=True)
        own = bytes_.load(_BYTE, *query, 0)
        slack, scale, factor = (floats.load(_FLOAT, *terms, line, 0) for line in range(3))

        def weighted(row: Any) -> Any:
            sums = bytes_.octet_distances(bytes_.load(_BYTE, *table, row, 0), own)
            x = builder.fsub(builder.sitofp(sums, slack.type), slack)
            if not damped:
                return builder.fmul(x, builder.fmul(scale, factor))
            x, total = builder.fmul(x, scale), x.type([2.0] * 8)
            for lanes in zip_longest(*mates, fillvalue=8):
                total = builder.fadd(total, floats.pick(lanes, x))
            return builder.fmul(builder.fdiv(x, total), builder.fadd(factor, factor))

        totals = floats.totals([weighted(builder.add(first, first.type(n))) for n in range(8)])
        place = builder.bitcast(floats.address(*out, first), totals.type.as_pointer())
        builder.store(builder.fadd(builder.load(place, align=1), totals), place, align=1)
        return context.get_dummy_value()

    return intrinsic(
        lambda _, table, row, query, terms, out: (
            types.void(table, types.intp, query, terms, out),
            emit,
        )
    )


def gap_sum(start: int, stop: int) -> Any:
    """f(table, row, box, weights): Σ weights · how far table[row] lies outside box[0]..box[1]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(context, builder, stop - start)
        table, (_, row), box, weights = zip(signature.args, arguments, strict=True)
        values = vectors.load(_BYTE, *table, row, start)
        low, high = (vectors.load(_BYTE, *box, end, start) for end in (0, 1))
        gaps = builder.or_(vectors.excess(values, high), vectors.excess(low, values))
        shorts = builder.zext(gaps, ir.VectorType(_SHORT, vectors.width))
        return vectors.dot(shorts, vectors.load(_SHORT, *weights, start))

    return intrinsic(
        lambda _, table, row, box, weights: (types.int32(table, types.intp, box, weights), emit)
    )


def square_sum(width: int) -> Any:
    """f(table, row, query): Σ (table[row] − query)², for signed bytes and a query of shorts."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(context, builder, width)
        table, (_, row), query = zip(signature.args, arguments, strict=True)
        values = builder.sext(vectors.load(_BYTE, *table, row, 0), ir.VectorType(_SHORT, width))
        difference = builder.sub(values, vectors.load(_SHORT, *query, 0))
        return vectors.dot(difference, difference)

    return intrinsic(lambda _, table, row, query: (types.int32(table, types.intp, query), emit))


def prefetch(width: int) -> Any:
    """f(table, row): start loading a row that will be needed soon."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(context, builder, width)
        table, (_, row) = zip(signature.args, arguments, strict=True)
        for start in range(0, width, _CACHE_LINE):
            address = builder.bitcast(vectors.address(*table, row, start), _BYTE.as_pointer())
            vectors.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))
        return context.get_dummy_value()

    return intrinsic(lambda _, table, row: (types.void(table, types.intp), emit))
