"""The product of a dense layer, with its bias and rectifier in the same pass.

BLAS repacks the weights at each call, which is much of the work for layers as small as ours.
"""

from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Array, vectorised

_FEATURES = binding.get_host_cpu_features()
_HAS_WIDE_REGISTERS = _FEATURES.get("avx2", False)
# A tile of sums that fits in the registers.
_ROWS, _COLUMNS = (4, 64) if _FEATURES.get("avx512f") else (3, 32)
_MOST_WEIGHTS = 1 << 16  # more do not stay in the cache, and BLAS wins


def affine(X: Any, W: Any, bias: Any, *, relu: bool) -> Any:
    """`X @ W + bias` for float32 arrays of any backend."""
    if _HAS_WIDE_REGISTERS and type(X) is np.ndarray and W.size <= _MOST_WEIGHTS:
        return _affine(X, W, bias, relu)
    Y = X @ W
    Y += bias
    return Y.clip(0, None, out=Y) if relu else Y


@intrinsic
def _new_tile(typing_context: Any) -> Any:
    """On the stack, where nothing can alias it, so the compiler keeps it in registers."""

    def allocate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(types.float32), _ROWS * _COLUMNS)

    return types.CPointer(types.float32)(), allocate


@vectorised
def _affine(X: Array, W: Array, bias: Array, relu: bool) -> Array:
    depth, width = W.shape
    if X.shape[1] != depth or len(bias) != width:
        raise ValueError("the weights of a layer do not fit its input")
    Y = np.empty((len(X), width), np.float32)
    floor = np.float32(0 if relu else -np.inf)
    if width == 1:
        for row in range(len(X)):
            value = bias[0]
            for step in range(depth):
                value += X[row, step] * W[step, 0]
            Y[row, 0] = floor if value < floor else value
        return Y
    sums: Any = _new_tile()  # type: ignore[call-arg]
    for left in range(0, width, _COLUMNS):
        columns = min(_COLUMNS, width - left)
        panel, first = W, left
        if columns < _COLUMNS:
            panel, first = np.zeros((depth, _COLUMNS), np.float32), 0
            for step in range(depth):
                for column in range(columns):
                    panel[step, column] = W[step, np.uint64(left + column)]
        for top in range(0, len(X), _ROWS):
            for place in range(_ROWS * _COLUMNS):
                sums[place] = 0
            for step in range(depth):
                # Unsigned indices spare Numba's test for negative ones, which stops vectorising.
                for column in range(_COLUMNS):
                    weight = panel[step, np.uint64(first + column)]
                    for row in range(_ROWS):
                        value = X[np.uint64(min(top + row, len(X) - 1)), step]
                        sums[row * _COLUMNS + column] += value * weight
            for row in range(min(_ROWS, len(X) - top)):
                for column in range(columns):
                    value = sums[row * _COLUMNS + column] + bias[np.uint64(left + column)]
                    Y[top + row, np.uint64(left + column)] = floor if value < floor else value
    return Y
