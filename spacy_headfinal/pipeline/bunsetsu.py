"""The bunsetsu of a Doc, and the getters behind `._.bunsetsu` and its relatives."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IS_SPACE, POS, TAG
from spacy.strings import StringStore, get_string_id
from spacy.symbols import PUNCT, SYM
from spacy.tokens import Doc, Span, Token

from ..arrays import Array
from ..ja.words import kind_of_tag
from ..trees import from_words
from .given import SPANS_KEY

FUNCTION_RELATIONS = frozenset({"case", "mark", "aux", "cop"})
_TREE_ATTRS = [HEAD, DEP, POS, IS_SPACE, TAG]
# For each word, `Span.to_array` takes about this many times as long as `Doc.to_array`.
_SPAN_SLOWNESS = 30
_LINKS = {
    **{get_string_id(relation): from_words.GLUED for relation in from_words.GLUED_RELATIONS},
    **{
        get_string_id(relation): from_words.GLUED_IF_BOUND
        for relation in from_words.BOUND_RELATIONS
    },
    get_string_id(from_words.ASIDE_RELATION): from_words.ASIDE,
    get_string_id(from_words.UNSPECIFIED_RELATION): from_words.LOOSE,
}
_LINKED_RELATIONS = np.array(sorted(_LINKS), np.uint64)
_LINK_OF_EACH = np.array([_LINKS[relation] for relation in sorted(_LINKS)], np.int8)


class Bunsetsu(NamedTuple):
    """Token indices, except `head`: the index of the head bunsetsu, or its own for a root."""

    start: int
    end: int
    head_word: int
    head: int


def rows_of_tree(heads: Array, deps: Array, pos: Array, is_space: Array, kinds: Array) -> Array:
    """Bunsetsu rows from absolute heads and spaCy's DEP and POS values."""
    places = _LINKED_RELATIONS[:-1].searchsorted(deps)
    links = np.where(_LINKED_RELATIONS[places] == deps, _LINK_OF_EACH[places], from_words.PLAIN)
    links[(links == from_words.LOOSE) & ((pos == SYM) | (pos == PUNCT))] = from_words.PLAIN
    links[is_space != 0] = from_words.SPACE
    return from_words.read_bunsetsu(heads, links, from_words.bound_words(kinds))


def kinds_of_tags(tags: Array, strings: StringStore) -> Array:
    hashes = tags.tolist()
    kinds = {tag: kind_of_tag(strings[tag]) for tag in set(hashes)}
    return np.fromiter(map(kinds.get, hashes), np.int64, len(hashes))


def tree_rows(words: Doc | Span) -> Array:
    """Bunsetsu rows for a Doc or for whole sentences, counted from their first word."""
    return _rows_of_attrs(_tree_attrs(words), words.vocab.strings)


def _tree_attrs(words: Doc | Span) -> Array:
    if isinstance(words, Span) and len(words.doc) < _SPAN_SLOWNESS * len(words):
        return words.doc.to_array(_TREE_ATTRS)[words.start : words.end]
    return words.to_array(_TREE_ATTRS)  # type: ignore[union-attr]


def _rows_of_attrs(attrs: Array, strings: StringStore) -> Array:
    own = np.arange(len(attrs))
    heads = own.take(attrs[:, 0].view(np.int64) + own, mode="clip")
    kinds = kinds_of_tags(attrs[:, 4], strings)
    return rows_of_tree(heads, attrs[:, 1], attrs[:, 2], attrs[:, 3], kinds)


def gold_rows(doc: Doc) -> Array:
    """Bunsetsu rows for a treebank Doc: by its bunsetsu marks if it has any, else by its tree."""
    if not doc.spans.get(SPANS_KEY):
        return tree_rows(doc)
    heads = (doc.to_array(HEAD).view(np.int64) + np.arange(len(doc))).tolist()
    numbers = np.full(len(doc), -1)
    rows = []
    for number, (start, end) in enumerate(sorted((s.start, s.end) for s in doc.spans[SPANS_KEY])):
        numbers[start:end] = number
        leaving = [w for w in range(start, end) if not start <= heads[w] < end]
        tops = [w for w in range(start, end) if heads[w] == w and doc[w].dep] or leaving or [start]
        rows.append((start, end, tops[-1], number))
    table = np.array(rows, np.int64)
    head_numbers = numbers[np.array(heads)[table[:, 2]]]
    table[:, 3] = np.where(head_numbers >= 0, head_numbers, table[:, 3])
    return table


def read_bunsetsu(words: Doc | Span) -> Sequence[Bunsetsu]:
    """The bunsetsu of a parsed Doc, or of the sentences that a Span touches."""
    if isinstance(words, Doc):
        return list(map(Bunsetsu._make, tree_rows(words).tolist()))
    if not len(words):
        return []
    sentences = words.sent
    if sentences.end < words.end:
        sentences = words.doc[sentences.start : words[-1].sent.end]
    return _bunsetsu_of(_tree_attrs(sentences).tobytes(), sentences.start, words.vocab.strings)


@lru_cache(2)
def _bunsetsu_of(tree: bytes, start: int, strings: StringStore) -> Sequence[Bunsetsu]:
    """Users ask about one sentence many times. Its tree is the key, so they may also edit it."""
    rows = _rows_of_attrs(np.frombuffer(tree, np.uint64).reshape(-1, len(_TREE_ATTRS)), strings)
    rows[:, :3] += start
    return tuple(map(Bunsetsu._make, rows.tolist()))


def _is_parsed(words: Doc | Span) -> bool:
    return bool(words[0].dep) or words.doc.has_annotation("DEP")


def get_bunsetsu(words: Doc | Span) -> list[Span]:
    """Of a Doc, or those that overlap a Span."""
    doc = words.doc
    first, last = (words.start, words.end) if isinstance(words, Span) else (0, len(doc))
    if first == last:
        return []
    if _is_parsed(words):
        bounds = [(start, end) for start, end, _, _ in read_bunsetsu(words)]
    elif SPANS_KEY in doc.spans:
        bounds = [(span.start, span.end) for span in doc.spans[SPANS_KEY]]
    else:
        raise ValueError("this Doc has no bunsetsu; run headfinal_parser or headfinal_bunsetsu")
    return [Span(doc, start, end) for start, end in bounds if start < last and first < end]


def get_token_bunsetsu(token: Token) -> Span | None:
    return next(iter(get_bunsetsu(token.doc[token.i : token.i + 1])), None)


def _locate(span: Span) -> tuple[Bunsetsu, Sequence[Bunsetsu]]:
    """The last bunsetsu that the span overlaps, which heads the others, and its sentence's."""
    if len(span) and not _is_parsed(span):
        raise ValueError("this Doc has no tree; run headfinal_parser")
    sentence = read_bunsetsu(span)
    count = bisect_left(sentence, (span.end,))
    if count and span.start < sentence[count - 1].end:
        return sentence[count - 1], sentence
    raise ValueError(f"the span {span.text!r} holds no word of any bunsetsu")


def get_head_word(span: Span) -> Token:
    return span.doc[_locate(span)[0].head_word]


def get_form_word(span: Span) -> Token:
    return form_word(get_head_word(span))


def get_head_bunsetsu(span: Span) -> Span | None:
    bunsetsu, sentence = _locate(span)
    head = sentence[bunsetsu.head]
    return None if head is bunsetsu else Span(span.doc, head.start, head.end)


def function_words(head_word: Token) -> list[Token]:
    """The particles and auxiliaries after a head word, fixed expressions whole."""
    words = []
    for child in head_word.rights:
        fixed = [word for word in child.rights if word.dep_ == "fixed"]
        if child.dep_ in FUNCTION_RELATIONS or (fixed and child.dep_ != "appos"):
            words += [child, *fixed]
    return words


def form_word(head_word: Token) -> Token:
    """The last function word of a head word's bunsetsu, or itself if there is none."""
    return max(function_words(head_word), key=lambda word: word.i, default=head_word)
