"""Runs any spaCy pipeline over a treebank's text and scores what comes out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..arrays import NO, YES
from ..formats.treebank import Sentence, make_doc
from .scores import Tally

Joining = int | Literal["documents"]


def make_texts(nlp: Language, sentences: Iterable[Sentence], join: Joining) -> Iterator[Doc]:
    """The gold Docs: `join` sentences each, or a document each."""
    groups: Iterable[Iterable[Sentence]]
    if isinstance(join, int):
        groups = minibatch(sentences, join)
    else:
        groups = (group for _, group in groupby(sentences, lambda s: (s.path, s.document)))
    return (make_doc(nlp.vocab, list(group)) for group in groups)


def evaluate(
    nlp: Language, sentences: Sequence[Sentence], *, gold_words: bool = False, join: Joining = 1
) -> dict[str, float | None]:
    """Scores from 0 to 1. With `join` at 1 the pipeline is told that each text is one sentence."""
    golds = list(make_texts(nlp, sentences, join))
    inputs = (_input(nlp, gold, gold_words, is_sentence=join == 1) for gold in golds)
    tally = Tally()
    for predicted, gold in zip(nlp.pipe(inputs, batch_size=64), golds):
        tally.add(predicted, gold)
    return tally.scores()


def _input(nlp: Language, gold: Doc, gold_words: bool, *, is_sentence: bool) -> Doc:
    if gold_words:
        spaces = [bool(token.whitespace_) for token in gold]
        doc = Doc(nlp.vocab, words=[token.text for token in gold], spaces=spaces)
    else:
        doc = nlp.make_doc(gold.text)
    if is_sentence:
        starts = np.full(len(doc), NO, np.int64)
        starts[0] = YES
        doc.from_array([SENT_START], starts.view(np.uint64))
    return doc
