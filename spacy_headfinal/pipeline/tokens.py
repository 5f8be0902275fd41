"""The words of a batch of texts as arrays, from which Docs or output are made."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array, distinct, in_place
from ..ja import tags
from ..ja.characters import IS_SPACE
from ..ja.entries import Entry, entry_hash, pack_entry, unpack_entries
from ..texts import Texts, span_key, span_keys
from .tagger import Tagged

_LINE_BREAK = pack_entry(Entry(tags.SPACE, "", "\n", "\n", ""))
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
    def of(cls, texts: Texts, bounds: Array, tagged: Tagged) -> Tokens:
        """`bounds` are those of the tagged words, as offsets in `texts`."""
        room = 2 * len(tagged.numbers)
        found, spaces = np.empty((4, room), np.int64), np.zeros(room, bool)
        doc_bounds = np.zeros(len(texts.bounds), np.int64)
        words = texts.characters, texts.bounds, bounds, tagged.numbers, tagged.hashes
        count = _split_off_spaces(found, spaces, doc_bounds, *words, IS_SPACE)
        found, spaces = found[:, :count].copy(), spaces[:count]  # which frees the spare room
        keys = found[3].view(np.uint64)
        return cls(texts, doc_bounds, found[0], found[1], spaces, keys, found[2], tagged.entries)

    def with_own_entries(self) -> Tokens:
        """Without the entries of other words, which another process would have no use for."""
        used, places = distinct(self.numbers.clip(0))
        numbers = np.where(self.numbers == _WRAP, _WRAP, places)
        return self._replace(numbers=numbers, entries=self.entries[used])

    def with_entries(self, tokens: Array, entries: list[Entry]) -> Tokens:
        """A copy in which some tokens have other entries."""
        own, keys = self.with_own_entries(), self.keys.copy()
        own.numbers[tokens] = len(own.entries) + np.arange(len(entries))
        hashes = np.array(list(map(entry_hash, entries)), np.uint64)
        spans = self.starts[tokens], self.ends[tokens]
        keys[tokens] = span_keys(self.texts.characters, *spans, hashes)
        packed = np.fromiter(map(pack_entry, entries), object, len(entries))
        return own._replace(keys=keys, entries=np.concatenate((own.entries, packed)))

    def parts(self, enough: int) -> Iterator[Tokens]:
        """Runs of whole texts. Each ends with the text that brings it to `enough` characters."""
        bounds, first = self.texts.bounds, 0
        while first < len(bounds) - 1:
            last = min(int(bounds.searchsorted(bounds[first] + enough)), len(bounds) - 1)
            yield self._of_texts(first, last)
            first = last

    def _of_texts(self, first: int, last: int) -> Tokens:
        """Character offsets still count in the same `texts.whole`."""
        texts, edges = self.texts, self.doc_bounds[first : last + 1]
        texts = texts._replace(parts=texts.parts[first:last], bounds=texts.bounds[first : last + 1])
        by_token = (column[edges[0] : edges[-1]] for column in self[2:-1])
        return Tokens._make((texts, edges - edges[0], *by_token, self.entries))

    def describe(self, tokens: Array) -> list[list[str]]:
        """For some tokens, a column of their texts and one for each field of their entries."""
        spans = map(slice, self.starts[tokens].tolist(), self.ends[tokens].tolist())
        entries, numbers = self.entries, self.numbers[tokens].tolist()
        packed = [_LINE_BREAK if number == _WRAP else entries[number] for number in numbers]
        return [list(map(self.texts.whole.__getitem__, spans)), *unpack_entries(packed)]


@in_place
def _split_off_spaces(
    found: Array,
    spaces: Array,
    doc_bounds: Array,
    characters: Array,
    text_bounds: Array,
    bounds: Array,
    numbers: Array,
    hashes: Array,
    is_space: Array,
) -> int:
    """Count the tokens, and note the start, end, entry and key of each in the rows of `found`.

    A word may end in the line break of a wrap, which becomes a token of its own.
    """
    count = word = 0
    for doc in range(len(text_bounds) - 1):
        while bounds[word] < text_bounds[doc + 1]:
            start, end, number = bounds[word], bounds[word + 1], numbers[word]
            rest = end
            while rest > start and is_space[min(characters[rest - 1], len(is_space) - 1)]:
                rest -= 1
            if rest > start:
                found[0, count], found[1, count], found[2, count] = start, rest, number
                count, number = count + 1, _WRAP
            has_host = count > doc_bounds[doc] and not spaces[count - 1]
            if rest < end and has_host and characters[rest] == _SPACE:
                spaces[count - 1] = True
                rest += 1
            if rest < end:
                found[0, count], found[1, count], found[2, count] = rest, end, number
                count += 1
            word += 1
        doc_bounds[doc + 1] = count
    for token in range(count):
        seed = np.uint64(0) if found[2, token] == _WRAP else hashes[found[2, token]]
        found[3, token] = span_key(characters, found[0, token], found[1, token], seed)
    return count
