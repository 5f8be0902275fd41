"""One linear decision for each gap between two characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import stored
from ..arrays import NO, UNDECIDED, YES, Array, filled, in_place
from ..texts import Texts
from .dictionary import build_trie, dictionary_flags
from .features import (
    HASH_BITS,
    LENGTH,
    N_FEATURES,
    N_PUBLISHED_FEATURES,
    WINDOW,
    describe_characters,
    fill_features,
    pack_weights,
    unpack_weights,
)
from .svm import fit_svm

FORMAT_VERSION = 2
_N_FEATURES_IN_VERSION_1 = 48
_FOLDS = 10
_GAPS_AT_ONCE = 256


class SegmentedText(NamedTuple):
    """A training text."""

    text: str
    morphemes: Array  # rows of the analyser's traits
    cuts: Array  # (len(text) + 1,) YES, NO, or UNDECIDED where there is nothing to learn
    words: Sequence[str]


def known_words(cuts: Array) -> list[tuple[int, int]]:
    """The spans that partial annotation shows to be one word."""
    marks = (cuts != NO).nonzero()[0]
    is_word = (cuts[marks[:-1]] == YES) & (cuts[marks[1:]] == YES)
    return list(zip(marks[:-1][is_word].tolist(), marks[1:][is_word].tolist()))


class Segmenter(NamedTuple):
    weights: Array
    words: Sequence[str]  # its dictionary
    trie: Array
    n_features: int  # it reads the first so many

    @classmethod
    def untrained(cls, words: Sequence[str], *, is_stacked: bool) -> Segmenter:
        """One that `is_stacked` reads another analyser's morphemes."""
        n_features = N_FEATURES if is_stacked else N_PUBLISHED_FEATURES
        return cls(np.zeros(1 << HASH_BITS, np.float32), words, build_trie(words), n_features)

    @property
    def reads_origins(self) -> bool:
        """Whether it learned on an analysis that tells the standard's words from added ones."""
        return self.n_features > _N_FEATURES_IN_VERSION_1

    def segment(
        self, texts: Texts, types: Array, morphemes: Array, traits: Array, cuts: Array
    ) -> Array:
        """Decide each UNDECIDED offset of `cuts`, in place. Returns the scores, infinite elsewhere."""
        rows = describe_characters(texts, types, morphemes, traits)
        flags = dictionary_flags(self.trie, texts)
        features = np.empty((_GAPS_AT_ONCE, self.n_features), np.int32)
        scores = filled(len(cuts), np.inf, np.float32)
        _decide(cuts, scores, features, texts.bounds, rows, traits, flags, self.weights)
        return scores

    def trained(
        self, texts: Sequence[SegmentedText], types: Array, traits: Array, *, cost: float
    ) -> Segmenter:
        """A segmenter that fits the texts and knows their words, and is otherwise like this one."""
        folds = [texts[fold::_FOLDS] for fold in range(_FOLDS)]
        vocabularies = [{word for text in fold for word in text.words} for fold in folds]
        features, signs = [], []
        for number, fold in enumerate(folds):
            # A dictionary that held a text's own words would look infallible.
            others = vocabularies[:number] + vocabularies[number + 1 :]
            trie = build_trie(list(set().union(*others)))
            for text, morphemes, cuts, _ in fold:
                one = Texts.join([text])
                flags = dictionary_flags(trie, one) | dictionary_flags(self.trie, one)
                rows = describe_characters(one, types, morphemes, traits)
                gaps = np.empty((max(len(text) - 1, 0), self.n_features), np.int32)
                fill_features(gaps, 1, rows, traits, flags)
                # Unmarked gaps keep a sure decision, or a few hard cases would sway all the rest.
                scores = self.weights[gaps].sum(axis=1)
                sure = (np.sign(scores) * (abs(scores) > 1)).astype(np.int8)
                wanted = np.where(cuts[1:-1] == UNDECIDED, sure, cuts[1:-1])
                features.append(gaps[wanted != UNDECIDED])
                signs.append(wanted[wanted != UNDECIDED])
        if not any(map(len, signs)):
            raise ValueError("the training data holds no word boundaries to learn from")
        weights = fit_svm(np.concatenate(features), np.concatenate(signs), self.weights, cost=cost)
        words = sorted(set(self.words).union(*vocabularies))
        # Rounded now, so that a saved segmenter decides exactly as this one does.
        return Segmenter(
            weights.astype(np.float16).astype(np.float32), words, build_trie(words), self.n_features
        )

    def to_bytes(self) -> bytes:
        content = {**pack_weights(self.weights), "words": self.words, "features": self.n_features}
        return stored.pack("segmenter", FORMAT_VERSION, content)

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the data") -> Segmenter:
        content = stored.unpack(data, "segmenter", FORMAT_VERSION, source)
        if content["version"] == 1:
            is_stacked = content["is_stacked"]
            content["features"] = _N_FEATURES_IN_VERSION_1 if is_stacked else N_PUBLISHED_FEATURES
        words, n_features = content["words"], content["features"]
        if n_features not in (N_PUBLISHED_FEATURES, _N_FEATURES_IN_VERSION_1, N_FEATURES):
            raise ValueError(f"{source}: damaged; no segmenter has {n_features} features")
        return cls(unpack_weights(content, 1 << HASH_BITS), words, build_trie(words), n_features)


@in_place
def _decide(
    cuts: Array,
    scores: Array,
    features: Array,
    text_bounds: Array,
    rows: Array,
    traits: Array,
    flags: Array,
    weights: Array,
) -> None:
    for text in range(len(text_bounds) - 1):
        end = text_bounds[text + 1]
        for first in range(text_bounds[text] + 1, end, _GAPS_AT_ONCE):
            count = min(_GAPS_AT_ONCE, end - first)
            fill_features(features[:count], first, rows[WINDOW * text :], traits, flags)
            for number in range(count):
                if cuts[first + number] == UNDECIDED:
                    score = np.float32(0)
                    for column in range(features.shape[1]):
                        score += weights[np.uint32(features[number, column])]
                    scores[first + number] = score
                    cuts[first + number] = YES if score > 0 else NO


def match_morphemes(cuts: Array, morphemes: Array, traits: Array) -> tuple[Array, Array, bool]:
    """The bounds of the words that `cuts` marks, a code for each, and whether all are morphemes.

    The code is the morpheme with the word's span. If there is none it is negative: -2 less the
    morpheme that ends with the word, or -1 if none does.
    """
    bounds, codes = np.zeros(len(cuts), np.int64), np.empty(len(cuts), np.int64)
    count, matched = _match_morphemes(bounds, codes, cuts, morphemes, traits)
    return bounds[: count + 1], codes[:count], matched == count


@in_place
def _match_morphemes(
    bounds: Array, codes: Array, cuts: Array, morphemes: Array, traits: Array
) -> tuple[int, int]:
    count = matched = following = start = end = 0
    for position in range(1, len(cuts)):
        if cuts[position] != YES and position < len(cuts) - 1:
            continue
        while end < position:
            start, end = end, end + traits[morphemes[following], LENGTH]
            following += 1
        morpheme = morphemes[following - 1]
        is_match = end == position and start == bounds[count]
        codes[count] = morpheme if is_match else -2 - morpheme if end == position else -1
        count, matched = count + 1, matched + is_match
        bounds[count] = position
    return count, matched
