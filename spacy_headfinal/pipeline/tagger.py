"""Gives words their tag, lemma, norm and morphology: the tokenizer's words and anyone else's."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.attrs import LEMMA, MORPH, NORM, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import YES, Array, offsets
from ..ja.characters import fold_word, looseness
from ..ja.sudachi import Analyser, Entry
from ..words.segmenter import match_morphemes
from .word_lists import WordList, entry_of

TAGGED_ATTRS = [TAG, LEMMA, NORM, MORPH]
# A full cache keeps its first half: the words that turn up soonest are mostly the common ones.
MAX_CACHED_WORDS = 25_000

# Fills in the cuts, given the text, its morphemes and their traits.
Cutter = Callable[[str, Array, Array, Array], Any]


class Tagger:
    """Safe to share between threads. It loads the dictionary when it first tags."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._analyser: Analyser | None = None

    def tag(
        self, folded: str, cuts: Array, cutter: Cutter | None = None, listed: WordList | None = None
    ) -> tuple[Array, Array, list[Entry]]:
        """The bounds of the words of a folded text, and each word's index in a list of entries.

        Later calls extend and return the same list, until it grows too long and is replaced.
        """
        with self._lock:
            analyser = self._analyser = self._analyser or Analyser()
            if len(analyser.entries) > MAX_CACHED_WORDS:
                analyser.keep_first(MAX_CACHED_WORDS // 2)
            morphemes = analyser.morphemes(folded)
            traits = analyser.traits.rows
            fixed_cuts = cuts.copy() if listed else cuts
            if cutter is not None:
                cutter(folded, morphemes, traits, cuts)
            if listed:
                found = listed.finder.impose(
                    folded, cuts, fixed_cuts, looseness(), morphemes, traits
                )
            bounds, words = match_morphemes(cuts, morphemes, traits)
            if listed:
                for word, entry in listed.overriding(found, bounds, words, traits):
                    words[word] = analyser.number_of(entry, entry.text, entry_of)
            for word in (words < 0).nonzero()[0].tolist():
                surface = folded[bounds[word] : bounds[word + 1]]
                words[word] = analyser.recut(surface, -2 - words[word])
            return bounds, words, analyser.entries

    def tag_words(self, doc: Doc) -> Array:
        """The TAGGED_ATTRS for the words of a Doc as they stand. The Doc is not changed."""
        pieces, is_word = [], []
        for token in doc:
            pieces.append(fold_word(token.text))
            is_word.append(True)
            # Doc(words=...) invents a space after every word, and spaces mislead Sudachi.
            if token.whitespace_ and not doc.has_unknown_spaces:
                pieces.append(" ")
                is_word.append(False)
        bounds = offsets([len(piece) for piece in pieces])
        cuts = np.zeros(bounds[-1] + 1, np.int8)
        cuts[bounds] = YES
        _, numbers, entries = self.tag("".join(pieces), cuts)
        words = numbers[np.array(is_word, bool)].tolist()
        hashes = {word: intern_entry(entries[word], doc.vocab) for word in set(words)}
        return np.array([hashes[word] for word in words], np.uint64).reshape(-1, len(TAGGED_ATTRS))

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Tagger, ()


def intern_entry(entry: Entry, vocab: Vocab) -> tuple[int, int, int, int]:
    """The values of TAGGED_ATTRS."""
    add = vocab.strings.add
    morph = vocab.morphology.add(morph_string(entry.inflection, entry.reading))
    return add(entry.tag), add(entry.lemma), add(entry.norm), morph


def morph_string(inflection: str, reading: str) -> str:
    """The two features as spaCy's Japanese tokenizer writes them."""
    features = ["Inflection=" + _as_value(inflection)] if inflection else []
    if reading:
        features.append("Reading=" + _as_value(reading))
    return "|".join(features)


def _as_value(text: str) -> str:
    return text.replace("=", "_").replace("|", "_")


def fill_missing(doc: Doc, tagged: Array) -> None:
    """Write the TAGGED_ATTRS that the Doc lacks, and keep those it has."""
    present = doc.to_array(TAGGED_ATTRS)
    missing = present == 0
    # An unset norm reads as the lexeme's, so it counts as set only beside a tag.
    missing[:, TAGGED_ATTRS.index(NORM)] = missing[:, TAGGED_ATTRS.index(TAG)]
    doc.from_array(TAGGED_ATTRS, np.where(missing, tagged, present))
