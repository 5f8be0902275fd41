"""Texts laid end to end, so that one compiled call can go over many."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .arrays import Array, bounds_of, in_place, inner

_STEP = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32"), np.uint32, offset=4)  # after the byte order mark


class Texts(NamedTuple):
    parts: Sequence[str]
    whole: str
    characters: Array  # code points
    bounds: Array  # (texts + 1,) character offsets

    @classmethod
    def join(cls, parts: Sequence[str]) -> Texts:
        whole = "".join(parts)
        return cls(parts, whole, code_points(whole), bounds_of(parts))

    def respelled(self, whole: str) -> Texts:
        """With the same bounds."""
        parts = [whole[start:end] for start, end in pairwise(self.bounds.tolist())]
        return Texts(parts, whole, code_points(whole), self.bounds)


@inner
def extend_prefix(prefix: np.uint64, character: np.uint32) -> np.uint64:
    """The hash of a string, from that of all but its last character. It is always odd."""
    mixed = (prefix + np.uint64(character) + np.uint64(1)) * _STEP
    return (mixed ^ (mixed >> np.uint64(32))) | np.uint64(1)


def span_keys(characters: Array, starts: Array, ends: Array, seeds: Array) -> Array:
    """A hash of each span's characters and its seed, as the key of a word type."""
    _hash_spans(keys := np.empty(len(starts), np.uint64), characters, starts, ends, seeds)
    return keys


@in_place
def _hash_spans(keys: Array, characters: Array, starts: Array, ends: Array, seeds: Array) -> None:
    for span in range(len(starts)):
        keys[span] = span_key(characters, starts[span], ends[span], seeds[span])


@inner
def span_key(characters: Array, start: int, end: int, seed: np.uint64) -> np.uint64:
    key = extend_prefix(seed, np.uint32(0))
    for position in range(start, end):
        key = extend_prefix(key, characters[position])
    return key
