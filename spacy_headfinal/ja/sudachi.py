"""Sudachi's analysis as arrays, and dictionary entries for words that it cuts differently."""

import json
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Table
from ..names import levels
from . import characters, tags

# Sudachi takes 65,535 bytes after its own normalisation, which turns a character into 33 at most.
_WINDOW = 1900
# Morphemes this near the end of a window lack context, so the next window analyses them again.
_MARGIN = 100
_FIELDS = {"surface", "pos", "normalized_form", "dictionary_form", "reading_form"}
# The default plugins, less the one that swallows a bracketed reading into the word before it.
_INPUT_PLUGINS = [
    {"class": "com.worksap.nlp.sudachi.DefaultInputTextPlugin"},
    {
        "class": "com.worksap.nlp.sudachi.ProlongedSoundMarkPlugin",
        "prolongedSoundMarks": ["ー", "-", "⁓", "〜", "〰"],
        "replacementSymbol": "ー",
    },
]


class Entry(NamedTuple):
    """A word's attributes, spelled as spaCy's Japanese tokenizer spells them."""

    tag: str
    inflection: str
    lemma: str
    norm: str
    reading: str  # empty for words that the dictionary lacks


@cache
def _dictionary() -> Any:
    from sudachipy import Dictionary

    return Dictionary(config=json.dumps({"inputTextPlugin": _INPUT_PLUGINS}))


@cache
def _tag_and_inflection(pos_id: int) -> tuple[str, str]:
    pos = _dictionary().pos_of(pos_id)
    return "-".join(p for p in pos[:4] if p != "*"), ";".join(p for p in pos[4:] if p != "*")


def _entry(morpheme: Any, surface: str) -> Entry:
    tag, inflection = _tag_and_inflection(morpheme.part_of_speech_id())
    reading = morpheme.reading_form()
    # SudachiPy 0.6 does not count the katakana and numerals that it has joined as unknown.
    may_be_joined = (reading == surface or tag == tags.NUMERAL) and len(surface) > 1
    if morpheme.is_oov() or (may_be_joined and not _dictionary().lookup(surface)):
        tag, reading = tags.tag_by_shape(surface) or tag, ""
    # Most lemmas and norms repeat the surface, and entries are cached, so they share its string.
    lemma, norm = morpheme.dictionary_form(), morpheme.normalized_form()
    lemma = surface if lemma in ("", surface) else lemma
    return Entry(tag, inflection, lemma, surface if norm in ("", surface) else norm, reading)


def _entries(word: str) -> list[Entry]:
    return [_entry(m, word) for m in _dictionary().lookup(word)] if len(word) <= _WINDOW else []


def known_tags(word: str) -> set[str]:
    """Those of the dictionary, or that of a number, symbol or address, which need no entry."""
    return {entry.tag for entry in _entries(word)} or set(filter(None, [tags.tag_by_shape(word)]))


def entry_with_tag(word: str, tag: str) -> Entry:
    """The dictionary's entry under a tag or its first levels, or else a new one. "" is any tag."""
    for entry in _entries(word):
        if not tag or tag in levels(entry.tag):
            return entry
    tag = tags.completed(tag) if tag in tags.TAG_LEVELS else tag or tags.PROPER_NOUN
    return Entry(tag, f";{tags.FINAL_FORM}" if tags.inflects(tag) else "", word, word, "")


class Analyser:
    """Numbers each distinct word that it meets. Not safe to share between threads.

    `entries[number]` describes the word, and `traits.rows[number]` is what the segmenter reads
    (see `words.features`). All text that goes in has been through `characters.fold`.
    """

    def __init__(self) -> None:
        dictionary = _dictionary()
        create = getattr(dictionary, "tokenizer", None) or dictionary.create  # renamed in 0.7
        self._tokenize = create("A", _FIELDS).tokenize
        self._lookup = dictionary.lookup
        self._analysis = self._tokenize("")
        self._found = self._tokenize("")
        self._numbers: dict[tuple[Any, ...], int] = {}
        self.entries: list[Entry] = []
        self.traits = Table(5, np.int64)

    def keep_first(self, count: int) -> None:
        """Forget the later words. Whoever holds the old `entries` can go on using them."""
        self._numbers = dict(islice(self._numbers.items(), count))
        self.entries, self.traits = self.entries[:count], self.traits.first(count)

    def morphemes(self, text: str) -> Array:
        """The numbers of the morphemes that make up the text, in Sudachi's split mode A."""
        if len(text) <= _WINDOW and "\n" not in text:
            return np.array(self._analyse(text), np.int64)
        return np.concatenate([*self._analyse_lines(text)])

    def _analyse_lines(self, text: str) -> Iterator[Array]:
        line_end = np.array(self._analyse("\n"), np.int64)
        for number, line in enumerate(text.split("\n")):
            if number:
                yield line_end
            start = 0
            while len(line) - start > _WINDOW:
                window = np.array(self._analyse(line[start : start + _WINDOW]), np.int64)
                ends = self.traits.rows[window, 0].cumsum()
                kept = int(ends.searchsorted(_WINDOW - _MARGIN)) + 1
                yield window[:kept]
                start += int(ends[kept - 1])
            yield np.array(self._analyse(line[start:]), np.int64)

    def _analyse(self, text: str) -> list[int]:
        known = self._numbers.get
        return [
            number
            if (number := known((m.raw_surface(), m.word_id()))) is not None
            else self._add(m)
            for m in self._tokenize(text, out=self._analysis)
        ]

    def _add(self, morpheme: Any) -> int:
        surface = morpheme.raw_surface()
        return self._number((surface, morpheme.word_id()), surface, _entry(morpheme, surface))

    def _number(self, key: tuple[Any, ...], surface: str, entry: Entry) -> int:
        form = entry.inflection.partition(";")[2]
        tag = zlib.crc32((entry.tag + form).encode())
        seams = self._compound_seams(surface) if 3 <= len(surface) <= 16 else 0
        self.traits.append(
            (len(surface), zlib.crc32(surface.encode()), tag, not entry.reading, seams)
        )
        self._numbers[key] = number = len(self.entries)
        self.entries.append(entry)
        return number

    def _compound_seams(self, surface: str) -> int:
        """Bit k is set if the dictionary holds both sides of a cut at offset k."""
        lookup, out = self._lookup, self._found
        return sum(
            1 << k
            for k in range(1, len(surface))
            if lookup(surface[:k], out=out) and lookup(surface[k:], out=out)
        )

    def recut(self, word: str, last_morpheme: int) -> int:
        """The number of a word that is not one of Sudachi's morphemes in its context.

        `last_morpheme` is the morpheme that ends where the word ends, or -1.
        """
        context = self.entries[last_morpheme][:2] if last_morpheme >= 0 else ("", "")
        is_tail = last_morpheme >= 0 and self.traits.rows[last_morpheme, 0] > len(word)
        key = (word, *context, is_tail)
        if key in self._numbers:
            return self._numbers[key]
        return self._number(key, word, self._best_entry(word, *context, is_tail))

    def number_of(self, key: tuple[Any, ...], word: str, describe: Callable[[Any], Entry]) -> int:
        """The number of a word that the caller describes. `key` is the argument of `describe`."""
        return (
            self._numbers[key] if key in self._numbers else self._number(key, word, describe(key))
        )

    def _best_entry(self, word: str, tag: str, inflection: str, is_tail: bool) -> Entry:
        if len(word) > _WINDOW or characters.BLANK.fullmatch(word):
            return Entry(tags.tag_by_shape(word) or tags.COMMON_NOUN, "", word, word, "")
        alone = [_entry(m, word) for m in self._tokenize(word, out=self._found) if len(m)]
        choices = alone[:1] if len(alone) == 1 else []
        choices += [_entry(m, word) for m in self._lookup(word, out=self._found)]
        if not choices:
            guess = tags.tag_by_shape(word) or tags.tag_of_compound(tag or alone[-1].tag)
            if tags.inflects(guess) and not inflection:  # it ends inside a morpheme
                guess = tags.COMMON_NOUN
            return Entry(guess, inflection if tags.inflects(guess) else "", word, word, "")
        form = inflection.partition(";")[2]
        return max(
            choices,
            key=lambda entry: (
                bool(form) and entry.inflection.endswith(form),
                is_tail and len(word) == 1 and tags.is_noun_suffix(entry.tag, tag),
                tags.main_class(entry.tag) == tags.main_class(tag),
            ),
        )
