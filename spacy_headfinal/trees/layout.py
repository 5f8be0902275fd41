"""Decides what the model reads.

Blanks and list markers are left out. An aside is taken out of its sentence and read as a block
of its own, so the words around it are parsed as if it were not there. What remains of each sure
sentence is one block.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import NO, UNDECIDED, YES, Array, in_place, inner
from ..kinds import (
    BLANK,
    BULLET,
    CLOSER,
    COMMA,
    DASH,
    EMOJI,
    EXCLAMATION,
    FUNCTION,
    LATIN,
    NUMBER,
    OPENER,
    PERIOD,
    PUNCTUATION,
    SPACED,
    STOP,
)
from .brackets import MAX_DEPTH, find_asides, pair_brackets
from .sentences import (
    break_at_line_ends,
    break_at_stops,
    ends_a_name,
    is_full_stop,
    word_after_stop,
)


class Layout(NamedTuple):
    """Arrays over all words of a batch, except `order` and `block_bounds`."""

    kinds: Array
    sentence_starts: Array  # YES, NO or UNDECIDED
    bunsetsu_starts: Array
    order: Array  # the words that the model reads, block by block
    block_bounds: Array  # offsets into `order`
    is_read: Array
    asides: Array  # the opener of the innermost aside around the word, or -1
    partners: Array  # of brackets
    reach: Array  # a bunsetsu that ends here has its head at or before this word
    floor: Array  # a bunsetsu that starts, stops or closes here has no dependent before this word


def lay_out(kinds: Array, sentence_starts: Array, bunsetsu_starts: Array, line_end: int) -> Layout:
    """Lay out a batch in which each text starts a sentence. The arguments are changed in place."""
    size, words = len(kinds), (kinds, sentence_starts, bunsetsu_starts)
    is_read, is_aside = np.empty(size, bool), np.zeros(size, bool)
    partners, stack = np.empty(size, np.int64), np.empty(MAX_DEPTH, np.int64)
    _find_sentences(*words, is_read, is_aside, partners, stack, line_end)
    asides, blocks = np.empty(size, np.int64), np.empty(size, np.int64)
    reach, floor = np.empty(size, np.int64), np.zeros(size, np.int64)
    _find_blocks(*words, is_read, is_aside, partners, asides, blocks, reach, floor)
    order, bounds = np.empty(size, np.int64), np.zeros(size + 1, np.int64)
    count = _sort_by_block(order, bounds, np.zeros(2 * size, np.int64), is_read, blocks)
    order = order[: bounds[count]]
    _constrain_bunsetsu(order, blocks, *words)
    return Layout(*words, order, bounds[: count + 1], is_read, asides, partners, reach, floor)


@inner
def _sentence_end(sentence_starts: Array, start: int) -> int:
    end = start + 1
    while end < len(sentence_starts) and sentence_starts[end] != YES:
        end += 1
    return end


@in_place
def _find_sentences(
    kinds: Array,
    sentence_starts: Array,
    bunsetsu_starts: Array,
    is_read: Array,
    is_aside: Array,
    partners: Array,
    stack: Array,
    line_end: int,
) -> None:
    size = len(kinds)
    for word in range(size):
        is_read[word] = not kinds[word] & BLANK
        if bunsetsu_starts[word] == NO and sentence_starts[word] == UNDECIDED:
            sentence_starts[word] = NO
    break_at_line_ends(kinds, sentence_starts, line_end)
    pair_brackets(partners, stack, kinds, sentence_starts)
    find_asides(is_aside, kinds, partners, bunsetsu_starts)
    for word in range(size):
        for inside in range(word + 1, partners[word] + 1):
            sentence_starts[inside] = NO
    start = 0
    while start < size:
        end = _sentence_end(sentence_starts, start)
        _keep_given_bunsetsu(kinds, is_aside, bunsetsu_starts, start, end)
        break_at_stops(kinds, partners, is_aside, sentence_starts, bunsetsu_starts, start, end)
        start = end


@in_place
def _find_blocks(
    kinds: Array,
    sentence_starts: Array,
    bunsetsu_starts: Array,
    is_read: Array,
    is_aside: Array,
    partners: Array,
    asides: Array,
    blocks: Array,
    reach: Array,
    floor: Array,
) -> None:
    """Name each word's block by a number, which sorts an aside after its sentence."""
    start = 0
    while start < len(kinds):
        end = _sentence_end(sentence_starts, start)
        _skip_list_markers(kinds, partners, is_aside, is_read, bunsetsu_starts, start, end)
        for word in range(start, end):
            blocks[word], asides[word], reach[word] = 2 * start, -1, len(kinds)
        for word in range(start, end):
            closer = partners[word]
            if is_aside[word]:
                is_read[word] = is_read[closer] = False
                for inside in range(word, closer + 1):
                    blocks[inside], asides[inside] = 2 * word + 1, word
                    if word < inside < closer:
                        bunsetsu_starts[inside] = UNDECIDED
            if closer > word:
                _fence(kinds, partners, is_aside, bunsetsu_starts, reach, floor, word)
        start = end


@inner
def _keep_given_bunsetsu(
    kinds: Array, is_aside: Array, bunsetsu_starts: Array, start: int, end: int
) -> None:
    """An aside joins the bunsetsu before it, so brackets that start a given one hold no aside."""
    has_words = False
    for word in range(start, end):
        if has_words and bunsetsu_starts[word] == YES:
            is_aside[word] = False
        has_words |= not kinds[word] & BLANK


@inner
def _skip_list_markers(
    kinds: Array,
    partners: Array,
    is_aside: Array,
    is_read: Array,
    bunsetsu_starts: Array,
    start: int,
    end: int,
) -> None:
    """Leave out the bullets and numbering that lead a sentence, provided that words follow."""
    while start < end and kinds[start] & BLANK:
        start += 1
    word = start
    while word < end:
        kind = kinds[word]
        following = kinds[word + 1] if word + 1 < end else 0
        is_numbering = kind & NUMBER and following & (PERIOD | CLOSER) and partners[word + 1] < 0
        if is_aside[word]:
            word = partners[word] + 1
        elif is_numbering and word + 2 < end and not kinds[word + 2] & NUMBER:
            word += 2
        elif (
            kind & BLANK
            or (kind & (BULLET | EMOJI) and not following & FUNCTION)
            or (kind & DASH and (kind & SPACED or not following & (NUMBER | DASH)))
        ):
            word += 1
        else:
            break
    if word == start:
        return
    is_given = word == end
    for later in range(start + 1, min(word + 1, end)):
        is_given |= bunsetsu_starts[later] == YES
    if is_given:
        is_aside[start] = False
        return
    marker = start
    while marker < word:
        is_read[marker] = False
        marker = partners[marker] + 1 if is_aside[marker] else marker + 1


@inner
def _fence(
    kinds: Array,
    partners: Array,
    is_aside: Array,
    bunsetsu_starts: Array,
    reach: Array,
    floor: Array,
    opener: int,
) -> None:
    """Keep arcs inside a quotation, and make each full sentence in it a subtree."""
    closer = partners[opener]
    for word in range(opener, closer):
        reach[word] = min(reach[word], closer)
    start = opener
    word = opener + 1
    while word < closer:
        if partners[word] > word:
            word = partners[word] + 1
        elif is_full_stop(kinds, word, opener + 1, closer):
            following = word_after_stop(kinds, partners, is_aside, word, closer)
            if following == closer or not ends_a_name(kinds, word, following, closer):
                for inside in range(start, following):
                    floor[inside] = max(floor[inside], start if inside < word else opener)
                    if inside < word:
                        reach[inside] = min(reach[inside], word)
                if following < closer and bunsetsu_starts[following] == UNDECIDED:
                    bunsetsu_starts[following] = YES
                start = following
            word = following
        else:
            word += 1
    if start > opener:
        for inside in range(start, closer + 1):
            floor[inside] = max(floor[inside], start if inside < closer else opener)


@in_place
def _sort_by_block(
    order: Array, bounds: Array, places: Array, is_read: Array, blocks: Array
) -> int:
    """List the words that are read and the bounds of their blocks, and count the blocks."""
    for word in range(len(blocks)):
        places[blocks[word]] += is_read[word]
    count = 0
    for block in range(len(places)):
        size, places[block] = places[block], bounds[count]
        if size:
            bounds[count + 1] = bounds[count] + size
            count += 1
    for word in range(len(blocks)):
        if is_read[word]:
            order[places[blocks[word]]] = word
            places[blocks[word]] += 1
    return count


@in_place
def _constrain_bunsetsu(
    order: Array, blocks: Array, kinds: Array, sentence_starts: Array, bunsetsu_starts: Array
) -> None:
    """Keep punctuation with the word that it belongs to."""
    has_words = False
    for position in range(len(order)):
        word = order[position]
        if position == 0 or blocks[word] != blocks[order[position - 1]]:
            has_words = False
        elif bunsetsu_starts[word] == UNDECIDED and (
            not has_words
            or kinds[word] & (COMMA | STOP | EXCLAMATION | CLOSER | EMOJI)
            or kinds[order[position - 1]] & OPENER
            or (kinds[word] & FUNCTION and kinds[order[position - 1]] & CLOSER)
            or _goes_on_in_latin(kinds, word)
        ):
            bunsetsu_starts[word] = sentence_starts[word] = NO
        has_words |= not kinds[word] & PUNCTUATION


@inner
def _goes_on_in_latin(kinds: Array, word: int) -> bool:
    """Whether only a `.` or `?` parts two Latin words, as in an address that was cut up."""
    if word < 2 or not kinds[word - 1] & (STOP | EXCLAMATION) or kinds[word - 1] & SPACED:
        return False
    return kinds[word] & kinds[word - 2] & LATIN != 0
