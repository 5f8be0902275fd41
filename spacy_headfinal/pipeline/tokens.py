"""The words of a batch of texts as arrays, from which Docs or output are made."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array, compiled
from ..ja import tags
from ..ja.characters import IS_SPACE
from ..ja.sudachi import Entry, unpack_entry
from ..texts import Texts, span_keys
from .tagger import Tagged

_LINE_BREAK = Entry(tags.SPACE, "", "\n", "\n", "")
_WRAP = -1  # in place of an entry's number
_SPACE = ord(" ")


class Tokens(NamedTuple):
    """As spaCy has them: one space after a token is a flag, and other whitespace is a token."""

    texts: Texts
    doc_bounds: Array  # (texts + 1,) token offsets
    starts: Array  # in `texts.whole`
    ends: Array
    spaces: Array
    keys: Array  # alike for tokens with the same text and entry
    numbers: Array  # rows of `entries`
    entries: Array

    @classmethod
    def of(cls, texts: Texts, bounds: Array, tagged: Tagged) -> "Tokens":
        """`bounds` are those of the tagged words, as offsets in `texts`."""
        arrays = _split_off_spaces(
            texts.characters, texts.bounds, bounds, tagged.numbers, tagged.hashes, IS_SPACE
        )
        return cls(texts, *arrays, tagged.entries)

    def describe(self, tokens: Array) -> Iterator[tuple[str, Entry]]:
        """The text and the entry of some tokens."""
        text, entries = self.texts.whole, self.entries
        for start, end, number in zip(
            self.starts[tokens].tolist(), self.ends[tokens].tolist(), self.numbers[tokens].tolist()
        ):
            yield text[start:end], _LINE_BREAK if number == _WRAP else unpack_entry(entries[number])


@compiled
def _split_off_spaces(
    characters: Array,
    text_bounds: Array,
    bounds: Array,
    numbers: Array,
    hashes: Array,
    is_space: Array,
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """A word may end in the line break of a wrap, which becomes a token of its own."""
    room = 2 * len(numbers)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    spaces, sources = np.zeros(room, np.bool_), np.empty(room, np.int64)
    doc_bounds = np.zeros(len(text_bounds), np.int64)
    count = word = 0
    for doc in range(len(text_bounds) - 1):
        while bounds[word] < text_bounds[doc + 1]:
            start, end, number = bounds[word], bounds[word + 1], numbers[word]
            rest = end
            while rest > start and is_space[min(characters[rest - 1], len(is_space) - 1)]:
                rest -= 1
            if rest > start:
                starts[count], ends[count], sources[count] = start, rest, number
                count, number = count + 1, _WRAP
            has_host = count > doc_bounds[doc] and not spaces[count - 1]
            if rest < end and has_host and characters[rest] == _SPACE:
                spaces[count - 1] = True
                rest += 1
            if rest < end:
                starts[count], ends[count], sources[count] = rest, end, number
                count += 1
            word += 1
        doc_bounds[doc + 1] = count
    seeds = np.zeros(count, np.uint64)
    for token in range(count):
        if sources[token] != _WRAP:
            seeds[token] = hashes[sources[token]]
    keys = span_keys(characters, starts[:count], ends[:count], seeds)
    return doc_bounds, starts[:count], ends[:count], spaces[:count], keys, sources[:count]
