"""What all array code shares: the compiler decorator, the three-way flags and a growing table."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Whether a unit starts at some position. The values are those of spaCy's SENT_START.
YES, UNDECIDED, NO = 1, 0, -1


def compiled(function: Function) -> Function:
    """Compile with Numba at the first call, and keep the machine code on disk where possible."""
    import numba

    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # neither the package folder nor the user's cache folder is writable
        return cast(Function, numba.njit(error_model="numpy")(function))


def offsets(lengths: Sequence[int] | Array) -> Array:
    """Where each run of the given lengths starts, then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def run_bounds(starts: Array) -> Array:
    """The positions where `starts` is true, then its length."""
    return np.concatenate((starts.nonzero()[0], (len(starts),)))


class Table:
    """A matrix that grows by rows. `rows` has spare rows of zeros after the `size` rows in use."""

    def __init__(self, width: int, dtype: DTypeLike) -> None:
        self.rows = np.zeros((256, width), dtype)
        self.size = 0

    def reserve(self, size: int) -> None:
        if size > len(self.rows):
            self.rows = np.pad(self.rows, ((0, size), (0, 0)))

    def first(self, count: int) -> "Table":
        """A copy of the first rows."""
        table = Table(self.rows.shape[1], self.rows.dtype)
        table.extend(self.rows[:count])
        return table

    def append(self, row: Sequence[int]) -> None:
        self.reserve(self.size + 1)
        self.rows[self.size] = row
        self.size += 1

    def extend(self, rows: Array) -> None:
        self.reserve(self.size + len(rows))
        self.rows[self.size : self.size + len(rows)] = rows
        self.size += len(rows)
