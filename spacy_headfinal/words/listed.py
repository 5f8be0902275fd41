"""Makes each word of a user's list one token, wherever that tears no better word apart."""

from collections.abc import Sequence

import numpy as np

from ..arrays import NO, YES, Array, compiled, inner
from ..texts import Texts, extend_prefix
from .dictionary import build_trie, find_slot, word_slots
from .features import LENGTH, UNKNOWN

NOT_LISTED = -1
# How a character type takes a cut in the middle of what the segmenter saw as one word.
NEVER, RELUCTANTLY, READILY = range(3)


class WordFinder:
    def __init__(self, words: Sequence[str]) -> None:
        self._trie = build_trie(words)
        self._numbers = np.full(len(self._trie), NOT_LISTED, np.int32)
        self._numbers[word_slots(self._trie, words)] = np.arange(len(words))

    def impose(
        self,
        texts: Texts,
        cuts: Array,
        fixed_cuts: Array,
        looseness: Array,
        morphemes: Array,
        traits: Array,
    ) -> Array:
        """Change `cuts`, and give the number of the listed word that starts at each offset.

        `looseness` is NEVER, RELUCTANTLY or READILY for each code point of the basic plane.
        """
        finder, text = (self._trie, self._numbers), (texts.characters, texts.bounds)
        return _impose(*finder, *text, cuts, fixed_cuts, looseness, morphemes, traits)


@compiled
def _impose(
    trie: Array,
    numbers: Array,
    characters: Array,
    text_bounds: Array,
    cuts: Array,
    fixed_cuts: Array,
    looseness: Array,
    morphemes: Array,
    traits: Array,
) -> Array:
    size = len(characters)
    is_unknown = np.zeros(size + 1, np.bool_)
    position = 0
    for morpheme in morphemes:
        for _ in range(traits[morpheme, LENGTH]):
            is_unknown[position] = traits[morpheme, UNKNOWN]
            position += 1
    listed = np.full(size + 1, NOT_LISTED, np.int32)
    start = text = 0
    while start < size:
        while text_bounds[text] <= start:
            text += 1
        prefix, best_end = np.uint64(0), start
        for end in range(start + 1, text_bounds[text] + 1):
            prefix = extend_prefix(prefix, characters[end - 1])
            slot = find_slot(trie, prefix)
            if not trie[slot]:
                break
            if trie[slot] != prefix:
                continue
            fits = True
            for edge in (start, end):
                if fits and cuts[edge] != YES:
                    fits = fixed_cuts[edge] != NO and _may_cut(
                        characters, cuts, looseness, is_unknown, edge, start, end
                    )
            if fits:
                listed[start], best_end = numbers[slot], end
        if best_end > start:
            for inside in range(start + 1, best_end):
                cuts[inside] = NO
            cuts[start] = cuts[best_end] = YES
        start = max(best_end, start + 1)
    return listed


@inner
def _may_cut(
    characters: Array,
    cuts: Array,
    looseness: Array,
    is_unknown: Array,
    edge: int,
    start: int,
    end: int,
) -> bool:
    """Whether a listed word from `start` to `end` may cut, at `edge`, the word that lies there."""
    first, last = edge, edge
    while cuts[first] != YES and edge - first < 64:
        first -= 1
    while cuts[last] != YES and last - edge < 64:
        last += 1
    before, after = (
        looseness[min(characters[edge - 1], 0xFFFF)],
        looseness[min(characters[edge], 0xFFFF)],
    )
    if before == NEVER and after == NEVER:
        return False
    if is_unknown[edge]:
        # A guessed word gives way to a substantial entry that leaves a substantial remainder.
        left_over = edge - first if edge == start else last - edge
        return end - start >= 4 and (left_over >= 2 or before != after)
    return end - start > max(2, last - first) and READILY in (before, after)


@compiled
def words_to_describe(
    listed: Array, bounds: Array, codes: Array, traits: Array, is_described: Array
) -> Array:
    """The listed words that have a description, or are no known morpheme (see `match_morphemes`).

    A bare entry leaves alone a word that the analyser knows, since that also sees its context.
    """
    wanted = np.zeros(len(codes), np.bool_)
    for word in range(len(codes)):
        entry, code = listed[bounds[word]], codes[word]
        wanted[word] = entry != NOT_LISTED and (
            is_described[entry] or code < 0 or traits[code, UNKNOWN] != 0
        )
    return wanted.nonzero()[0]
