"""Reads spaCy's binary format as a treebank."""

import zlib
from collections.abc import Iterator

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..files import InputError
from ..pipeline.given import SPANS_KEY
from .treebank import Sentence


def read_docbin(path: str, encoding: str = "") -> Iterator[Sentence]:
    """A sentence's `line` is the number of its Doc."""
    try:
        docs = DocBin().from_disk(path).get_docs(Vocab())
    except ValueError, KeyError, TypeError, zlib.error:
        raise InputError(path, None, "not a DocBin, or a damaged one") from None
    for number, doc in enumerate(docs, 1):
        yield from split_sentences(doc, path, number)


def split_sentences(doc: Doc, path: str = "", number: int = 0) -> Iterator[Sentence]:
    marked = {span.start for span in doc.spans.get(SPANS_KEY, ())}
    is_complete = doc.has_annotation("DEP", require_complete=True)
    has_sentences = is_complete or (
        doc.has_annotation("SENT_START") and not doc.has_annotation("DEP")
    )
    for span in doc.sents if has_sentences else [doc[:]]:
        sentence = Sentence(path, number, document=str(number))
        for token in span:
            if token.i in marked or (marked and token.i == span.start):
                sentence.bunsetsu_starts.append(token.i - span.start)
            is_root = token.head == token and token.dep_.lower() == "root"
            is_attached = is_root or token.head != token
            sentence.add(
                token.text,
                space=bool(token.whitespace_) and not doc.has_unknown_spaces,
                lemma=token.lemma_,
                pos=token.pos_,
                tag=token.tag_,
                morph=str(token.morph),
                head=token.head.i - span.start if is_attached else None,
                dep="ROOT" if is_root else token.dep_,
            )
        if sentence.words:
            yield sentence
