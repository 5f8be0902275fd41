"""The product of a dense layer or a convolution, with its bias and rectifier in the same pass.

BLAS repacks the weights at each call, which is much of the work for layers as small as ours.
"""

from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Array, vectorised

# A tile of sums that fits in the registers.
_ROWS, _COLUMNS = (4, 64) if binding.get_host_cpu_features().get("avx512f") else (6, 16)
_MOST_WEIGHTS = 1 << 16  # more do not stay in the cache, and BLAS wins
_CACHE_LINE = 64
_NO_NEIGHBOUR = np.zeros(isqrt(_MOST_WEIGHTS), np.float32)
_NO_SEQUENCES = np.zeros(0, np.int64)
_BIT, _LANES = ir.IntType(1), ir.VectorType(ir.FloatType(), _COLUMNS)
_ALL_FROM_FIRST = ir.VectorType(ir.IntType(32), _COLUMNS)(None)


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
            arrays = Y, X, W, bias, _NO_NEIGHBOUR
            _tile(arrays, (top, left, reach, edges), floor)  # type: ignore[call-arg]
    return True


@intrinsic
def _tile(typing_context: Any, arrays: Any, numbers: Any, floor: Any) -> Any:
    """Fill in the tile of Y at `top` and `left`. Rows past the end repeat the last."""
    if any(array.dtype != types.float32 or array.layout != "C" for array in arrays):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, places = (cgutils.unpack_tuple(builder, group) for group in arguments[:2])
        views = (context.make_array(k)(context, builder, v) for k, v in zip(arrays, values))
        code = _TileCode(builder, *views, *places)
        code.store(code.sums(), arguments[2])

    return types.none(arrays, numbers, floor), generate


@dataclass
class _TileCode:
    """Spells out the vectors: from plain loops, LLVM often makes code that is half as fast."""

    builder: Any
    Y: Any
    X: Any
    W: Any
    bias: Any
    zeros: Any
    top: Any
    left: Any
    reach: Any
    edges: Any

    def __post_init__(self) -> None:
        b = self.builder
        size, self.depth = cgutils.unpack_tuple(b, self.X.shape)
        _, self.width = cgutils.unpack_tuple(b, self.W.shape)
        self.number, last = size.type, b.sub(size, size.type(1))
        rows = [b.add(self.top, self.number(row)) for row in range(_ROWS)]
        self.rows = [b.select(b.icmp_signed("<", row, last), row, last) for row in rows]

    def sums(self) -> list[Any]:
        b = self.builder
        totals = [cgutils.alloca_once_value(b, _LANES(None)) for _ in self.rows]
        with cgutils.for_range(b, b.add(b.add(self.reach, self.reach), self.number(1))) as part:
            inputs = [self._input(row, b.sub(part.index, self.reach)) for row in self.rows]
            with cgutils.for_range(b, self.depth) as step:
                factors = self._load(self.W, b.add(b.mul(part.index, self.depth), step.index))
                for source, total in zip(inputs, totals):
                    value = self._spread(b.load(b.gep(source, [step.index])))
                    product = b.fmul(value, factors, flags=["contract"])
                    b.store(b.fadd(b.load(total), product, flags=["contract"]), total)
        return totals

    def store(self, totals: list[Any], floor: Any) -> None:
        """With the bias, the rectifier and, in a convolution, the input."""
        b, bias, floors = self.builder, self._load(self.bias, self.number(0)), self._spread(floor)
        for total in totals:
            value = b.fadd(b.load(total), bias)
            b.store(b.select(b.fcmp_ordered("<", value, floors), floors, value), total)
        with b.if_then(b.trunc(self.reach, _BIT)):
            for row, total in zip(self.rows, totals):
                b.store(b.fadd(b.load(total), self._load(self.X, row)), total)
        for row, total in zip(self.rows, totals):
            b.store(b.load(total), self._place(self.Y, row), align=4)

    def _input(self, row: Any, side: Any) -> Any:
        """The row on that side, -1 to 1, or zeros if the later of the two starts a sequence."""
        b = self.builder
        other = b.add(row, side)
        later = b.select(b.icmp_signed(">", other, row), other, row)
        is_apart = b.trunc(b.and_(b.lshr(self.edges, b.sub(later, self.top)), side), _BIT)
        return b.select(is_apart, self.zeros.data, b.gep(self.X.data, [b.mul(other, self.depth)]))

    def _place(self, array: Any, row: Any) -> Any:
        b = self.builder
        first = b.gep(array.data, [b.add(b.mul(row, self.width), self.left)])
        return b.bitcast(first, _LANES.as_pointer())

    def _load(self, array: Any, row: Any) -> Any:
        return self.builder.load(self._place(array, row), align=4)

    def _spread(self, value: Any) -> Any:
        first = self.builder.insert_element(_LANES(None), value, self.number(0))
        return self.builder.shuffle_vector(first, first, _ALL_FROM_FIRST)
