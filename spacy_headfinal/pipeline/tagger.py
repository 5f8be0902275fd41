"""Gives words their tag, lemma, norm and morphology: the tokenizer's words and anyone else's."""

import threading
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from spacy.attrs import LEMMA, MORPH, NORM, ORTH, SPACY, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import YES, Array, bounds_of, distinct, offsets
from ..cache import TypeCache
from ..ja.characters import character_types, fold_word, looseness
from ..ja.entries import unpack_entries
from ..ja.sudachi import Analyser
from ..texts import Texts, span_keys
from ..words.features import LENGTH
from ..words.listed import words_to_describe
from ..words.segmenter import Segmenter, match_morphemes
from .word_lists import WordList, entry_of

TAGGED_ATTRS = [TAG, LEMMA, NORM, MORPH]
# Keeps the key of a word that was cut anew apart from that of a morpheme.
_RECUT = np.uint64(1 << 63)


class Tagged(NamedTuple):
    bounds: Array  # (words + 1,) character offsets
    numbers: Array  # (words,) rows of `entries` and `hashes`, which are the `Analyser`'s
    entries: Array
    hashes: Array
    margins: Array | None  # the segmenter's score at each offset


class Tagger:
    """Safe to share between threads. It loads the dictionary when it first tags."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._analyser: Analyser | None = None
        self._folded = TypeCache(object, np.int64)  # by ORTH: the word, and its length

    def tag(
        self,
        folded: Texts,
        cuts: Array,
        segmenter: Segmenter | None = None,
        listed: WordList | None = None,
    ) -> Tagged:
        """The words that `cuts` marks, once the segmenter and the list have filled it in."""
        with self._lock:
            analyser, unidic_units = self._analyser, segmenter is None or segmenter.reads_origins
            if analyser is None or analyser.unidic_units != unidic_units:
                analyser = self._analyser = Analyser(unidic_units=unidic_units)
            analyser.words.trim()
            morphemes = analyser.morphemes(folded)
            traits, margins = analyser.traits, None
            fixed_cuts = cuts.copy() if listed else cuts
            if segmenter is not None:
                margins = segmenter.segment(folded, character_types(), morphemes, traits, cuts)
            if listed:
                found = listed.finder.impose(
                    folded, cuts, fixed_cuts, looseness(), morphemes, traits
                )
            bounds, codes, are_morphemes = match_morphemes(cuts, morphemes, traits)
            if listed:
                words = words_to_describe(found, bounds, codes, traits, listed.is_described)
                starts, ends = bounds[words], bounds[words + 1]
                codes[words] = analyser.number_spans(
                    folded.whole,
                    listed.hashes[found[starts]],
                    starts,
                    ends,
                    lambda place, _: entry_of(listed.words[found[starts[place]]]),
                )
            if not are_morphemes:
                _number_recut_words(analyser, folded, bounds, codes)
            return Tagged(bounds, codes, analyser.entries, analyser.hashes, margins)

    def tag_words(self, docs: Iterable[Doc]) -> Array:
        """The TAGGED_ATTRS for the words of the Docs as they stand, end to end. No Doc is changed."""
        runs = groupby(docs, attrgetter("vocab"))
        return np.concatenate([self._tag_words(list(run), vocab) for vocab, run in runs])

    def _tag_words(self, docs: list[Doc], vocab: Vocab) -> Array:
        orths, spaces = np.concatenate([doc.to_array([ORTH, SPACY]) for doc in docs]).T.copy()

        def fold(new: Array) -> tuple[Array, list[int]]:
            words = [fold_word(vocab.strings[orth]) for orth in orths[new].tolist()]
            return np.array(words, object), list(map(len, words))

        words, lengths = self._folded.values(orths, fold)
        doc_bounds = bounds_of(docs)
        # Doc(words=...) invents a space after every word, and spaces mislead Sudachi.
        is_invented = np.repeat([doc.has_unknown_spaces for doc in docs], np.diff(doc_bounds))
        is_spaced = (spaces != 0) & ~is_invented
        words[is_spaced] += " "
        pieces, bounds = words.tolist(), offsets(lengths + is_spaced)
        texts = ["".join(pieces[start:end]) for start, end in pairwise(doc_bounds.tolist())]
        cuts = np.zeros(bounds[-1] + 1, np.int8)
        cuts[bounds] = cuts[bounds[:-1] + lengths] = YES
        tagged = self.tag(Texts.join(texts), cuts)
        numbers, places = distinct(tagged.numbers[tagged.bounds.searchsorted(bounds[:-1])])
        hashes = intern_entries(unpack_entries(tagged.entries[numbers]), vocab)
        return np.array(hashes, np.uint64).T[places]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Tagger, ()


def _number_recut_words(analyser: Analyser, folded: Texts, bounds: Array, codes: Array) -> None:
    """Replace the negative codes of `match_morphemes`."""
    words = (codes < 0).nonzero()[0]
    starts, ends, last = bounds[words], bounds[words + 1], -2 - codes[words]
    known = np.maximum(last, 0)
    contexts = analyser.hashes[known] + analyser.traits[known, LENGTH].view(np.uint64)
    codes[words] = analyser.number_spans(
        folded.whole,
        span_keys(folded.characters, starts, ends, contexts * (last >= 0) ^ _RECUT),
        starts,
        ends,
        lambda place, word: analyser.recut(word, last[place]),
    )


def intern_entries(columns: list[list[str]], vocab: Vocab) -> list[list[int]]:
    """From the columns of some entries, those of TAGGED_ATTRS."""
    tags, inflections, lemmas, norms, readings = columns
    morphs = map(vocab.morphology.add, map(morph_string, inflections, readings))
    return [
        *(list(map(vocab.strings.add, column)) for column in (tags, lemmas, norms)),
        list(morphs),
    ]


def morph_string(inflection: str, reading: str) -> str:
    """The two features as spaCy's Japanese tokenizer writes them."""
    features = ["Inflection=" + morph_value(inflection)] if inflection else []
    if reading:
        features.append("Reading=" + morph_value(reading))
    return "|".join(features)


def morph_value(text: str) -> str:
    return text.replace("=", "_").replace("|", "_")


def fill_missing(present: Array, tagged: Array) -> Array:
    """The TAGGED_ATTRS that are present, and those of `tagged` in place of the others."""
    missing = present == 0
    # An unset norm reads as the lexeme's, so it counts as set only beside a tag.
    missing[:, TAGGED_ATTRS.index(NORM)] = missing[:, TAGGED_ATTRS.index(TAG)]
    return np.where(missing, tagged, present)
