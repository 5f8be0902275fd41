"""From bunsetsu trees to one word-level tree for each sentence."""

import numpy as np

from ..arrays import NO, YES, Array, in_place, inner
from ..kinds import WHITESPACE
from .layout import Layout

# How a word came by its head, where the model chose no label.
BY_MODEL, ROOT, CHAINED, ASIDE, LEFT_OUT = range(5)


@in_place
def attach_words(
    heads: Array,
    owners: Array,
    positions: Array,
    bounds: Array,
    head_words: Array,
    head_bunsetsu: Array,
    roles: Array,
    fixed_role: int,
) -> None:
    """Write, at each word's position, those of its head and of its bunsetsu's head word.

    The later words of a fixed expression hang from its first.
    """
    for bunsetsu in range(len(head_words)):
        owner, opening = positions[head_words[bunsetsu]], positions[bounds[bunsetsu]]
        for word in range(bounds[bunsetsu], bounds[bunsetsu + 1]):
            position, is_fixed = positions[word], roles[word] == fixed_role
            if not is_fixed:
                opening = position
            heads[position], owners[position] = opening if is_fixed else owner, owner
        heads[owner] = positions[head_words[head_bunsetsu[bunsetsu]]]


def join_trees(heads: Array, owners: Array, layout: Layout) -> Array:
    """Attach, in `heads`, the pieces of long sentences, the asides and the words left out.

    `owners` holds the head word of each read word's bunsetsu. Returns how each word was attached.
    """
    ways, aside_roots = np.empty(len(heads), np.int64), np.empty(len(heads), np.int64)
    trees = heads, ways, aside_roots, owners, layout.asides, layout.sentence_starts
    _find_roots(*trees, layout.order, layout.block_bounds)
    _attach_all_left_out(*trees, layout.kinds, layout.is_read, layout.partners)
    return ways


@in_place
def _find_roots(
    heads: Array,
    ways: Array,
    aside_roots: Array,
    owners: Array,
    asides: Array,
    sentence_starts: Array,
    order: Array,
    block_bounds: Array,
) -> None:
    """Chain the pieces of each sentence. An aside's root is noted at its opener."""
    for word in range(len(heads)):
        ways[word], aside_roots[word] = LEFT_OUT, -1
    for block in range(len(block_bounds) - 1):
        root = -1  # of the sentence that the walk is in, from right to left
        first_word = -1  # of the bunsetsu that the walk has just left
        for position in range(block_bounds[block + 1] - 1, block_bounds[block] - 1, -1):
            word = order[position]
            if (
                position + 1 < block_bounds[block + 1]
                and owners[order[position + 1]] != owners[word]
            ):
                first_word = order[position + 1]
            ways[word] = BY_MODEL
            if heads[word] == word:
                if root >= 0 and sentence_starts[first_word] == NO:
                    heads[word], ways[word] = root, CHAINED
                else:
                    root, ways[word] = word, ROOT
        if asides[root] >= 0:
            aside_roots[asides[root]] = root


@in_place
def _attach_all_left_out(
    heads: Array,
    ways: Array,
    aside_roots: Array,
    owners: Array,
    asides: Array,
    sentence_starts: Array,
    kinds: Array,
    is_read: Array,
    partners: Array,
) -> None:
    start, size = 0, len(heads)
    for end in range(1, size + 1):
        if end == size or sentence_starts[end] == YES:
            _attach_left_out(
                heads, ways, owners, kinds, is_read, asides, partners, aside_roots, start, end
            )
            start = end
    for opener in range(size):
        if aside_roots[opener] >= 0:
            closer = partners[opener]
            heads[opener] = heads[closer] = aside_roots[opener]
            _attach_left_out(
                heads,
                ways,
                owners,
                kinds,
                is_read,
                asides,
                partners,
                aside_roots,
                opener + 1,
                closer,
            )


@inner
def _attach_left_out(
    heads: Array,
    ways: Array,
    owners: Array,
    kinds: Array,
    is_read: Array,
    asides: Array,
    partners: Array,
    aside_roots: Array,
    start: int,
    end: int,
) -> None:
    """Hang what is left out of [start, end) from the bunsetsu before it, or else the first one."""
    previous = -1
    word = start
    while word < end:
        following = word
        while following < end and not is_read[following]:
            following = partners[following] + 1 if asides[following] == following else following + 1
        if previous >= 0:
            host = owners[previous]
            # Inside a fixed expression, only its first word keeps the tree projective.
            if following < end and owners[following] == host and host < heads[following] < word:
                host = heads[following]
        elif following < end:
            host = owners[following]
        else:
            host = start
            while host + 1 < end and kinds[host] & WHITESPACE:
                host += 1
            ways[host] = ROOT
        while word < following:
            if asides[word] == word:
                heads[aside_roots[word]], ways[aside_roots[word]] = host, ASIDE
                word = partners[word]
            else:
                heads[word] = host
            word += 1
        previous = following
        word = following + 1


def sentence_starts(heads: Array) -> Array:
    """Whether each word is the first of a tree, where each tree's words stand together."""
    roots = np.full(len(heads), -1)
    _follow_heads(roots, heads)
    return np.diff(roots, prepend=-1) != 0


@in_place
def _follow_heads(roots: Array, heads: Array) -> None:
    for word in range(len(heads)):
        above = word
        while roots[above] < 0 and heads[above] != above:
            above = heads[above]
        root, below = above if roots[above] < 0 else roots[above], word
        while roots[below] < 0:
            roots[below] = root
            below = heads[below]
