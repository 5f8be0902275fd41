"""Hashed features of the gap before each character.

The n-grams and dictionary flags are W1 to W3 of Ushiku et al. The rest describe another
analyser's morphemes, each given as a row of traits: length, surface hash, tag hash, whether it is
unknown, a bit for each offset where it falls into two dictionary words, and whether it is an
addition to the dictionary that the word standard goes by.
"""

from typing import Any

import numpy as np

from ..arrays import Array, in_place, inner
from ..texts import Texts
from .dictionary import LONGEST_CLASS

HASH_BITS = 20
WINDOW = 3
N_PUBLISHED_FEATURES = 2 * (6 + 5 + 4) + 3
N_FEATURES = N_PUBLISHED_FEATURES + 18
LENGTH, SURFACE, TAG, UNKNOWN, SEAMS, ADDED = range(6)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def pack_weights(weights: Array) -> dict[str, Any]:
    slots = weights.nonzero()[0].astype("<u4")
    return {"slots": slots, "values": weights[slots].astype("<f2")}


def unpack_weights(content: dict[str, Any], size: int) -> Array:
    weights = np.zeros(size, np.float32)
    weights[content["slots"]] = content["values"]
    return weights


@inner
def hash_slot(template: int, first: Any, second: Any) -> np.uint64:
    mixed = (np.uint64(first) + (np.uint64(template) << np.uint64(56))) * _MIX
    mixed = ((mixed ^ (mixed >> np.uint64(29))) + np.uint64(second)) * _MIX
    return mixed >> np.uint64(64 - HASH_BITS)


def describe_characters(texts: Texts, types: Array, morphemes: Array, traits: Array) -> Array:
    """Rows of code point, type, morpheme and offset in it, with WINDOW empty ones around each text."""
    rows = np.zeros((len(texts.whole) + WINDOW * len(texts.bounds), 4), np.int32)
    _describe_characters(rows, texts.characters, texts.bounds, types, morphemes, traits)
    return rows


@in_place
def _describe_characters(
    rows: Array, characters: Array, bounds: Array, types: Array, morphemes: Array, traits: Array
) -> None:
    position = text = 0
    for morpheme in morphemes:
        for offset in range(traits[morpheme, LENGTH]):
            while bounds[text] <= position:
                text += 1
            code, row = characters[position], position + WINDOW * text
            rows[row, 0] = code + 1
            rows[row, 1] = 1 + (types[code] if code < len(types) else 0)
            rows[row, 2], rows[row, 3] = morpheme, offset
            position += 1


@in_place
def fill_features(out: Array, first_gap: int, rows: Array, traits: Array, flags: Array) -> None:
    """Write the features of the gaps from offset `first_gap` (1 or more) on, one row each.

    A narrower `out` gets the first ones. With N_PUBLISHED_FEATURES it has none of the analyser's.
    """
    is_stacked = out.shape[1] > N_PUBLISHED_FEATURES
    for number in range(len(out)):
        gap = first_gap + number
        left, right = rows[gap + WINDOW - 1, 2], rows[gap + WINDOW, 2]
        offset = rows[gap + WINDOW, 3]
        # Every template has one set of weights where the analyser cuts and one where it does not.
        base = 64 if offset and is_stacked else 0
        column = 0
        for start in range(2 * WINDOW):
            text = shape = 0
            for position in range(gap + start, gap + min(start + 3, 2 * WINDOW)):
                text = (text << 18) ^ rows[position, 0]
                shape = (shape << 4) | rows[position, 1]
                out[number, column] = hash_slot(base + column, text, 0)
                out[number, column + 1] = hash_slot(base + column + 1, shape, 0)
                column += 2
        for side in range(3):
            lengths = (flags[gap] >> (side * LONGEST_CLASS)) & ((1 << LONGEST_CLASS) - 1)
            out[number, column] = hash_slot(base + column, lengths, 0)
            column += 1
        if not is_stacked:
            continue
        scripts = rows[gap + WINDOW - 1, 1] << 4 | rows[gap + WINDOW, 1]
        left_word, right_word = traits[left, SURFACE], traits[right, SURFACE]
        left_tag, right_tag = traits[left, TAG], traits[right, TAG]
        left_size = min(traits[left, LENGTH], 8) << 1 | traits[left, UNKNOWN]
        right_size = min(traits[right, LENGTH], 8) << 1 | traits[right, UNKNOWN]
        seam = (traits[right, SEAMS] >> offset) & 1 if offset < 32 else 0
        remaining = min(traits[right, LENGTH] - offset, 4)
        place = (min(offset, 4) << 3 | remaining) << 1 | seam
        left_origin = traits[left, ADDED] << 1 | traits[left, UNKNOWN]
        right_origin = traits[right, ADDED] << 1 | traits[right, UNKNOWN]
        for first, second in (
            (flags[gap], scripts),
            (left_word, np.int64(offset)),
            (right_word, np.int64(offset)),
            (left_tag, place if offset else 0),
            (right_tag, place),
            (left_word, right_word),
            (left_word, right_tag),
            (left_tag, right_word),
            (left_tag, right_tag),
            (left_size << 5 | right_size, scripts),
            (place, scripts),
            (place, flags[gap]),
            (left_tag, left_size << 8 | scripts),
            (right_tag, right_size << 8 | scripts),
            (left_tag ^ (right_tag << 16), flags[gap] >> (2 * LONGEST_CLASS)),
            (right_origin, right_tag),
            (right_origin, place),
            (left_origin << 2 | right_origin, scripts),
        ):
            if column < out.shape[1]:
                out[number, column] = hash_slot(base + column, first, second)
            column += 1
