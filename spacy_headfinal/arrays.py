"""What all array code shares: the compiler decorators, the three-way flags and offsets."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Whether a unit starts at some position. The values are those of spaCy's SENT_START.
YES, UNDECIDED, NO = 1, 0, -1


def _jit(function: Function, *, exact: bool = True, **options: Any) -> Function:
    import numba

    options |= {"error_model": "numpy", "fastmath": not exact and {"contract", "reassoc"}}
    options["no_cfunc_wrapper"] = True  # nothing calls it from C, and it takes time to compile
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the package folder nor the user's cache folder is writable
        return cast(Function, numba.njit(**options)(function))


def compiled(function: Function) -> Function:
    """Compile with Numba at the first call, and keep the machine code on disk where possible."""
    return _jit(function, _nrt=True)


def in_place(function: Function) -> Function:
    """As `compiled`, for a function that makes no array.

    Without reference counts it is quicker both to call and to compile.
    """
    return _jit(function, _nrt=False)


def vectorised(function: Function) -> Function:
    """As `in_place`, but free to round sums and products as vector instructions do."""
    return _jit(function, exact=False, _nrt=False)


def inner(function: Function) -> Function:
    """Compile only into compiled callers, which saves building a way in from Python."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(error_model="numpy")(function))


def offsets(lengths: Sequence[int] | Array) -> Array:
    """Where each run of the given lengths starts, then where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds
