"""The product of a dense layer, with its bias and rectifier in the same pass.

BLAS repacks the weights at each call, which is much of the work for layers as small as ours.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Array, vectorised

_FEATURES = binding.get_host_cpu_features()
_HAS_WIDE_REGISTERS = _FEATURES.get("avx2", False)
# A tile of sums that fits in the registers.
_ROWS, _COLUMNS = (4, 64) if _FEATURES.get("avx512f") else (6, 16)
_MOST_WEIGHTS = 1 << 16  # more do not stay in the cache, and BLAS wins
_CACHE_LINE = 64


def affine(X: Any, W: Any, bias: Any, *, relu: bool) -> Any:
    """`X @ W + bias` for float32 arrays of any backend."""
    if _HAS_WIDE_REGISTERS and type(X) is np.ndarray and W.size <= _MOST_WEIGHTS:
        depth, width = W.shape
        if X.shape[1] != depth or len(bias) != width:
            raise ValueError("the weights of a layer do not fit its input")
        if 1 < width < _COLUMNS:
            W, narrow = np.zeros((depth, _COLUMNS), np.float32), W
            W[:, :width] = narrow
        _affine(Y := np.empty((len(X), width), np.float32), X, W, bias, relu)
        return Y
    Y = X @ W
    Y += bias
    return Y.clip(0, None, out=Y) if relu else Y


def aligned(weights: Any) -> Any:
    """A copy that starts on a cache line. A product is up to a third slower without that."""
    room = np.empty(weights.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(weights.shape, weights.dtype, room.data, -room.ctypes.data % _CACHE_LINE)
    copy[...] = weights
    return copy


@intrinsic
def _multiply_tile(typing_context: Any, X: Any, top: Any, W: Any, left: Any) -> Any:
    """The sums of the tile at `top` and `left`, row by row. Rows past the end repeat the last.

    The vectors are spelled out: from plain loops, LLVM often makes code that is half as fast.
    """
    if X.dtype != types.float32 or W.dtype != types.float32 or W.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        inputs = context.make_array(X)(context, builder, arguments[0])
        weights = context.make_array(W)(context, builder, arguments[2])
        top, left = arguments[1::2]
        size, depth = cgutils.unpack_tuple(builder, inputs.shape)
        last = builder.sub(size, size.type(1))
        rows = [builder.add(top, size.type(number)) for number in range(_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        lanes = ir.VectorType(ir.FloatType(), _COLUMNS)
        all_from_first = ir.VectorType(ir.IntType(32), _COLUMNS)(None)
        sums = [cgutils.alloca_once_value(builder, lanes(None)) for _ in rows]
        with cgutils.for_range(builder, depth) as step:
            place = cgutils.get_item_pointer(context, builder, W, weights, (step.index, left))
            factors = builder.load(builder.bitcast(place, lanes.as_pointer()), align=4)
            for row, total in zip(rows, sums):
                place = cgutils.get_item_pointer(context, builder, X, inputs, (row, step.index))
                value = builder.insert_element(lanes(None), builder.load(place), size.type(0))
                value = builder.shuffle_vector(value, value, all_from_first)
                product = builder.fmul(value, factors, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        tile = cgutils.alloca_once(builder, lanes, _ROWS)
        for number, total in enumerate(sums):
            builder.store(builder.load(total), builder.gep(tile, [size.type(number)]))
        return builder.bitcast(tile, ir.FloatType().as_pointer())

    return types.CPointer(types.float32)(X, types.intp, W, types.intp), generate


@vectorised
def _affine(Y: Array, X: Array, W: Array, bias: Array, relu: bool) -> None:
    """W is one column, or is at least a tile wide. Its last tile may overlap the one before."""
    size, width = Y.shape
    floor = np.float32(0 if relu else -np.inf)
    if width == 1:
        for row in range(size):
            value = bias[0]
            for step in range(len(W)):
                value += X[row, step] * W[step, 0]
            Y[row, 0] = floor if value < floor else value
        return
    for top in range(0, size, _ROWS):
        for start in range(0, width, _COLUMNS):
            left = min(start, W.shape[1] - _COLUMNS)
            sums: Any = _multiply_tile(X, top, W, left)  # type: ignore[call-arg]
            for row in range(min(_ROWS, size - top)):
                for column in range(min(_COLUMNS, width - left)):
                    # Unsigned indices spare Numba's test for negative ones, which stops vectorising.
                    place = np.uint64(left + column)
                    value = sums[row * _COLUMNS + column] + bias[place]
                    Y[top + row, place] = floor if value < floor else value
