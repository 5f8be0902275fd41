"""Hashed features of a word in its text, for the pointwise tagger (P1 to P3 of Ushiku et al.)."""

import numpy as np

from ..arrays import Array, compiled
from .features import HASH_BITS, WINDOW, hash_slot

N_TAG_FEATURES = 4 * (6 + 5 + 4) + 10
_TAG_STRIDE = 40503


@compiled
def word_features(
    characters: Array, types: Array, spans: Array, limits: Array, earlier: Array
) -> Array:
    """(words, N_TAG_FEATURES). `spans` and `limits` are (words, 2): offsets of each and of its text.

    `earlier` is (words, 3): another tagger's view of each word and its neighbours.
    Each n-gram counts once for all words, and once for this word alone.
    """
    features = np.empty((len(spans), N_TAG_FEATURES), np.int32)
    codes = np.empty(2 * WINDOW, np.int64)
    shapes = np.empty(2 * WINDOW, np.int64)
    for number in range(len(spans)):
        start, end = spans[number, 0], spans[number, 1]
        word = shape = np.int64(0)
        for position in range(start, end):
            word = word * 1000003 + characters[position]
            if position < start + 2 or position >= end - 2:
                shape = shape << 4 | (1 + types[min(characters[position], 0xFFFF)])
        for place in range(2 * WINDOW):
            position = start - WINDOW + place if place < WINDOW else end + place - WINDOW
            is_inside = limits[number, 0] <= position < limits[number, 1]
            codes[place] = characters[position] + 1 if is_inside else 0
            shapes[place] = types[min(characters[position], 0xFFFF)] + 1 if is_inside else 0
        column = 0
        for first in range(2 * WINDOW):
            text = kinds = np.int64(0)
            for place in range(first, min(first + 3, 2 * WINDOW)):
                text, kinds = text << 18 ^ codes[place], kinds << 4 | shapes[place]
                for one, other in (
                    (text, word),
                    (kinds, word),
                    (text, np.int64(0)),
                    (kinds, np.int64(0)),
                ):
                    features[number, column] = hash_slot(column, one, other)
                    column += 1
        last = np.int64(characters[end - 1])
        before, own, after = earlier[number, 0], earlier[number, 1], earlier[number, 2]
        for one, other in (
            (word, np.int64(0)),
            (shape, np.int64(min(end - start, 6))),
            (last, np.int64(0)),
            (last, np.int64(characters[max(start, end - 2)])),
            (np.int64(characters[start]), np.int64(0)),
            (own, np.int64(0)),
            (own, word),
            (before, word),
            (after, word),
            (before << 16 | after, own),
        ):
            features[number, column] = hash_slot(column, one, other)
            column += 1
    return features


def with_tags(features: Array, tags: Array) -> Array:
    """Each row's features, joined with its candidate tag."""
    return (features + (tags[:, None] * _TAG_STRIDE).astype(np.int32)) & ((1 << HASH_BITS) - 1)
