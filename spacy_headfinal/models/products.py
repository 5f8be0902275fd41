"""The product of a dense layer or a convolution, with its bias and rectifier in the same pass.

BLAS repacks the weights at each call, which is much of the work for layers as small as ours.
"""

from math import isqrt
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Array, vectorised

_FEATURES = binding.get_host_cpu_features()
# A tile of sums that fits in the registers.
_ROWS, _COLUMNS = (4, 64) if _FEATURES.get("avx512f") else (6, 16)
# More do not stay in the cache, and BLAS wins. So it does without wide registers.
_MOST_WEIGHTS = 1 << 16 if _FEATURES.get("avx2") else 0
_CACHE_LINE = 64
_NO_NEIGHBOUR = np.zeros(isqrt(_MOST_WEIGHTS), np.float32)
_NO_SEQUENCES = np.zeros(0, np.int64)


def affine(X: Any, W: Any, bias: Any, relu: bool) -> Any:
    """`X @ W + bias` for float32 arrays of any backend."""
    if type(X) is not np.ndarray or W.size > _MOST_WEIGHTS:
        Y = X @ W
        Y += bias
        return Y.clip(0, None, out=Y) if relu else Y
    if 1 < (width := len(bias)) < _COLUMNS:
        wide = np.zeros((len(W) + 1, _COLUMNS), np.float32)
        wide[:-1, :width], wide[-1, :width] = W, bias
        return affine(X, wide[:-1], wide[-1], relu)[:, :width].copy()
    Y = np.empty((len(X), width), np.float32)
    if not _multiply(Y, np.ascontiguousarray(X), W, bias, relu, _NO_SEQUENCES):
        raise ValueError("the weights of a layer do not fit its input")
    return Y


def convolution(X: Any, W: Any, bias: Any, bounds: Any) -> Array | None:
    """Each row plus the rectified product of it and its two neighbours between the `bounds`.

    None where the kernel cannot do it.
    """
    if type(X) is np.ndarray and W.size <= _MOST_WEIGHTS and len(bias) >= _COLUMNS:
        Y = np.empty(X.shape, np.float32)
        if _multiply(Y, X, W, bias, True, bounds):
            return Y
    return None


def aligned(weights: Any) -> Any:
    """A copy that starts on a cache line. A product is up to a third slower without that."""
    room = np.empty(weights.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(weights.shape, weights.dtype, room.data, -room.ctypes.data % _CACHE_LINE)
    copy[...] = weights
    return copy


@vectorised
def _multiply(Y: Array, X: Array, W: Array, bias: Array, relu: bool, bounds: Array) -> bool:
    """Says whether the shapes fit. With `bounds` it is a convolution.

    W is one column, or is at least a tile wide. Its last tile may overlap the one before.
    """
    size, width = Y.shape
    reach, floor = 1 if len(bounds) else 0, np.float32(0 if relu else -np.inf)
    if len(W) != (1 + 2 * reach) * X.shape[1] or not W.shape[1] == len(bias) == width:
        return False
    if width == 1:
        for row in range(size):
            value = bias[0]
            for step in range(len(W)):
                value += X[row, step] * W[step, 0]
            Y[row, 0] = floor if value < floor else value
        return True
    passed = edges = 0  # a bit for each row from `top` on that starts a sequence
    for top in range(0, size, _ROWS):
        edges >>= _ROWS
        while passed < len(bounds) and bounds[passed] <= top + _ROWS:
            edges |= 1 << (bounds[passed] - top)
            passed += 1
        for start in range(0, width, _COLUMNS):
            left = start if start + _COLUMNS < width else width - _COLUMNS
            _tile((Y, X, W, bias, _NO_NEIGHBOUR), (top, left, reach, edges), floor)  # type: ignore
    return True


@intrinsic
def _tile(typing_context: Any, arrays: Any, numbers: Any, floor: Any) -> Any:
    """Fill in the tile of Y at `top` and `left`. Rows past the end repeat the last.

    The vectors are spelled out: from plain loops, LLVM often makes code that is half as fast.
    """
    if any(array.dtype != types.float32 or array.layout != "C" for array in arrays):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        Y, X, W, bias, zeros = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(arrays, cgutils.unpack_tuple(builder, arguments[0]))
        )
        top, left, reach, edges = cgutils.unpack_tuple(builder, arguments[1])
        size, depth = cgutils.unpack_tuple(builder, X.shape)
        _, width = cgutils.unpack_tuple(builder, W.shape)
        whole, lanes = size.type, ir.VectorType(ir.FloatType(), _COLUMNS)
        add, sub, mul = builder.add, builder.sub, builder.mul

        def vector_at(array: Any, row: Any) -> Any:
            place = builder.gep(array.data, [add(mul(row, width), left)])
            return builder.bitcast(place, lanes.as_pointer())

        def spread(value: Any) -> Any:
            first = builder.insert_element(lanes(None), value, whole(0))
            return builder.shuffle_vector(
                first, first, ir.VectorType(ir.IntType(32), _COLUMNS)(None)
            )

        def input_row(row: Any, side: Any) -> Any:
            """That on the given side, -1 to 1, or zeros if an edge lies between."""
            later = builder.select(builder.icmp_signed(">", side, whole(0)), add(row, side), row)
            is_apart = builder.trunc(builder.and_(builder.lshr(edges, sub(later, top)), side), bit)
            return builder.select(
                is_apart, zeros.data, builder.gep(X.data, [mul(add(row, side), depth)])
            )

        bit, last = ir.IntType(1), sub(size, whole(1))
        rows = [add(top, whole(number)) for number in range(_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        sums = [cgutils.alloca_once_value(builder, lanes(None)) for _ in rows]
        with cgutils.for_range(builder, add(add(reach, reach), whole(1))) as part:
            inputs = [input_row(row, sub(part.index, reach)) for row in rows]
            with cgutils.for_range(builder, depth) as step:
                place = vector_at(W, add(mul(part.index, depth), step.index))
                factors = builder.load(place, align=4)
                for source, total in zip(inputs, sums):
                    value = spread(builder.load(builder.gep(source, [step.index])))
                    product = builder.fmul(value, factors, flags=["contract"])
                    builder.store(
                        builder.fadd(builder.load(total), product, flags=["contract"]), total
                    )
        shift, lowest = builder.load(vector_at(bias, whole(0)), align=4), spread(arguments[2])
        for total in sums:
            value = builder.fadd(builder.load(total), shift)
            builder.store(
                builder.select(builder.fcmp_ordered("<", value, lowest), lowest, value), total
            )
        with builder.if_then(builder.trunc(reach, bit)):
            for row, total in zip(rows, sums):
                residual = builder.load(vector_at(X, row), align=4)
                builder.store(builder.fadd(builder.load(total), residual), total)
        for row, total in zip(rows, sums):
            builder.store(builder.load(total), vector_at(Y, row), align=4)

    return types.none(arrays, numbers, floor), generate
