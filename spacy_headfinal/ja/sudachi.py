"""Sudachi's analysis as arrays."""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from ..arrays import Array, bounds_of, filled
from ..cache import TypeCache
from ..texts import Texts, span_keys
from . import characters, numerals, tags
from .entries import (
    LONGEST_INPUT,
    Entry,
    dictionary,
    entry_hash,
    joined_numeral,
    likeliest_entry,
    pack_entry,
    read_entry,
    unpack_entry,
)

# Morphemes this near the end of a window lack context, so the next window analyses them again.
_MARGIN = 100
# At each call, a tokenizer clears room for the longest text that it has had.
_SHORT = 200
# Results that wait to be read slow Sudachi down by more than larger groups would save.
_MORPHEMES_AT_ONCE = 128
# Each needs a result list of its own, and Sudachi is faster with one that it has used before.
_TEXTS_AT_ONCE = 16
_JOINED = 1 << 62  # in place of the id of a numeral, which no word has
_FIELDS = {"surface", "pos", "normalized_form", "dictionary_form", "reading_form", "split_a"}
# The dictionary numbers UniDic's words first, up to this one, and then those that Sudachi adds.
_LAST_OF_UNIDIC = "𥝱"


@cache
def _tag_trait(tag: str, inflection: str) -> int:
    return zlib.crc32((tag + inflection.partition(";")[2]).encode())


class Analyser:
    """Numbers each distinct word that it meets. Not safe to share between threads.

    All text that goes in has been through `characters.fold`. The morphemes are those of Sudachi's
    split mode A, except that `unidic_units` leaves UniDic's own words whole, as UD Japanese does.
    """

    def __init__(self, *, unidic_units: bool = True) -> None:
        from sudachipy import Morpheme, SplitMode

        words = dictionary()
        create = getattr(words, "tokenizer", None) or words.create  # renamed in 0.7
        self.unidic_units = unidic_units
        mode = "C" if unidic_units else "A"
        self._tokenize, self._tokenize_long = (create(mode, _FIELDS).tokenize for _ in range(2))
        self._lookup = words.lookup
        self._word_id, self._shortest = Morpheme.word_id, SplitMode.A
        self._last_id = max(map(self._word_id, self._lookup(_LAST_OF_UNIDIC)))
        self._lists = [self._tokenize("") for _ in range(_TEXTS_AT_ONCE)]
        self._found = self._tokenize("")
        self._line_end = list(self._tokenize("\n"))
        self.words = TypeCache((np.int64, (6,)), object, np.uint64, (np.int32, (3,)))

    @property
    def traits(self) -> Array:
        """By number: what the segmenter reads (see `words.features`)."""
        return self.words.columns[0]

    @property
    def entries(self) -> Array:
        """By number: for `unpack_entries`."""
        return self.words.columns[1]

    @property
    def hashes(self) -> Array:
        """By number: that of the entry."""
        return self.words.columns[2]

    def morphemes(self, texts: Texts) -> Array:
        """The numbers of the morphemes that make up the texts."""
        found: list[Any] = []
        groups, start, free = [], 0, self._lists.copy()
        for text in texts.parts:
            is_whole = len(text) <= LONGEST_INPUT and "\n" not in text
            for morphemes in (
                (self._analyse(text, free.pop()),) if is_whole else self._analyse_lines(text)
            ):
                found += morphemes
                if len(found) > _MORPHEMES_AT_ONCE or not free:
                    numbers, start = self._number_morphemes(found, texts, start)
                    groups.append(numbers)
                    found, free = [], self._lists.copy()
        numbers, _ = self._number_morphemes(found, texts, start)
        return self._join_numerals(np.concatenate([*groups, numbers]) if groups else numbers, texts)

    def _analyse(self, text: str, out: Any = None) -> Any:
        return (self._tokenize if len(text) <= _SHORT else self._tokenize_long)(text, out=out)

    def _analyse_lines(self, text: str) -> Iterator[Iterable[Any]]:
        for number, line in enumerate(text.split("\n")):
            if number:
                yield self._line_end
            start = 0
            while len(line) - start > LONGEST_INPUT:
                window = list(self._analyse(line[start : start + LONGEST_INPUT]))
                ends = list(accumulate(map(len, window)))
                last = bisect_left(ends, LONGEST_INPUT - _MARGIN)
                yield window[: last + 1]
                start += ends[last]
            yield self._analyse(line[start:])

    def _number_morphemes(self, found: list[Any], texts: Texts, start: int) -> tuple[Array, int]:
        """For the morphemes from the offset `start` on. Also gives the offset after them."""
        ids = array("Q", as_found := list(map(self._word_id, found)))
        if self.unidic_units and max(as_found, default=0) > self._last_id:
            self._split_added_words(found, ids)
        bounds = bounds_of(found, start)
        starts, ends = bounds[:-1], bounds[1:]
        numbers = self.number_spans(
            texts.whole,
            span_keys(texts.characters, starts, ends, np.frombuffer(ids, np.uint64)),
            starts,
            ends,
            lambda place, surface: read_entry(found[place], surface),
            ids,
        )
        return numbers, bounds[-1]

    def _split_added_words(self, found: list[Any], ids: array[int]) -> None:
        added = (np.frombuffer(ids, np.uint64) > self._last_id).nonzero()[0].tolist()
        for place in reversed(added):
            if parts := found[place].split(self._shortest):
                found[place : place + 1] = parts = list(parts)
                ids[place : place + 1] = array("Q", map(self._word_id, parts))

    def _join_numerals(self, numbers: Array, texts: Texts) -> Array:
        numbers, runs = numerals.merge_runs(numbers, self.words.columns[3], texts.bounds)
        if runs.size:
            places, starts, ends = runs
            ids = filled(len(places), _JOINED, np.uint64)
            keys = span_keys(texts.characters, starts, ends, ids)
            numbers[places] = self.number_spans(
                texts.whole, keys, starts, ends, lambda _, surface: joined_numeral(surface)
            )
        return numbers

    def number_spans(
        self,
        text: str,
        keys: Array,
        starts: Array,
        ends: Array,
        entry_of: Callable[[int, str], Entry],
        ids: Sequence[int] = (),
    ) -> Array:
        """`entry_of` is asked about each new word, with its place among the spans and its text.

        Morphemes come with their `ids` in the dictionary.
        """

        def describe(new: Array) -> Sequence[Any]:
            traits: list[int] = []
            entries, hashes, pieces = [], [], []
            for place, start, end in zip(new.tolist(), starts[new].tolist(), ends[new].tolist()):
                surface = text[start:end]
                entry = entry_of(place, surface)
                is_piece = bool(numerals.NUMERAL.fullmatch(surface))
                is_numeral = is_piece and entry.tag == tags.NUMERAL
                # Segmenters have learned that a numeral that is joined or respelled is a new word.
                is_unknown = not entry.reading or (is_numeral and entry.norm != surface)
                is_added = (is_numeral and is_unknown) or (bool(ids) and ids[place] > self._last_id)
                has_seams = is_added if self.unidic_units else len(surface) > 2
                traits += (
                    len(surface),
                    zlib.crc32(surface.encode()),
                    _tag_trait(entry.tag, entry.inflection),
                    is_unknown,
                    self._compound_seams(surface) if has_seams and len(surface) <= 16 else 0,
                    is_added,
                )
                entries.append(pack_entry(entry))
                hashes.append(entry_hash(entry))
                pieces.append((len(surface), is_numeral, is_piece))
            table = np.array(traits).reshape(len(new), -1)
            return table, entries, np.array(hashes, np.uint64), pieces

        return self.words.numbers(keys, describe)

    def _compound_seams(self, surface: str) -> int:
        """Bit k is set if the dictionary holds both sides of a cut at offset k."""
        lookup, out, seams = self._lookup, self._found, 0
        for k in range(1, len(surface)):
            left, right = surface[:k], surface[k:]
            # The longer side is the likelier to be missing.
            longer, shorter = (left, right) if len(left) > len(right) else (right, left)
            if lookup(longer, out=out) and lookup(shorter, out=out):
                seams |= 1 << k
        return seams

    def recut(self, word: str, last_morpheme: int) -> Entry:
        """The entry of a word that is not one of Sudachi's morphemes in its context.

        `last_morpheme` is the morpheme that ends where the word ends, or -1.
        """
        if len(word) > LONGEST_INPUT or characters.BLANK.fullmatch(word):
            return Entry(tags.tag_by_shape(word) or tags.COMMON_NOUN, "", word, word, "")
        alone = [read_entry(m, word) for m in self._analyse(word, self._found) if len(m)]
        last = unpack_entry(self.entries[last_morpheme]) if last_morpheme >= 0 else None
        is_tail = last is not None and self.traits[last_morpheme, 0] > len(word)
        return likeliest_entry(word, alone, last, is_tail=is_tail)
