"""Runs any spaCy pipeline over a treebank's text and scores what comes out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..formats.treebank import Sentence, make_doc
from ..pipeline.bunsetsu import gold_rows
from ..pipeline.given import SPANS_KEY, make_one_sentence
from .scores import Tally

type Given = Literal["text", "words", "bunsetsu"]
type Joining = int | Literal["documents"]


def make_texts(nlp: Language, sentences: Iterable[Sentence], join: Joining) -> Iterator[Doc]:
    """The gold Docs: `join` sentences each, or a document each."""
    groups: Iterable[Iterable[Sentence]]
    if isinstance(join, int):
        groups = minibatch(sentences, join)
    else:
        groups = (group for _, group in groupby(sentences, lambda s: (s.path, s.document)))
    return (make_doc(nlp.vocab, list(group)) for group in groups)


def parse_treebank(
    nlp: Language, sentences: Sequence[Sentence], *, given: Given = "text", join: Joining = 1
) -> Iterator[tuple[Doc, Doc]]:
    """Predicted and gold Docs. With `join` at 1 the pipeline is told that each text is a sentence."""
    golds = list(make_texts(nlp, sentences, join))
    inputs = (make_input(nlp, gold, given, is_sentence=join == 1) for gold in golds)
    return zip(nlp.pipe(inputs, batch_size=64), golds)


def evaluate(
    nlp: Language, sentences: Sequence[Sentence], *, given: Given = "text", join: Joining = 1
) -> dict[str, float | None]:
    """Scores from 0 to 1."""
    tally = Tally()
    for predicted, gold in parse_treebank(nlp, sentences, given=given, join=join):
        tally.add(predicted, gold)
    scores = tally.scores()
    if tally.is_bunsetsu_treebank:
        scores.update(dict.fromkeys(("UPOS", "XPOS", "Lemmas", "UAS", "LAS", "CLAS")))
    return scores


def make_input(nlp: Language, gold: Doc, given: Given, *, is_sentence: bool) -> Doc:
    if given != "text":
        spaces = [bool(token.whitespace_) for token in gold]
        doc = Doc(nlp.vocab, words=[token.text for token in gold], spaces=spaces)
    else:
        doc = nlp.make_doc(gold.text)
    if given == "bunsetsu":
        doc.spans[SPANS_KEY] = [doc[start:end] for start, end, _, _ in gold_rows(gold).tolist()]
    return make_one_sentence(doc) if is_sentence else doc
