"""Reads the bunsetsu off a word-level Universal Dependencies tree."""

import numpy as np

from ..arrays import Array, in_place
from ..kinds import STEM, SUFFIX

# Relations that keep a word in its head's bunsetsu even from the left, unless it has a
# dependent on its right.
GLUED_RELATIONS = ("compound", "nummod", "punct", "case", "mark", "aux", "cop", "flat")
# These do the same for a bound word.
BOUND_RELATIONS = ("amod", "nmod")
# Inside a bunsetsu, these join a word to its head word as one compound.
COMPOUND_RELATIONS = ("compound", "nummod", "flat", *BOUND_RELATIONS)
ASIDE_RELATION = "appos"
UNSPECIFIED_RELATION = "dep"

# What a word's relation means for its bunsetsu.
PLAIN = 0  # stays with a head on its left
GLUED = 1
ASIDE = 2  # stays with its head, and so does all below it
SPACE = 3  # in no bunsetsu
LOOSE = 4  # never stays: an unspecified relation, which is also what Span.as_doc gives orphans
GLUED_IF_BOUND = 5


def bound_words(kinds: Array) -> Array:
    """Whether each word leans on the next: it is a stem, or a suffix follows."""
    _mark_bound(is_bound := np.empty(len(kinds), bool), kinds)
    return is_bound


@in_place
def _mark_bound(is_bound: Array, kinds: Array) -> None:
    following = 0
    for word in range(len(kinds) - 1, -1, -1):
        kind = kinds[word]
        is_bound[word], following = kind & STEM | following & SUFFIX, kind


def read_bunsetsu(heads: Array, links: Array, is_bound: Array) -> Array:
    """Rows of start, end, head word and head bunsetsu; a root bunsetsu is its own head.

    Any array of heads gives bunsetsu that cover the words, even one with cycles.
    """
    size = len(heads)
    owners, scratch = np.full(size, -1), np.empty(size, np.int64)
    _find_owners(
        owners, scratch, np.zeros(size, bool), np.zeros(size, bool), heads, links, is_bound
    )
    rows = np.empty((size, 4), np.int64)
    return rows[: _list_bunsetsu(rows, scratch, owners, heads, links)]


@in_place
def _find_owners(
    owners: Array,
    path: Array,
    has_tail: Array,
    in_aside: Array,
    heads: Array,
    links: Array,
    is_bound: Array,
) -> None:
    """Note the head word of each word's bunsetsu."""
    size = len(heads)
    for word in range(size):
        if heads[word] < word and links[word] != SPACE and links[word] != ASIDE:
            has_tail[heads[word]] = True
    for first in range(size):
        word, depth = first, 0
        while owners[word] < 0:
            owners[word], path[depth] = word, word
            word, depth = heads[word], depth + 1
        for step in range(depth - 1, -1, -1):
            word = path[step]
            head, link = heads[word], links[word]
            if head == word:
                continue
            in_aside[word] = link == ASIDE or in_aside[head]
            is_glued = link == GLUED or (link == GLUED_IF_BOUND and is_bound[word])
            stays = link != LOOSE if head < word else is_glued and not has_tail[word]
            if stays or in_aside[word] or link == SPACE:
                owners[word] = owners[head]


@in_place
def _list_bunsetsu(rows: Array, numbers: Array, owners: Array, heads: Array, links: Array) -> int:
    count, owner = 0, -1
    for word in range(len(heads)):
        numbers[word] = -1
        if links[word] == SPACE:
            continue
        if owners[word] != owner:
            owner = owners[word]
            rows[count, 0] = rows[count, 2] = word
            count += 1
        rows[count - 1, 1] = word + 1
        numbers[word] = count - 1
        if word == owner:
            rows[count - 1, 2] = word
    for number in range(count):
        head = numbers[heads[rows[number, 2]]]
        rows[number, 3] = head if head >= 0 else number
    return count
