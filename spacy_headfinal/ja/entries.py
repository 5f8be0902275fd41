"""Sudachi's dictionary, and a word's entry in it."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from spacy.strings import get_string_id

from ..names import levels
from . import characters, numerals, tags

# Sudachi takes 65,535 bytes after its own normalisation, which turns a character into 33 at most.
LONGEST_INPUT = 1900
# The default plugins, less the one that swallows a bracketed reading into the word before it.
_INPUT_PLUGINS = [
    {"class": "com.worksap.nlp.sudachi.DefaultInputTextPlugin"},
    {
        "class": "com.worksap.nlp.sudachi.ProlongedSoundMarkPlugin",
        "prolongedSoundMarks": ["ー", "-", "⁓", "〜", "〰"],
        "replacementSymbol": "ー",
    },
]
# The default ones, less the one that `numerals` stands in for.
_PATH_PLUGINS = [
    {
        "class": "com.worksap.nlp.sudachi.JoinKatakanaOovPlugin",
        "oovPOS": [*tags.COMMON_NOUN.split("-"), "*", "*", "*"],
        "minLength": 3,
    }
]


class Entry(NamedTuple):
    """A word's attributes, spelled as spaCy's Japanese tokenizer spells them."""

    tag: str
    inflection: str
    lemma: str
    norm: str
    reading: str  # empty for words that the dictionary lacks


# Entries are cached as one string each, which takes half the memory of a tuple of strings and
# gives the garbage collector nothing to visit. No text that we take holds a surrogate.
_SEPARATOR = "\ud800"
pack_entry = _SEPARATOR.join


def unpack_entries(packed: Iterable[str]) -> list[list[str]]:
    """A column for each field of `Entry`."""
    fields = joined.split(_SEPARATOR) if (joined := _SEPARATOR.join(packed)) else []
    return [fields[place :: len(Entry._fields)] for place in range(len(Entry._fields))]


def unpack_entry(packed: str) -> Entry:
    return Entry._make(packed.split(_SEPARATOR))


def entry_hash(entry: Entry) -> int:
    """The same in every process."""
    return get_string_id("\t".join(entry))


@cache
def dictionary() -> Any:
    from sudachipy import Dictionary

    plugins = {"inputTextPlugin": _INPUT_PLUGINS, "pathRewritePlugin": _PATH_PLUGINS}
    return Dictionary(config=json.dumps(plugins))


@cache
def _tag_and_inflection(pos_id: int) -> tuple[str, str]:
    pos = dictionary().pos_of(pos_id)
    return "-".join(p for p in pos[:4] if p != "*"), ";".join(p for p in pos[4:] if p != "*")


def read_entry(morpheme: Any, surface: str) -> Entry:
    tag, inflection = _tag_and_inflection(morpheme.part_of_speech_id())
    reading = morpheme.reading_form()
    # SudachiPy 0.6 does not count the katakana that it has joined as unknown.
    may_be_joined = reading == surface and len(surface) > 1
    if morpheme.is_oov() or (may_be_joined and not dictionary().lookup(surface)):
        tag, reading = tags.tag_by_shape(surface) or tag, ""
    lemma, norm = morpheme.dictionary_form(), morpheme.normalized_form()
    if _is_numeral(surface, tag):
        norm = numerals.in_figures(surface)
    return tuple.__new__(Entry, (tag, inflection, lemma or surface, norm or surface, reading))


def _is_numeral(surface: str, tag: str) -> bool:
    return tag == tags.NUMERAL and bool(numerals.NUMERAL.fullmatch(surface))


def joined_numeral(surface: str) -> Entry:
    """It has no reading, as those of its pieces seldom add up to one: 12 is not イチニ."""
    return Entry(tags.NUMERAL, "", surface, numerals.in_figures(surface), "")


def _entries(word: str) -> list[Entry]:
    return (
        [read_entry(m, word) for m in dictionary().lookup(word)]
        if len(word) <= LONGEST_INPUT
        else []
    )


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


def likeliest_entry(word: str, alone: list[Entry], last: Entry | None, *, is_tail: bool) -> Entry:
    """For a word that is no morpheme in its context, and is the morphemes `alone` without it.

    `last` is the morpheme that ends where the word ends, and `is_tail` says that it is longer.
    """
    tag, inflection = last[:2] if last else ("", "")
    choices = (alone[:1] if len(alone) == 1 else []) + _entries(word)
    if _is_numeral(word, tag or tags.NUMERAL):  # the 千 of 3千 is a given name on its own
        return next((e for e in choices if e.tag == tags.NUMERAL), joined_numeral(word))
    if not choices:
        guess = tags.tag_by_shape(word) or tags.tag_of_compound(tag or alone[-1].tag)
        if tags.inflects(guess) and not inflection:  # it ends inside a morpheme
            guess = tags.COMMON_NOUN
        return Entry(guess, inflection if tags.inflects(guess) else "", word, word, "")
    form = inflection.partition(";")[2]
    may_be_suffix = is_tail and (len(word) == 1 or characters.HIRAGANA.fullmatch(word))
    return max(
        choices,
        key=lambda entry: (
            bool(form) and entry.inflection.endswith(form),
            bool(may_be_suffix) and tags.is_noun_suffix(entry.tag, tag),
            tags.main_class(entry.tag) == tags.main_class(tag),
        ),
    )
