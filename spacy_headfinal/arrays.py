"""What all array code shares: the compiler decorators, the three-way flags and offsets."""

from collections.abc import Callable, Sequence, Sized
from itertools import accumulate
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import __version__

type Array = NDArray[Any]

# Whether a unit starts at some position. The values are those of spaCy's SENT_START.
YES, UNDECIDED, NO = 1, 0, -1
# Nothing calls our functions from C, and a way in from there takes time to compile.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _jit[Function: Callable[..., Any]](
    function: Function, *, makes_arrays: bool, exact: bool = True
) -> Function:
    import numba

    options: dict[str, Any] = _OPTIONS | {
        "_nrt": makes_arrays,
        "no_rewrites": not makes_arrays,
        "fastmath": not exact and {"contract", "reassoc"},
    }
    # The name is part of the cache's key. An upgrade leaves the old machine code on disk, and Numba
    # would use it for each unchanged file, with the old constants and callees of other files in it.
    function.__qualname__ += "_" + __version__.replace(".", "_")
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package folder nor the user's cache folder is writable
        return cast(Function, numba.njit(**options)(function))


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with Numba at the first call, and keep the machine code on disk where possible."""
    return _jit(function, makes_arrays=True)


def in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """As `compiled`, for a function that makes no array and raises nothing.

    Without reference counts it is quicker both to call and to compile.
    """
    return _jit(function, makes_arrays=False)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """As `in_place`, but free to round sums and products as vector instructions do."""
    return _jit(function, makes_arrays=False, exact=False)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """As `in_place`, but only into compiled callers, which saves building a way in from Python."""
    from numba.extending import register_jitable

    return cast(
        Function, register_jitable(**_OPTIONS, no_rewrites=True, forceinline=True)(function)
    )


def filled(size: int, value: float, dtype: DTypeLike = np.int64) -> Array:
    """As `np.full`, which takes twice as long on a small array."""
    array = np.empty(size, dtype)
    array.fill(value)
    return array


def distinct(numbers: Array) -> tuple[Array, Array]:
    """Each of some row numbers once, and each one's place among those, without a sort."""
    places, by_number = np.arange(len(numbers)), np.empty(numbers.max(initial=0) + 1, np.int64)
    by_number[numbers] = places
    found = numbers[by_number[numbers] == places]
    by_number[found] = places[: len(found)]
    return found, by_number[numbers]


def offsets(lengths: Sequence[int] | Array) -> Array:
    """Where each run of the given lengths starts, then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def bounds_of(items: Sequence[Sized], start: int = 0) -> Array:
    """Where each of the items starts if they are laid end to end, then where the last one ends."""
    return np.fromiter(accumulate(map(len, items), initial=start), np.int64, len(items) + 1)
