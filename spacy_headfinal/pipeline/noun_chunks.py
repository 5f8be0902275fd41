"""`Doc.noun_chunks` for Universal Dependencies trees of bunsetsu."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span

from ..trees.from_words import COMPOUND_RELATIONS
from .bunsetsu import read_bunsetsu

_NOUNS = {"NOUN", "PROPN", "PRON", "NUM"}


def noun_chunks(words: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each bunsetsu's noun with the rest of its compound, but no particles or outer brackets."""
    doc = words.doc
    if len(words) and not words[0].dep:
        raise ValueError("noun_chunks needs a parsed Doc; add the headfinal_parser component")
    label = doc.vocab.strings.add("NP")
    first, last = (words.start, words.end) if isinstance(words, Span) else (0, len(doc))
    for start, end, head_word, _ in read_bunsetsu(words):
        head = doc[head_word]
        parts = [
            token.i
            for token in doc[start:end]
            if token == head or (token.head == head and token.dep_ in COMPOUND_RELATIONS)
        ]
        after = head_word + 1
        while after in parts:
            after += 1
        if head.pos_ in _NOUNS and first <= parts[0] and after <= last:
            yield parts[0], after, label
