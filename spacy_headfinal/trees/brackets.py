"""Pairs brackets, and finds those that hold an aside."""

from ..arrays import YES, Array, inner
from ..kinds import BLANK, BRACKET_SHIFT, CLOSER, OPENER, ROUND

# Past these limits a bracket counts as never closed, so that a stray one cannot join a whole text.
MAX_BRACKETED_WORDS = 400
MAX_DEPTH = 8


@inner
def pair_brackets(partners: Array, stack: Array, kinds: Array, sentence_starts: Array) -> None:
    """Note each word's partner in its sentence, or -1. `stack` has room for MAX_DEPTH.

    A mark that can both open and close keeps, in `kinds`, only the part that it plays.
    """
    depth = 0
    for word in range(len(kinds)):
        if sentence_starts[word] == YES:
            depth = 0
        kind, partners[word] = kinds[word], -1
        if kind & CLOSER:
            level = depth - 1
            while level >= 0 and kinds[stack[level]] >> BRACKET_SHIFT != kind >> BRACKET_SHIFT:
                level -= 1
            if level >= 0 and word - stack[level] <= MAX_BRACKETED_WORDS:
                partners[word], partners[stack[level]] = stack[level], word
                kinds[word] &= ~OPENER
                depth = level
                continue
        if kind & OPENER:
            kinds[word] &= ~CLOSER
            if depth == MAX_DEPTH:
                depth -= 1
                for level in range(depth):
                    stack[level] = stack[level + 1]
            stack[depth] = word
            depth += 1


@inner
def find_asides(is_aside: Array, kinds: Array, partners: Array, bunsetsu_starts: Array) -> None:
    """Mark each round opener that has words of its own and no given bunsetsu inside."""
    for opener in range(len(kinds)):
        closer = partners[opener]
        if closer < opener or not kinds[opener] & ROUND:
            continue
        word = opener + 1
        while word < closer and not is_aside[opener]:
            if kinds[word] & ROUND and partners[word] > word:
                word = partners[word]
            elif not kinds[word] & BLANK:
                is_aside[opener] = True
            word += 1
        for word in range(opener + 1, closer + 1):
            if bunsetsu_starts[word] == YES:
                is_aside[opener] = False
