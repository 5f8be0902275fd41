"""`Doc.noun_chunks` for Universal Dependencies trees of bunsetsu."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

_NOUNS = {"NOUN", "PROPN", "PRON", "NUM"}
_PARTS = {"compound", "nummod"}


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each noun with the rest of its compound, without particles, modifiers or outer brackets."""
    if not doclike.doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a parsed Doc; add the headfinal_parser component")
    label = doclike.doc.vocab.strings.add("NP")
    first, last = (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doclike))
    for token in doclike:
        if token.pos_ in _NOUNS and token.dep_ != "fixed" and not _is_part(token):
            start, end = compound_bounds(token)
            if first <= start and end <= last:
                yield start, end, label


def compound_bounds(head: Token) -> tuple[int, int]:
    """The token span of the compound whose head word is `head`."""
    doc = head.doc
    start, end = head.i, head.i + 1
    for position in range(head.i - 1, head.left_edge.i - 1, -1):
        token = doc[position]
        if token.head != head or not (_is_part(token) or token.dep_ == "punct" or token.is_space):
            break
        if _is_part(token):
            start = position
    while end < len(doc) and doc[end].head == head and doc[end].dep_ in _PARTS:
        end += 1
    return start, end


def _is_part(token: Token) -> bool:
    if token.dep_ not in _PARTS:
        return False
    if token.i < token.head.i:
        return token.n_rights == 0
    between = token.doc[token.head.i + 1 : token.i]
    return all(word.dep_ in _PARTS for word in between)
