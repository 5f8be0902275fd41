"""The bunsetsu, boundaries, candidates and arcs that are on a Doc before it is parsed.

Candidates and fixed heads are stored as extension values, in character offsets from the
dependent. In that form they survive serialisation, `retokenize` and `Doc.from_docs`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span, Token

from ..arrays import NO, UNDECIDED, YES, Array, filled

SPANS_KEY = "bunsetsu"
_CANDIDATES_KEY = ("._.", "head_candidates")
_FIXED_HEAD_KEY = ("._.", "fixed_head")
_BOUNDARY_KEY = ("._.", "starts_bunsetsu")


class ConstraintError(ValueError):
    """What is given on a Doc cannot be met by any tree."""


def make_one_sentence(doc: Doc) -> Doc:
    """Tell any parser not to split the Doc."""
    starts = np.full(len(doc), NO, np.int64)
    starts[:1] = YES
    return doc.from_array([SENT_START], starts.view(np.uint64))


def get_head_candidates(span: Span) -> list[Span] | None:
    stored = span.doc.user_data.get((*_CANDIDATES_KEY, span.start_char, span.end_char))
    if stored is None:
        return None
    return [_at(span.doc, span.start_char + start, span.start_char + end) for start, end in stored]


def set_head_candidates(span: Span, candidates: Iterable[Span] | None) -> None:
    key = (*_CANDIDATES_KEY, span.start_char, span.end_char)
    if candidates is None:
        span.doc.user_data.pop(key, None)
        return
    stored = []
    for head in candidates:
        if head.doc is not span.doc or head.start < span.end:
            raise ConstraintError(
                f"'{head}' cannot head '{span}': a head comes later in the same Doc"
            )
        stored.append((head.start_char - span.start_char, head.end_char - span.start_char))
    span.doc.user_data[key] = stored


def get_fixed_head(token: Token) -> Token | None:
    distance = token.doc.user_data.get((*_FIXED_HEAD_KEY, token.idx, None))
    return None if distance is None else _token_at(token.doc, token.idx + distance)


def set_fixed_head(token: Token, head: Token | None) -> None:
    if head is not None and (head.doc is not token.doc or head.i <= token.i):
        raise ConstraintError(f"'{head}' cannot head '{token}': a head comes later in the same Doc")
    token.doc.user_data[(*_FIXED_HEAD_KEY, token.idx, None)] = head and head.idx - token.idx


def _token_at(doc: Doc, offset: int) -> Token:
    return _at(doc, offset, offset + 1)[0]


def _token_values(doc: Doc, extension: tuple[str, str]) -> Iterator[tuple[Token, Any]]:
    for key, value in doc.user_data.items():
        if (
            isinstance(key, tuple)
            and key[:2] == extension
            and value is not None
            and _holds(doc, key[2])
        ):
            yield _token_at(doc, key[2]), value


def _holds(doc: Doc, offset: int) -> bool:
    """Span.as_doc copies the values of words that it leaves behind."""
    return bool(len(doc)) and 0 <= offset < doc[-1].idx + len(doc[-1])


def _at(doc: Doc, start_char: int, end_char: int) -> Span:
    span = doc.char_span(start_char, end_char, alignment_mode="expand")
    if span is None:
        raise ConstraintError(
            f"a head candidate at characters {start_char}-{end_char} is not in the Doc"
        )
    return span


def _all_candidates(doc: Doc) -> Iterator[tuple[Span, list[Span]]]:
    for key, stored in doc.user_data.items():
        if isinstance(key, tuple) and key[:2] == _CANDIDATES_KEY and stored is not None:
            heads = [(key[2] + start, key[2] + end) for start, end in stored]
            if _holds(doc, key[2]) and _holds(doc, key[3] - 1):
                yield (
                    _at(doc, *key[2:]),
                    [_at(doc, *head) for head in heads if _holds(doc, head[1] - 1)],
                )


class FixedArc(NamedTuple):
    """The bunsetsu of one word is to depend on that of another. Both are positions in the batch."""

    dependent: int
    head: int
    text: str


class Given(NamedTuple):
    """A bunsetsu is named by its first word's position in the batch."""

    starts: Array  # (words,) YES, NO or UNDECIDED
    names: Array  # (words,) the given bunsetsu that holds the word, or -1
    candidates: dict[int, set[int]]
    arcs: list[FixedArc]


def read_given(docs: Sequence[Doc], doc_bounds: Array, sentence_starts: Array) -> Given:
    """Also forbids, in `sentence_starts`, a break between a bunsetsu and its candidates."""
    size = doc_bounds[-1]
    given = Given(np.zeros(size, np.int8), filled(size, -1), {}, [])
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
        _keep_in_one_sentence(
            sentence_starts, name, max(names, default=name), f"'{dependent}' and a candidate"
        )
    for token, starts in _token_values(doc, _BOUNDARY_KEY):
        _fix_boundary(token, YES if starts else NO, base + token.i, given, sentence_starts)
    for token, distance in _token_values(doc, _FIXED_HEAD_KEY):
        if _holds(doc, token.idx + distance):
            head = _token_at(doc, token.idx + distance)
            arc = FixedArc(
                base + token.i, base + head.i, f"the fixed arc from '{token}' to '{head}'"
            )
            _keep_in_one_sentence(
                sentence_starts, arc.dependent, arc.head, f"the ends of {arc.text}"
            )
            given.arcs.append(arc)


def _keep_in_one_sentence(sentence_starts: Array, first: int, last: int, what: str) -> None:
    between = sentence_starts[first + 1 : last + 1]
    if (between == YES).any():
        raise ConstraintError(f"{what} lie in different sentences")
    between[:] = NO


def _fix_boundary(
    token: Token, wanted: int, word: int, given: Given, sentence_starts: Array
) -> None:
    if token.is_space and wanted == YES:
        raise ConstraintError(f"word {token.i} cannot start a bunsetsu: it is whitespace")
    if given.starts[word] == -wanted:
        raise ConstraintError(f"starts_bunsetsu on '{token}' contradicts a given bunsetsu")
    if wanted == NO and sentence_starts[word] == YES:
        raise ConstraintError(f"'{token}' must start a bunsetsu: it starts a sentence")
    given.starts[word] = wanted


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
        raise ConstraintError(f"the given bunsetsu '{span}' at word {start} overlaps another")
    if (sentence_starts[words][1:] == YES).any():
        raise ConstraintError(
            f"a sentence starts inside the given bunsetsu '{span}' at word {start}"
        )
    given.names[words] = words.start
    given.starts[words] = NO
    given.starts[words.start] = YES
    if following < len(doc) and given.starts[base + following] == UNDECIDED:
        given.starts[base + following] = YES
    return words.start
