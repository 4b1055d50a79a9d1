"""Rotation-invariant uniform LBP (Ojala, Pietikäinen and Mäenpää, 2002) in 16-bit integers.

A bit is set when the point, interpolated with the weights of `ring`, is at least the centre. The
code is the number of set bits, or P + 1 when the bits change more than twice round the ring.

The innermost step is written as LLVM vectors. Numba's own loops would keep the counts in memory,
not in registers, and take four multiplications a point, not two.
"""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils as _cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from livegrain.features.jit import kernel
from livegrain.features.ring import ring
from livegrain.messages import Image

cgutils: Any = _cgutils  # it has no type hints

_TILE_ROWS, _TILE_COLUMNS = 6, 16
_TAP_FIELDS = 4
_MAX_POINTS = 64
_I8, _I32 = ir.IntType(8), ir.IntType(32)
_WORDS = ir.VectorType(ir.IntType(16), 16)  # one row of a tile
_BYTES = ir.VectorType(_I8, 32)  # two rows
# The order in which one AVX2 instruction narrows two rows of words to bytes. It undoes itself.
_PACKED = [*range(8), *range(16, 24), *range(8, 16), *range(24, 32)]


def riu2(planes: Image, points: int, radius_px: int) -> Image:
    """The codes of uint8 (planes, height, width), `radius_px` smaller on every side."""
    _, height, width = planes.shape
    # The kernel checks no bounds.
    if not (4 <= points <= _MAX_POINTS and 0 < 2 * radius_px < min(height, width)):
        raise ValueError(f"P={points}, R={radius_px} do not fit planes of {width}x{height}")
    codes = _codes(np.ascontiguousarray(planes), *_taps(points, radius_px, width), radius_px)
    return codes[:, : height - 2 * radius_px, : width - 2 * radius_px]


@cache
def _taps(points: int, radius_px: int, width: int) -> tuple[NDArray[np.int32], NDArray[np.int16]]:
    """A row for each point, and the distinct sums of weights, which mirrored points share.

    A row holds the offset of the upper pixel pair, the place of the point's sum, and the weights
    of each pair. Those fill 32 bits twice over, because spreading 32 bits across a vector is free.
    """
    sums = sorted({sum(point.weights) for point in ring(points, radius_px)})
    taps = [
        (
            row * width + column,
            sums.index(a + b + c + d),
            *np.array([a, b, a, b, c, d, c, d], np.uint8).view(np.int32),
        )
        for row, column, (a, b, c, d) in ring(points, radius_px)
    ]
    return np.array(taps, np.int32), np.array(sums, np.int16)


def _pick(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


def _spread(builder: Any, value: Any, kind: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, _I32(0))
    return builder.bitcast(_pick(builder, one, one, [0] * (256 // value.type.width)), kind)


def _weigh(context: Any, builder: Any, pairs: Any, weights: Any) -> Any:
    """In each word, two signed bytes times two unsigned bytes, summed."""
    if "+avx2" in context.codegen().magic_tuple()[2]:
        pmaddubsw = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_WORDS, [_BYTES] * 2), "llvm.x86.avx2.pmadd.ub.sw"
        )
        return builder.call(pmaddubsw, [builder.bitcast(v, _BYTES) for v in (weights, pairs)])
    eight = _WORDS(8)
    left, right = builder.ashr(builder.shl(pairs, eight), eight), builder.ashr(pairs, eight)
    return builder.add(
        builder.mul(left, builder.and_(weights, _WORDS(255))),
        builder.mul(right, builder.lshr(weights, eight)),
    )


@intrinsic
def _code_tile(_: Any, pairs: Any, at: Any, taps: Any, sums: Any, out: Any, to: Any) -> Any:
    """Codes the tile at flat index `at` of 2-D `pairs` into flat index `to` of 2-D `out`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pairs, taps, sums, out = (
            context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 2, 3, 4)
        )

        def rows(array: Any, index: Any, count: int = _TILE_ROWS) -> list[Any]:
            width = builder.extract_value(array.shape, 1)
            starts = (builder.add(index, builder.mul(width, width.type(r))) for r in range(count))
            return [builder.gep(array.data, [start]) for start in starts]

        def load(pointer: Any) -> Any:
            return builder.load(builder.bitcast(pointer, _WORDS.as_pointer()), align=2)

        tile = rows(pairs, args[1], _TILE_ROWS + 1)
        centres = [builder.ashr(builder.shl(load(row), _WORDS(8)), _WORDS(8)) for row in tile[:-1]]
        # For each sum, the most that weighted pixels can add up to and still be below the centre.
        levels = cgutils.alloca_once(builder, ir.ArrayType(_WORDS, _TILE_ROWS), _MAX_POINTS)
        with cgutils.for_range(builder, builder.extract_value(sums.shape, 0)) as loop:
            total = _spread(builder, builder.load(builder.gep(sums.data, [loop.index])), _WORDS)
            for r, centre in enumerate(centres):
                level = builder.sub(builder.mul(centre, total), _WORDS(1))
                builder.store(level, builder.gep(levels, [loop.index, _I32(r)]))

        def bits(point: Any) -> list[Any]:
            """For each two rows, -1 where the point is at least the centre, else 0."""
            first = builder.gep(taps.data, [builder.mul(point, point.type(_TAP_FIELDS))])
            tap = [builder.load(builder.gep(first, [_I32(k)])) for k in range(_TAP_FIELDS)]
            upper, lower = (_spread(builder, value, _WORDS) for value in tap[2:])
            # One row's lower pairs are the next row's upper pairs.
            around = [load(builder.gep(row, [tap[0]])) for row in tile]
            reached = []
            for r, (top, bottom) in enumerate(pairwise(around)):
                value = builder.add(
                    _weigh(context, builder, top, upper), _weigh(context, builder, bottom, lower)
                )
                level = builder.load(builder.gep(levels, [tap[1], _I32(r)]))
                reached.append(builder.icmp_signed(">", value, level))
            return [
                builder.sext(_pick(builder, reached[r], reached[r + 1], _PACKED), _BYTES)
                for r in range(0, _TILE_ROWS, 2)
            ]

        def variable(value: Any) -> Any:
            return cgutils.alloca_once_value(builder, value)

        points = builder.extract_value(taps.shape, 0)
        counts = [
            (variable(builder.neg(now)), variable(_BYTES(0)), variable(now))
            for now in bits(points.type(0))
        ]
        # Changes are counted along the open ring: closing it cannot take two changes past two.
        with cgutils.for_range(builder, points, start=points.type(1)) as loop:
            for now, (ones, changes, last) in zip(bits(loop.index), counts, strict=True):
                changed = builder.xor(now, builder.load(last))
                builder.store(builder.sub(builder.load(ones), now), ones)
                builder.store(builder.sub(builder.load(changes), changed), changes)
                builder.store(now, last)
        last_code = _spread(builder, builder.add(builder.trunc(points, _I8), _I8(1)), _BYTES)
        targets = iter(rows(out, args[5]))
        for ones, changes, _ in counts:
            mixed = builder.icmp_signed(">", builder.load(changes), _BYTES(2))
            codes = builder.select(mixed, last_code, builder.load(ones))
            for lanes in (_PACKED[:16], _PACKED[16:]):
                row = _pick(builder, codes, codes, lanes)
                builder.store(row, builder.bitcast(next(targets), row.type.as_pointer()), align=1)

    return types.void(pairs, types.int64, taps, sums, out, types.int64), generate


@kernel
def _codes(
    planes: Image, taps: NDArray[np.int32], sums: NDArray[np.int16], radius_px: int
) -> Image:
    """Whole tiles, so the result may have rows and columns to spare."""
    count, height, width = planes.shape
    rows = -(-(height - 2 * radius_px) // _TILE_ROWS) * _TILE_ROWS
    columns = -(-(width - 2 * radius_px) // _TILE_COLUMNS) * _TILE_COLUMNS
    codes = np.empty((count, rows, columns), np.uint8)
    # Each pixel beside its right neighbour, both less 128 to make signed bytes. The extra rows
    # keep the spare lanes of the last tiles inside the array.
    pairs = np.zeros((height + _TILE_ROWS + _TILE_COLUMNS, width), np.uint16)
    flat = pairs.ravel()
    for plane in range(count):
        left = planes[plane].ravel()
        right, out = left[1:], codes[plane]
        for i in range(len(right)):
            flat[i] = (left[i] | right[i] << 8) ^ 0x8080
        flat[len(right)] = left[-1] ^ 0x80
        for y in range(0, rows, _TILE_ROWS):
            for x in range(0, columns, _TILE_COLUMNS):
                at = (y + radius_px) * width + x + radius_px
                _code_tile(pairs, at, taps, sums, out, y * columns + x)  # type: ignore[call-arg]
    return codes
