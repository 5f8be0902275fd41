"""Builds output from columns of ready-made bytes, so that no Python code runs for each word."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from ..arrays import Array
from ..files import encode
from .view import Record, View

type Writer = Callable[[Sequence[Record], View], bytes]
_READY_NUMERALS = 2000


def choose(texts: Iterable[str], choices: Array) -> Array:
    """A column with the chosen one of the texts in each row."""
    return np.array(list(map(encode, texts)), object)[choices]


def numerals(template: bytes, values: Array, negative: bytes = b"") -> Array:
    """A column with each value in the template, or `negative` where it is below zero."""
    column = _ready_numerals(template, negative).take(values + 1, mode="clip")
    large = values >= _READY_NUMERALS
    column[large] = [template % value for value in values[large].tolist()]
    return column


@cache
def _ready_numerals(template: bytes, negative: bytes) -> Array:
    return np.array([negative, *(template % value for value in range(_READY_NUMERALS))], object)


def join_rows(columns: Sequence[Array | list[bytes]], bounds: Array) -> list[bytes]:
    """For each run of rows between two bounds, its pieces, row by row."""
    grid = np.empty((len(columns[0]), len(columns)), object)
    for place, column in enumerate(columns):
        grid[:, place] = column
    pieces, edges = grid.ravel().tolist(), (bounds * len(columns)).tolist()
    return [b"".join(pieces[start:end]) for start, end in zip(edges, edges[1:])]
