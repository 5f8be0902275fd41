"""A word list as a hashed trie, and the dictionary flags of Ushiku et al. (feature W3)."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, in_place, inner
from ..texts import Texts, extend_prefix

LONGEST_CLASS = 4  # longer words share the flags of this length


def build_trie(words: Sequence[str]) -> Array:
    """An open-addressed set of every prefix's hash, whose lowest bit says "is a whole word"."""
    joined = Texts.join(words)
    slots = np.zeros(1 << (2 * len(joined.whole) + 1).bit_length(), np.uint64)
    _insert(np.empty(len(words), np.int64), slots, joined.characters, joined.bounds)
    return slots


def word_slots(slots: Array, words: Sequence[str]) -> Array:
    """Where the trie holds each word."""
    joined, places = Texts.join(words), np.zeros(len(words), np.int64)
    _insert(places, slots, joined.characters, joined.bounds)
    return places


def dictionary_flags(slots: Array, texts: Texts) -> Array:
    """For each offset, a bit for each length class of a word that ends, starts or runs on there."""
    flags = np.zeros(len(texts.whole) + 1, np.int64)
    _flag_words(flags, slots, texts.characters, texts.bounds)
    return flags


@inner
def find_slot(slots: Array, prefix: np.uint64) -> int:
    slot = int(prefix >> np.uint64(33)) & (len(slots) - 1)
    while slots[slot] and slots[slot] | np.uint64(1) != prefix:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@in_place
def _insert(places: Array, slots: Array, characters: Array, bounds: Array) -> None:
    for word in range(len(bounds) - 1):
        prefix = np.uint64(0)
        for position in range(bounds[word], bounds[word + 1]):
            prefix = extend_prefix(prefix, characters[position])
            is_prefix_only = np.uint64(position + 1 < bounds[word + 1])
            places[word] = find_slot(slots, prefix)
            slots[places[word]] |= prefix - is_prefix_only


@in_place
def _flag_words(flags: Array, slots: Array, characters: Array, bounds: Array) -> None:
    text = 0
    for start in range(len(characters)):
        while bounds[text + 1] <= start:
            text += 1
        prefix = np.uint64(0)
        for end in range(start + 1, bounds[text + 1] + 1):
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
