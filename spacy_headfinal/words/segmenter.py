"""One linear decision for each gap between two characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import stored
from ..arrays import UNDECIDED, YES, Array, compiled
from .dictionary import build_trie, code_points, dictionary_flags
from .features import HASH_BITS, LENGTH, N_FEATURES, describe_characters, fill_features
from .svm import fit_svm

FORMAT_VERSION = 1
_FOLDS = 10
_GAPS_AT_ONCE = 256


class SegmentedText(NamedTuple):
    """A training text."""

    text: str
    morphemes: Array  # rows of the analyser's traits
    cuts: Array  # (len(text) + 1,) YES, NO, or UNDECIDED where there is nothing to learn
    words: Sequence[str]


class Segmenter:
    def __init__(self, weights: Array, words: Sequence[str]) -> None:
        self.weights = weights
        self.words = words
        self._trie = build_trie(words)

    def segment(
        self, text: str, types: Array, morphemes: Array, traits: Array, cuts: Array
    ) -> None:
        """Decide each UNDECIDED offset of `cuts`, in place."""
        _decide(cuts, code_points(text), types, morphemes, traits, self._trie, self.weights)

    @classmethod
    def train(
        cls, texts: Sequence[SegmentedText], types: Array, traits: Array, *, cost: float = 0.05
    ) -> "Segmenter":
        """Learn the weights. The dictionary is the words of the texts."""
        vocabularies = [{w for t in texts[fold::_FOLDS] for w in t.words} for fold in range(_FOLDS)]
        features, signs = [], []
        for fold in range(_FOLDS):
            # A dictionary that held a text's own words would look infallible.
            others = vocabularies[:fold] + vocabularies[fold + 1 :]
            trie = build_trie(list(set().union(*others)))
            for text, morphemes, cuts, _ in texts[fold::_FOLDS]:
                characters = code_points(text)
                gaps = np.empty((max(len(text) - 1, 0), N_FEATURES), np.int32)
                rows = describe_characters(characters, types, morphemes, traits)
                fill_features(gaps, 1, rows, traits, dictionary_flags(trie, characters))
                known = cuts[1:-1] != UNDECIDED
                features.append(gaps[known])
                signs.append(cuts[1:-1][known])
        if not any(map(len, signs)):
            raise ValueError("the training data holds no word boundaries to learn from")
        weights = fit_svm(
            np.concatenate(features), np.concatenate(signs), 1 << HASH_BITS, cost=cost
        )
        # Rounded now, so that a saved segmenter decides exactly as this one does.
        return cls(
            weights.astype(np.float16).astype(np.float32), sorted(set().union(*vocabularies))
        )

    def to_bytes(self) -> bytes:
        slots = self.weights.nonzero()[0].astype("<u4")
        content = {"slots": slots, "values": self.weights[slots].astype("<f2"), "words": self.words}
        return stored.pack("segmenter", FORMAT_VERSION, content)

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the data") -> "Segmenter":
        content = stored.unpack(data, "segmenter", FORMAT_VERSION, source)
        weights = np.zeros(1 << HASH_BITS, np.float32)
        weights[content["slots"]] = content["values"]
        return cls(weights, content["words"])


@compiled
def _decide(
    cuts: Array,
    characters: Array,
    types: Array,
    morphemes: Array,
    traits: Array,
    trie: Array,
    weights: Array,
) -> None:
    rows = describe_characters(characters, types, morphemes, traits)
    flags = dictionary_flags(trie, characters)
    features = np.empty((_GAPS_AT_ONCE, N_FEATURES), np.int32)
    for first in range(1, len(characters), _GAPS_AT_ONCE):
        count = min(_GAPS_AT_ONCE, len(characters) - first)
        fill_features(features[:count], first, rows, traits, flags)
        for number in range(count):
            if cuts[first + number] == UNDECIDED:
                score = np.float32(0)
                for column in range(N_FEATURES):
                    score += weights[np.uint32(features[number, column])]
                cuts[first + number] = 1 if score > 0 else -1


@compiled
def match_morphemes(cuts: Array, morphemes: Array, traits: Array) -> tuple[Array, Array]:
    """The bounds of the words that `cuts` marks, and a code for each word.

    The code is the morpheme with the word's span. If there is none it is negative: -2 less the
    morpheme that ends with the word, or -1 if none does.
    """
    bounds = np.zeros(len(cuts), np.int64)
    codes = np.empty(len(cuts), np.int64)
    count = following = start = end = 0
    for position in range(1, len(cuts)):
        if cuts[position] != YES and position < len(cuts) - 1:
            continue
        while end < position:
            start, end = end, end + traits[morphemes[following], LENGTH]
            following += 1
        morpheme = morphemes[following - 1]
        if end != position:
            codes[count] = -1
        else:
            codes[count] = morpheme if start == bounds[count] else -2 - morpheme
        count += 1
        bounds[count] = position
    return bounds[: count + 1], codes[:count]
