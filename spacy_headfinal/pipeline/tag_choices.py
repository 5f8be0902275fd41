"""The decisions of the pointwise tagger over a batch of Docs, as features to score."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..arrays import Array, bounds_of, offsets
from ..ja import characters
from ..texts import Texts
from ..words.tag_features import with_tags, word_features


class TagChoices(NamedTuple):
    words: Array  # those to decide, counted over all the Docs
    bounds: Array  # of each one's options
    options: list[str]
    features: Array
    is_earlier: Array  # whether the option is the tag that the word came with


def list_choices(
    docs: Sequence[Doc], earlier: Array, candidates_of: Callable[[str, str], list[str]], fewest: int
) -> TagChoices:
    """For the words that have `fewest` candidates or more. The Docs share a Vocab.

    `earlier` has each word's tag so far, as a hash or 0. `candidates_of` takes a word and that tag.
    """
    strings, orths = docs[0].vocab.strings, np.concatenate([doc.to_array(ORTH) for doc in docs])
    numbers: dict[tuple[int, int], int] = defaultdict(count().__next__)
    types = np.array([numbers[pair] for pair in zip(orths.tolist(), earlier.tolist())], int)
    texts = [characters.fold_word(strings[orth]) for orth, _ in numbers]
    tags = [strings[tag] for _, tag in numbers]
    candidates = list(map(candidates_of, texts, tags))
    counts, codes = np.array([*map(len, candidates)], int)[types], _codes(tags)[types]
    words = (counts >= fewest).nonzero()[0]
    options = [tag for number in types[words].tolist() for tag in candidates[number]]
    counts, option_codes = counts[words], _codes(options)
    joined = Texts.join([texts[number] for number in types.tolist()])
    features = _features(words, joined, codes, bounds_of(docs)).repeat(counts, axis=0)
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
