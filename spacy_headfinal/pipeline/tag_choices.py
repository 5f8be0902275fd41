"""The decisions of the pointwise tagger over a batch of texts, as features to score."""

import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..arrays import Array, bounds_of, offsets
from ..ja import characters
from ..texts import Texts
from ..words.tag_features import with_tags, word_features
from .tokens import Tokens

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class WordsToTag(NamedTuple):
    doc_bounds: Array
    types: Array  # each word's place in the next two
    texts: list[str]  # folded
    tags: list[str]  # so far, or ""

    @classmethod
    def of_docs(cls, docs: Sequence[Doc], earlier: Array) -> WordsToTag:
        """The Docs share a Vocab. `earlier` has each word's tag so far, as a hash or 0."""
        strings, orths = docs[0].vocab.strings, np.concatenate([doc.to_array(ORTH) for doc in docs])
        firsts, types = _sort_into_types(orths + earlier * _MIXER)
        texts = [characters.fold_word(strings[orth]) for orth in orths[firsts].tolist()]
        tags = [strings[tag] for tag in earlier[firsts].tolist()]
        return cls(bounds_of(docs), types, texts, tags)

    @classmethod
    def of_tokens(cls, tokens: Tokens) -> WordsToTag:
        firsts, types = _sort_into_types(tokens.keys)
        texts, tags, *_ = tokens.describe(firsts)
        return cls(tokens.doc_bounds, types, list(map(characters.fold_word, texts)), tags)


def _sort_into_types(keys: Array) -> tuple[Array, Array]:
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


class TagChoices(NamedTuple):
    words: Array  # those to decide, counted over all the texts
    bounds: Array  # of each one's options
    options: list[str]
    features: Array
    is_earlier: Array  # whether the option is the tag that the word came with


def list_choices(
    given: WordsToTag, candidates_of: Callable[[str, str], list[str]], fewest: int
) -> TagChoices:
    """For the words that have `fewest` candidates or more.

    `candidates_of` takes a word and its tag so far.
    """
    doc_bounds, types, texts, tags = given
    candidates = list(map(candidates_of, texts, tags))
    counts, codes = np.array([*map(len, candidates)], int)[types], _codes(tags)[types]
    words = (counts >= fewest).nonzero()[0]
    options = list(chain.from_iterable(map(candidates.__getitem__, types[words].tolist())))
    counts, option_codes = counts[words], _codes(options)
    joined = Texts.join(list(map(texts.__getitem__, types.tolist())))
    features = _features(words, joined, codes, doc_bounds).repeat(counts, axis=0)
    is_earlier = option_codes == codes[words].repeat(counts)
    return TagChoices(
        words, offsets(counts), options, with_tags(features, option_codes), is_earlier
    )


def _features(words: Array, texts: Texts, codes: Array, doc_bounds: Array) -> Array:
    """`texts` and `codes` are those of all words. No word's features look past its own Doc."""
    own_doc = doc_bounds[doc_bounds.searchsorted(words, "right")[:, None] + np.array([-1, 0])]
    near = words[:, None] + np.array([-1, 0, 1])
    is_inside = (own_doc[:, :1] <= near) & (near < own_doc[:, 1:])
    return word_features(
        texts.characters,
        characters.character_types(),
        texts.bounds[near[:, 1:]],
        texts.bounds[own_doc],
        codes.take(near, mode="clip") * is_inside,
    )


def _codes(tags: list[str]) -> Array:
    return np.array([*map(_code, tags)], int)


@lru_cache(4096)
def _code(tag: str) -> int:
    return zlib.crc32(tag.encode()) & 0xFFFFFF
