"""Compiled stand-ins for the operations that NumPy and NumpyOps are slowest at.

Any other array, such as CuPy's, goes to its own backend.
"""

from typing import Any

import numpy as np

from ..arrays import Array, compiled


def add_bias(X: Any, bias: Any, *, relu: bool) -> None:
    if type(X) is np.ndarray:
        _add_bias(X, bias, relu)
    else:
        X += bias
        if relu:
            X.clip(0, None, out=X)


def sum_rows(ops: Any, table: Any, rows: Any) -> Any:
    """`table[rows].sum(axis=1)`."""
    if type(table) is np.ndarray:
        return _sum_rows(table, rows)
    return ops.gather_add(table, rows) if len(rows) else table[:0].copy()


def add_to_rows(ops: Any, table: Any, rows: Any, values: Any) -> None:
    """The gradient of `sum_rows`."""
    contiguous = ops.xp.ascontiguousarray
    if type(table) is np.ndarray:
        _add_to_rows(table, contiguous(rows, "int32"), contiguous(values))
    else:
        for column in rows.T:
            ops.scatter_add(table, contiguous(column), contiguous(values))


def neighbours(ops: Any, X: Any, lengths: Any) -> Any:
    """Each row between the one before it and the one after, within sequences of these lengths."""
    if type(X) is np.ndarray:
        return _neighbours(X, lengths)
    return ops.seq2col(X, 1, lengths=lengths)


def means(ops: Any, X: Any, lengths: Any) -> Any:
    """Of each sequence of rows."""
    return _means(X, lengths) if type(X) is np.ndarray else ops.reduce_mean(X, lengths)


@compiled
def _neighbours(X: Array, lengths: Array) -> Array:
    width = X.shape[1]
    windows = np.empty((len(X), 3, width), np.float32)
    start = 0
    for length in lengths:
        for row in range(start, start + length):
            for side in range(3):
                source = row + side - 1
                if start <= source < start + length:
                    for column in range(width):
                        windows[row, side, column] = X[source, column]
                else:
                    for column in range(width):
                        windows[row, side, column] = 0
        start += length
    return windows.reshape(len(X), 3 * width)


@compiled
def _means(X: Array, lengths: Array) -> Array:
    result = np.zeros((len(lengths), X.shape[1]), np.float32)
    row = 0
    for sequence in range(len(lengths)):
        share = np.float32(1 / lengths[sequence])
        for _ in range(lengths[sequence]):
            for column in range(X.shape[1]):
                result[sequence, column] += share * X[row, column]
            row += 1
    return result


@compiled
def _add_bias(X: Array, bias: Array, relu: bool) -> None:
    floor = np.float32(0 if relu else -np.inf)
    for row in range(len(X)):
        for column in range(len(bias)):
            value = X[row, column] + bias[column]
            X[row, column] = floor if value < floor else value


@compiled
def _sum_rows(table: Array, rows: Array) -> Array:
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for item in range(len(rows)):
        for place in range(rows.shape[1]):
            row = np.uint32(rows[item, place])
            if row >= len(table):
                raise IndexError("the weights have no embedding for a feature")
            for column in range(table.shape[1]):
                sums[item, column] += table[row, column]
    return sums


@compiled
def _add_to_rows(table: Array, rows: Array, values: Array) -> None:
    for item in range(len(rows)):
        for place in range(rows.shape[1]):
            row = np.uint32(rows[item, place])
            for column in range(table.shape[1]):
                table[row, column] += values[item, column]
