"""The bunsetsu and candidate heads that are on a Doc before it is parsed.

Candidates are stored as a Span extension's value, in character offsets from the dependent's
start. In that form they survive serialisation, `retokenize` and `Doc.from_docs`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span

from ..arrays import NO, UNDECIDED, YES, Array

SPANS_KEY = "bunsetsu"
_CANDIDATES_KEY = ("._.", "head_candidates")


def make_one_sentence(doc: Doc) -> Doc:
    """Tell any parser not to split the Doc."""
    starts = np.full(len(doc), NO, np.int64)
    starts[:1] = YES
    return doc.from_array([SENT_START], starts.view(np.uint64))


def get_candidates(span: Span) -> list[Span] | None:
    stored = span.doc.user_data.get((*_CANDIDATES_KEY, span.start_char, span.end_char))
    if stored is None:
        return None
    return [_at(span.doc, span.start_char + start, span.start_char + end) for start, end in stored]


def set_candidates(span: Span, candidates: Iterable[Span] | None) -> None:
    key = (*_CANDIDATES_KEY, span.start_char, span.end_char)
    if candidates is None:
        span.doc.user_data.pop(key, None)
        return
    stored = []
    for head in candidates:
        if head.doc is not span.doc or head.start < span.end:
            raise ValueError(f"'{head}' cannot head '{span}': a head comes later in the same Doc")
        stored.append((head.start_char - span.start_char, head.end_char - span.start_char))
    span.doc.user_data[key] = stored


def _at(doc: Doc, start_char: int, end_char: int) -> Span:
    span = doc.char_span(start_char, end_char, alignment_mode="expand")
    if span is None:
        raise ValueError(
            f"a head candidate at characters {start_char}-{end_char} is not in the Doc"
        )
    return span


def _all_candidates(doc: Doc) -> Iterator[tuple[Span, list[Span]]]:
    for key, stored in doc.user_data.items():
        if isinstance(key, tuple) and key[:2] == _CANDIDATES_KEY and stored is not None:
            heads = [(key[2] + start, key[2] + end) for start, end in stored]
            # Span.as_doc copies the values of spans that it leaves behind.
            size = doc[-1].idx + len(doc[-1]) if len(doc) else 0
            if key[2] >= 0 and key[3] <= size:
                yield _at(doc, *key[2:]), [_at(doc, *head) for head in heads if head[1] <= size]


class Given(NamedTuple):
    """A bunsetsu is named by its first word's position in the batch."""

    starts: Array  # (words,) YES, NO or UNDECIDED
    names: Array  # (words,) the given bunsetsu that holds the word, or -1
    candidates: dict[int, set[int]]


def read_given(docs: Sequence[Doc], doc_bounds: Array, sentence_starts: Array) -> Given:
    """Also forbids, in `sentence_starts`, a break between a bunsetsu and its candidates."""
    size = doc_bounds[-1]
    given = Given(np.zeros(size, np.int8), np.full(size, -1), {})
    for number, doc in enumerate(docs):
        if doc.user_data or SPANS_KEY in doc.spans:
            _read_doc(doc, int(doc_bounds[number]), given, sentence_starts)
    return given


def _read_doc(doc: Doc, base: int, given: Given, sentence_starts: Array) -> None:
    placed: dict[tuple[int, int], int] = {}

    def place(span: Span) -> int:
        if (span.start, span.end) not in placed:
            placed[span.start, span.end] = _place(span, base, given, sentence_starts)
        return placed[span.start, span.end]

    for span in doc.spans.get(SPANS_KEY, ()):
        place(span)
    for dependent, heads in _all_candidates(doc):
        name = place(dependent)
        given.candidates[name] = names = set(map(place, heads))
        between = sentence_starts[name + 1 : max(names, default=name) + 1]
        if (between == YES).any():
            raise ValueError(f"a head candidate of '{dependent}' lies in another sentence")
        between[:] = NO


def _place(span: Span, base: int, given: Given, sentence_starts: Array) -> int:
    doc, start, end = span.doc, span.start, min(span.end, len(span.doc))
    while start < end and doc[start].is_space:
        start += 1
    while start < end and doc[end - 1].is_space:
        end -= 1
    if start >= end:
        return -1
    following = end
    while following < len(doc) and doc[following].is_space:
        following += 1
    words = slice(base + start, base + end)
    is_same = (given.names[words] == words.start).all() and (
        end == len(doc) or given.names[words.stop] != words.start
    )
    if not is_same and (given.names[words] >= 0).any():
        raise ValueError(f"the given bunsetsu '{span}' at word {start} overlaps another")
    if (sentence_starts[words][1:] == YES).any():
        raise ValueError(f"a sentence starts inside the given bunsetsu '{span}' at word {start}")
    given.names[words] = words.start
    given.starts[words] = NO
    given.starts[words.start] = YES
    if following < len(doc) and given.starts[base + following] == UNDECIDED:
        given.starts[base + following] = YES
    return words.start
