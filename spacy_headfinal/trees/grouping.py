"""From the model's word scores to sentences, bunsetsu and each word's role in its bunsetsu."""

from typing import NamedTuple

import numpy as np

from ..arrays import NO, UNDECIDED, YES, Array, in_place, inner
from ..kinds import EMOJI, FUNCTION, PUNCTUATION

MAX_BUNSETSU = 100  # in one search, which is cubic
_SHORTEST_PIECE = 8
HEAD_ROLE = 0
# The rows of a table of penalties for the roles, by where and what the word is.
BEFORE_HEAD, BOUND_BEFORE_HEAD, AFTER_HEAD, MARK_AFTER_HEAD = range(4)
# Likewise for the labels of a bunsetsu's arc.
ENDS_AFTER_HEAD, ENDS_IN_HEAD, ENDS_IN_BOUND_HEAD = range(3)
_NEVER = 1e6


class Groups(NamedTuple):
    """Words cut into bunsetsu, and bunsetsu into pieces.

    A piece is a sentence, or part of one that is too long to search whole. Values for arcs are
    kept in flat arrays that list, for each bunsetsu, every later bunsetsu of its piece.
    """

    bounds: Array  # (bunsetsu + 1,) word offsets
    piece_bounds: Array  # (pieces + 1,) bunsetsu offsets
    arc_bounds: Array  # (bunsetsu + 1,) offsets into the arrays for arcs
    endings: Array  # (bunsetsu,) the last word that is not punctuation


def group_words(
    kinds: Array,
    block_bounds: Array,
    bunsetsu_starts: Array,
    sentence_starts: Array,
    scores: Array,
) -> Groups:
    """Follow the given starts, and elsewhere `scores`, whose first columns are their logits."""
    starts, pieces = np.zeros(len(kinds), bool), np.zeros(len(kinds), bool)
    size, n_pieces = _choose_starts(
        starts, pieces, block_bounds, bunsetsu_starts, sentence_starts, scores
    )
    groups = Groups(
        np.zeros(size + 1, np.int64),
        np.zeros(n_pieces + 1, np.int64),
        np.zeros(size + 1, np.int64),
        np.empty(size, np.int64),
    )
    _fill_groups(*groups, kinds, starts, pieces)
    return groups


@in_place
def _choose_starts(
    starts: Array,
    pieces: Array,
    block_bounds: Array,
    bunsetsu_starts: Array,
    sentence_starts: Array,
    scores: Array,
) -> tuple[int, int]:
    """Mark the first words of bunsetsu and of pieces, and count each."""
    size = n_pieces = 0
    for block in range(len(block_bounds) - 1):
        word, end = block_bounds[block], block_bounds[block + 1]
        is_due, count, likeliest, best = True, 0, word, -np.inf
        while word < end:
            given, sentence = bunsetsu_starts[word], sentence_starts[word]
            if is_due or sentence == YES or given == YES or (given != NO and scores[word, 0] > 0):
                size += not starts[word]  # a long piece is gone over again
                starts[word] = True
                if is_due or sentence == YES or (sentence == UNDECIDED and scores[word, 1] > 0):
                    n_pieces += 1
                    pieces[word] = True
                    is_due, count, likeliest, best = False, 0, word, -np.inf
                score = scores[word, 1] - (_NEVER if sentence == NO else 0.0)
                if count >= _SHORTEST_PIECE and not score < best:
                    likeliest, best = word, score
                count += 1
                if count > MAX_BUNSETSU:
                    word, is_due = likeliest, True
                    continue
            word += 1
    return size, n_pieces


@in_place
def _fill_groups(
    bounds: Array,
    piece_bounds: Array,
    arc_bounds: Array,
    endings: Array,
    kinds: Array,
    starts: Array,
    pieces: Array,
) -> None:
    size = n_pieces = 0
    for word in range(len(starts)):
        size += starts[word]
        n_pieces += pieces[word]
        bounds[size], piece_bounds[n_pieces] = word + 1, size
    for piece in range(n_pieces):
        for bunsetsu in range(piece_bounds[piece], piece_bounds[piece + 1]):
            arc_bounds[bunsetsu + 1] = arc_bounds[bunsetsu] + piece_bounds[piece + 1] - 1 - bunsetsu
            word = bounds[bunsetsu + 1] - 1
            while word > bounds[bunsetsu] and kinds[word] & PUNCTUATION:
                word -= 1
            endings[bunsetsu] = word


def choose_roles(
    kinds: Array, is_bound: Array, bounds: Array, scores: Array, first: int, penalties: Array
) -> tuple[Array, Array, Array]:
    """Each word's best role and part of speech, and the one head word of each bunsetsu.

    The roles' logits start at the column `first`, and those of the parts of speech follow.
    penalties: (4, roles), see BEFORE_HEAD.
    """
    if scores.shape[1] <= first + penalties.shape[1]:
        raise ValueError("the weights do not fit the roles")
    size = len(kinds)
    chosen = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(len(bounds) - 1, np.int64)
    before = np.empty(size, np.int64)
    free = np.zeros((1, scores.shape[1] - first - penalties.shape[1]), np.float32)
    _choose_roles(*chosen, before, kinds, is_bound, bounds, scores, first, penalties, free)
    return chosen


@in_place
def _choose_roles(
    roles: Array,
    pos: Array,
    head_words: Array,
    before: Array,
    kinds: Array,
    is_bound: Array,
    bounds: Array,
    scores: Array,
    first: int,
    penalties: Array,
    no_penalties: Array,
) -> None:
    for word in range(len(kinds)):
        side = BOUND_BEFORE_HEAD if is_bound[word] else BEFORE_HEAD
        before[word] = _best_column(scores, word, first, penalties, side)
        side = MARK_AFTER_HEAD if kinds[word] & PUNCTUATION else AFTER_HEAD
        roles[word] = _best_column(scores, word, first, penalties, side)
        pos[word] = _best_column(scores, word, first + penalties.shape[1], no_penalties, 0)
    for bunsetsu in range(len(bounds) - 1):
        start, end = bounds[bunsetsu], bounds[bunsetsu + 1]
        has_content = False
        for word in range(start, end):
            has_content |= not kinds[word] & (PUNCTUATION | FUNCTION)
        head, best, gain_before = start, -np.inf, 0.0
        for word in range(start, end):
            is_mark = kinds[word] & PUNCTUATION
            # Every total is measured against "all words come after the head".
            as_after = scores[word, first + roles[word]]
            total = gain_before + scores[word, first + HEAD_ROLE] - as_after
            if is_mark and (has_content or not kinds[word] & EMOJI):
                total -= _NEVER
            elif not has_content and kinds[start] & EMOJI and word > start:
                total -= _NEVER / 2
            if total > best:
                head, best = word, total
            gain_before += scores[word, first + before[word]] - as_after
        for word in range(start, head):
            roles[word] = before[word]
        roles[head] = HEAD_ROLE
        head_words[bunsetsu] = head


def choose_labels(
    is_bound: Array, bounds: Array, head_words: Array, scores: Array, penalties: Array
) -> Array:
    """The best label for each bunsetsu's arc. penalties: (3, labels), see ENDS_AFTER_HEAD."""
    if scores.shape[1] != penalties.shape[1]:
        raise ValueError("the weights do not fit the labels")
    labels = np.empty(len(head_words), np.int64)
    _choose_labels(labels, is_bound, bounds, head_words, scores, penalties)
    return labels


@in_place
def _choose_labels(
    labels: Array,
    is_bound: Array,
    bounds: Array,
    head_words: Array,
    scores: Array,
    penalties: Array,
) -> None:
    for bunsetsu in range(len(head_words)):
        word, case = head_words[bunsetsu], ENDS_AFTER_HEAD
        if word == bounds[bunsetsu + 1] - 1:
            case = ENDS_IN_BOUND_HEAD if is_bound[word] else ENDS_IN_HEAD
        labels[bunsetsu] = _best_column(scores, bunsetsu, 0, penalties, case)


@inner
def _best_column(scores: Array, item: int, first: int, penalties: Array, case: int) -> int:
    """Counted from `first`. Adding minus infinity rules a column out without a branch."""
    chosen, best = 0, np.float32(-np.inf)
    for column in range(penalties.shape[1]):
        score = scores[item, np.uint64(first + column)] + penalties[case, column]
        chosen, best = (column, score) if score > best else (chosen, best)
    return chosen
