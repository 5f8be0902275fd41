"""Picks the decisions that the pipeline is least sure of, as partial annotation to correct."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..arrays import NO, YES, Array
from ..formats.docbin import split_sentences
from ..formats.treebank import Sentence
from ..pipeline.bunsetsu import tree_rows
from ..pipeline.settings import configure
from .adapt import find_tokenizer

_CONTEXT = 2  # characters on each side that make two gaps the same question


class Doubt(NamedTuple):
    certainty: float
    text: int
    place: int  # a character offset, or a head word's token index


def doubtful_gaps(nlp: Language, texts: Sequence[str]) -> Iterator[Doubt]:
    """Each gap whose context is new, by its distance from the segmenter's threshold."""
    tokenizer, seen = find_tokenizer(nlp), set()
    for number, text in enumerate(texts):
        margins = abs(tokenizer.margins(text))
        for gap in (margins < 1).nonzero()[0].tolist():
            context = text[max(gap - _CONTEXT, 0) : gap], text[gap : gap + _CONTEXT]
            if context not in seen:
                seen.add(context)
                yield Doubt(float(margins[gap]), number, gap)


def doubtful_arcs(docs: Iterable[Doc]) -> Iterator[Doubt]:
    """The Docs must have probabilities."""
    for number, doc in enumerate(docs):
        for word in tree_rows(doc)[:, 2].tolist():
            probability = doc[word]._.head_probability
            if probability is not None and probability < 0.99:
                yield Doubt(probability, number, word)


def least_sure(doubts: Iterable[Doubt], count: int) -> dict[int, list[int]]:
    """The places in each text, the most doubtful text first."""
    places = defaultdict(list)
    for _, text, place in heapq.nsmallest(count, doubts):
        places[text].append(place)
    return places


def suggest_boundaries(
    nlp: Language, texts: Sequence[str], count: int
) -> Iterator[tuple[str, Array]]:
    """Texts with the tokenizer's decision at the chosen gaps, and no mark at any other."""
    for number, gaps in least_sure(doubtful_gaps(nlp, texts), count).items():
        cuts = np.zeros(len(texts[number]) + 1, np.int8)
        cuts[gaps] = np.where(find_tokenizer(nlp).margins(texts[number])[gaps] > 0, YES, NO)
        yield texts[number], cuts


def suggest_arcs(nlp: Language, texts: Sequence[str], count: int) -> Iterator[Sentence]:
    """Sentences with the parser's head on the chosen words, and none on any other.

    They have no labels, since a corrected head would often need another.
    """
    configure(nlp, probabilities=True)
    for number, words in least_sure(doubtful_arcs(nlp.pipe(texts)), count).items():
        doc = nlp(texts[number])
        starts = set(tree_rows(doc)[:, 0].tolist())
        for span, sentence in zip(doc.sents, split_sentences(doc)):
            if any(span.start <= word < span.end for word in words):
                sentence.heads = [
                    head if t.i in words else None for t, head in zip(span, sentence.heads)
                ]
                sentence.deps = [None] * len(span)
                sentence.bunsetsu_starts = [t.i - span.start for t in span if t.i in starts]
                yield sentence


def split_into_sentences(nlp: Language, lines: Iterable[str]) -> list[str]:
    """Each distinct sentence once, so that a suggestion is short enough to read."""
    sentences = (sentence.text.strip() for doc in nlp.pipe(lines) for sentence in doc.sents)
    return list(filter(None, dict.fromkeys(sentences)))
