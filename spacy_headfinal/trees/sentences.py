"""The sentence boundaries that need no model: line ends and full stops."""

from ..arrays import NO, UNDECIDED, YES, Array, inner
from ..kinds import (
    BLANK,
    BULLET,
    CASE,
    CLOSER,
    COMMA,
    EMOJI,
    FUNCTION,
    LATIN,
    OPENER,
    PERIOD,
    PREDICATE,
    PUNCTUATION,
    STOP,
)


@inner
def break_at_line_ends(kinds: Array, sentence_starts: Array, line_end: int) -> None:
    """Start a sentence at the first word after each blank of the kind `line_end`."""
    has_words = is_due = False
    for word in range(len(kinds)):
        if sentence_starts[word] == YES:
            has_words = is_due = False
        if not kinds[word] & BLANK:
            if is_due and sentence_starts[word] == UNDECIDED:
                sentence_starts[word] = YES
            has_words, is_due = True, False
        elif has_words and kinds[word] & line_end:
            is_due = True


@inner
def is_full_stop(kinds: Array, word: int, start: int, end: int) -> bool:
    """Whether a word in [start, end) is a stop, and no part of an abbreviation or an ellipsis."""
    if not kinds[word] & PERIOD:
        return kinds[word] & STOP != 0
    if word == start or kinds[word - 1] & (LATIN | PERIOD):
        return False
    return word + 1 == end or not kinds[word + 1] & PERIOD


@inner
def word_after_stop(kinds: Array, partners: Array, is_aside: Array, stop: int, end: int) -> int:
    """Where the next sentence would start, past whatever trails the stop; `end` if nowhere."""
    word = stop + 1
    while word < end:
        kind = kinds[word]
        if is_aside[word]:
            word = partners[word]
        elif not kind & (BLANK | PUNCTUATION) or (kind & (OPENER | BULLET) and not kind & EMOJI):
            break
        word += 1
    return word


@inner
def ends_a_name(kinds: Array, stop: int, following: int, end: int) -> bool:
    """Whether the stop stands between a noun and its particle."""
    if stop == 0 or kinds[stop - 1] & (PREDICATE | FUNCTION) or not kinds[following] & CASE:
        return False
    return following + 1 < end and not kinds[following + 1] & (COMMA | FUNCTION)


@inner
def break_at_stops(
    kinds: Array,
    partners: Array,
    is_aside: Array,
    sentence_starts: Array,
    bunsetsu_starts: Array,
    start: int,
    end: int,
) -> None:
    """Start a sentence after each full stop of [start, end) that no brackets enclose."""
    while end > start and kinds[end - 1] & (BLANK | PUNCTUATION):
        end -= 1
    has_words = False
    word = start
    while word < end:
        is_stop = is_full_stop(kinds, word, start, end)
        is_quoted = partners[word] > word
        if is_quoted:
            closer = partners[word]
            is_stop = not is_aside[word] and is_full_stop(kinds, closer - 1, word, closer)
            has_words |= not is_aside[word]
            word = closer
        has_words |= not kinds[word] & (BLANK | PUNCTUATION)
        if not (is_stop and has_words):
            word += 1
            continue
        following = word_after_stop(kinds, partners, is_aside, word, end)
        if following >= end:
            break
        for trailing in range(word + 1, following):
            sentence_starts[trailing] = NO
        if sentence_starts[following] == UNDECIDED:
            if is_quoted:
                goes_on = kinds[following] & FUNCTION or kinds[following - 1] & COMMA
            else:
                goes_on = not kinds[following - 1] & CLOSER and ends_a_name(
                    kinds, word, following, end
                )
                if goes_on and bunsetsu_starts[following] == UNDECIDED:
                    bunsetsu_starts[following] = NO
            sentence_starts[following] = NO if goes_on else YES
            has_words = goes_on != 0
        word = following
