"""Compiled stand-ins for the operations that NumPy and NumpyOps are slowest at.

Any other array, such as CuPy's, goes to its own backend.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Array, in_place, inner, vectorised

_EPSILON = 1e-6
_PER_BYTE = np.float32(1 / 127)


def sum_rows(ops: Any, table: Any, rows: Any, onto: Any = None) -> Any:
    """`table[rows].sum(axis=1)`, added in place to `onto` if that is given."""
    if type(table) is np.ndarray:
        sums = np.zeros((len(rows), table.shape[1]), np.float32) if onto is None else onto
        if not _sum_rows(sums, table, rows):
            raise IndexError("the weights have no embedding of the right width for a feature")
        return sums
    sums = ops.gather_add(table, rows) if len(rows) else table[:0].copy()
    return sums if onto is None else ops.xp.add(onto, sums, out=onto)


def from_bytes(X: Any) -> Any:
    """Rows of int8 as floats between -1 and 1."""
    if type(X) is np.ndarray:
        _from_bytes(result := np.empty(X.shape, np.float32), X)
        return result
    return X.astype("float32") * _PER_BYTE


def add_to_rows(ops: Any, table: Any, rows: Any, values: Any) -> None:
    """The gradient of `sum_rows`."""
    contiguous = ops.xp.ascontiguousarray
    if type(table) is np.ndarray:
        _add_to_rows(table, contiguous(rows, "int32"), contiguous(values))
    else:
        for column in rows.T:
            ops.scatter_add(table, contiguous(column, "int32"), contiguous(values))


def lengths(bounds: Any) -> Any:
    """As Thinc's operations take them."""
    return (bounds[1:] - bounds[:-1]).astype("int32")


def summarise(ops: Any, X: Any, keys: Any, bounds: Any) -> Any:
    """For each sequence of rows: those that `keys` names, side by side, and then the mean."""
    if type(X) is np.ndarray:
        result = np.zeros((len(keys), (keys.shape[1] + 1) * X.shape[1]), np.float32)
        _summarise(result, X, keys, bounds)
        return result
    return ops.xp.hstack((X[keys].reshape(len(keys), -1), ops.reduce_mean(X, lengths(bounds))))


def sum_others(ops: Any, X: Any, groups: Any) -> Any:
    """For each row, the sum of the other rows in its group. A row's number names a group."""
    sums = ops.xp.zeros(X.shape, "float32")
    add_to_rows(ops, sums, groups[:, None], X)
    return sums[groups] - X


def with_relatives(ops: Any, X: Any, heads: Any, share: float) -> Any:
    """Each row, its head's, and a share of the sum of that head's other dependents'."""
    if type(X) is np.ndarray:
        result = np.empty((len(X), 3 * X.shape[1]), np.float32)
        _with_relatives(result, np.zeros(X.shape, np.float32), X, heads, share)
        return result
    has_head = (heads != ops.xp.arange(len(heads)))[:, None]
    return ops.xp.hstack((X, X[heads], share * sum_others(ops, X * has_head, heads)))


def normalise(X: Any) -> Any:
    """Scale each row, in place, to a root mean square of one. Returns the (rows, 1) factors."""
    if type(X) is np.ndarray:
        _normalise(scales := np.empty((len(X), 1), np.float32), X)
        return scales
    scales = ((X * X).mean(axis=1, keepdims=True) + _EPSILON) ** -0.5
    X *= scales
    return scales


def add_pairs(X: Any, lefts: Any, rights: Any, left_rows: Any, right_rows: Any) -> None:
    """Add each pair's first halves and the product of its second halves to X, and rectify."""
    if not lefts.shape[1] == rights.shape[1] == 2 * X.shape[1]:
        raise ValueError("the weights of the arc scorer do not fit each other")
    if type(X) is np.ndarray:
        _add_pairs(X, lefts, rights, left_rows, right_rows)
    else:
        left, right, half = lefts[left_rows], rights[right_rows], X.shape[1]
        X += left[:, half:] * right[:, half:] + left[:, :half] + right[:, :half]
        X.clip(0, None, out=X)


@inner
def _copy_row(target: Array, row: int, part: int, X: Array, source: Any) -> None:
    """Into one of the parts of a wider row. Unsigned indices let the loop be vectorised."""
    width = np.uint64(X.shape[1])
    for column in range(width):
        target[row, np.uint64(part) * width + column] = X[source, column]


@in_place
def _from_bytes(result: Array, X: Array) -> None:
    for row in range(len(X)):
        for column in range(X.shape[1]):
            result[row, column] = X[row, column] * _PER_BYTE


@in_place
def _summarise(result: Array, X: Array, keys: Array, bounds: Array) -> None:
    n_keys = keys.shape[1]
    for sequence in range(len(keys)):
        for place in range(n_keys):
            _copy_row(result, sequence, place, X, np.int64(keys[sequence, place]))
        start, end = bounds[sequence], bounds[sequence + 1]
        mean, share = result[sequence, n_keys * X.shape[1] :], np.float32(1 / (end - start))
        for row in range(start, end):
            for column in range(len(mean)):
                mean[column] += share * X[row, column]


@in_place
def _with_relatives(result: Array, sums: Array, X: Array, heads: Array, share: float) -> None:
    size, width = X.shape
    for row in range(size):
        head = heads[row]
        for column in range(width if head != row else 0):
            sums[head, column] += X[row, column]
    for row in range(size):
        head = heads[row]
        _copy_row(result, row, 0, X, row)
        _copy_row(result, row, 1, X, head)
        others, own = result[row, 2 * width :], np.float32(head != row)
        for column in range(width):
            others[column] = np.float32(share) * (sums[head, column] - own * X[row, column])


@vectorised
def _normalise(scales: Array, X: Array) -> None:
    for row in range(len(X)):
        total = np.float32(0)
        for column in range(X.shape[1]):
            total += X[row, column] * X[row, column]
        scales[row, 0] = scale = np.float32(1 / math.sqrt(total / X.shape[1] + _EPSILON))
        for column in range(X.shape[1]):
            X[row, column] *= scale


@in_place
def _add_pairs(X: Array, lefts: Array, rights: Array, left_rows: Array, right_rows: Array) -> None:
    width = np.uint64(X.shape[1])
    for pair in range(len(X)):
        left, right = lefts[left_rows[pair]], rights[right_rows[pair]]
        for column in range(width):
            value = X[pair, column] + left[width + column] * right[width + column]
            value += left[column] + right[column]
            X[pair, column] = 0 if value < 0 else value


@in_place
def _sum_rows(sums: Array, table: Array, rows: Array) -> bool:
    """Says whether the table has all the rows, and is as wide as the sums."""
    if table.shape[1] != sums.shape[1]:
        return False
    for item in range(len(rows)):
        for place in range(rows.shape[1]):
            row = np.uint32(rows[item, place])
            if row >= len(table):
                return False
            for column in range(table.shape[1]):
                sums[item, column] += table[row, column]
    return True


@in_place
def _add_to_rows(table: Array, rows: Array, values: Array) -> None:
    for item in range(len(rows)):
        for place in range(rows.shape[1]):
            row = np.uint32(rows[item, place])
            for column in range(table.shape[1]):
                table[row, column] += values[item, column]
