"""A word list as a hashed trie, and the dictionary flags of Ushiku et al. (feature W3)."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, compiled, inner, offsets
from ..texts import code_points, extend_prefix

LONGEST_CLASS = 4  # longer words share the flags of this length


def build_trie(words: Sequence[str]) -> Array:
    """An open-addressed set of every prefix's hash, whose lowest bit says "is a whole word"."""
    bounds = offsets([len(word) for word in words])
    slots = np.zeros(1 << int(2 * bounds[-1] + 1).bit_length(), np.uint64)
    _insert(slots, code_points("".join(words)), bounds)
    return slots


def word_slots(slots: Array, words: Sequence[str]) -> Array:
    """Where the trie holds each word."""
    return _insert(slots, code_points("".join(words)), offsets([len(word) for word in words]))


@inner
def find_slot(slots: Array, prefix: np.uint64) -> int:
    slot = int(prefix >> np.uint64(33)) & (len(slots) - 1)
    while slots[slot] and slots[slot] | np.uint64(1) != prefix:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def _insert(slots: Array, characters: Array, bounds: Array) -> Array:
    places = np.zeros(len(bounds) - 1, np.int64)
    for word in range(len(bounds) - 1):
        prefix = np.uint64(0)
        for position in range(bounds[word], bounds[word + 1]):
            prefix = extend_prefix(prefix, characters[position])
            is_prefix_only = np.uint64(position + 1 < bounds[word + 1])
            places[word] = find_slot(slots, prefix)
            slots[places[word]] |= prefix - is_prefix_only
    return places


@compiled
def dictionary_flags(slots: Array, characters: Array) -> Array:
    """For each offset, a bit for each length class of a word that ends, starts or runs on there."""
    flags = np.zeros(len(characters) + 1, np.int64)
    for start in range(len(characters)):
        prefix = np.uint64(0)
        for end in range(start + 1, len(characters) + 1):
            prefix = extend_prefix(prefix, characters[end - 1])
            found = slots[find_slot(slots, prefix)]
            if not found:
                break
            if found == prefix:
                bit = 1 << (min(end - start, LONGEST_CLASS) - 1)
                flags[end] |= bit
                flags[start] |= bit << LONGEST_CLASS
                for inside in range(start + 1, end):
                    flags[inside] |= bit << (2 * LONGEST_CLASS)
    return flags
