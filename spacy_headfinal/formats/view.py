"""Docs as plain lists, a sentence at a time, which is what every writer starts from.

A whole batch is read at once and each word type's strings are cached, because Token objects would
cost more than the parse.
"""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, IS_SPACE, LEMMA, LENGTH, MORPH, ORTH, POS, SENT_START, TAG
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.strings import StringStore
from spacy.tokens import Doc

from ..arrays import YES, offsets
from ..pipeline.bunsetsu import FUNCTION_RELATIONS, gold_rows, kinds_of_tags, rows_of_tree
from ..pipeline.notes import read_probabilities

MAX_WORD_TYPES = 10_000  # in each cache
_ATTRS = [ORTH, LEMMA, TAG, MORPH, HEAD, DEP, POS, IS_SPACE, SENT_START, IDX, LENGTH]
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 1], np.uint64)


class Record(NamedTuple):
    """A Doc and what came with it."""

    doc: Doc
    name: str  # unique among the records of one output
    fields: dict[str, Any] | None = None  # to be carried along


class WordType:
    """Hashed by identity, so writers can cache what they make of it."""

    __slots__ = ("features", "form", "inflection", "lemma", "reading", "tag", "text")

    def __init__(self, text: str, lemma: str, tag: str, morph: str) -> None:
        self.text = text
        self.form = one_line(text)
        self.lemma = one_line(lemma)
        self.tag = tag
        features = dict(pair.partition("=")[::2] for pair in morph.split("|") if "=" in pair)
        self.inflection = features.pop("Inflection", "")
        self.reading = features.pop("Reading", "")
        self.features = features


class SentenceView(NamedTuple):
    """Whitespace is left out, and words and bunsetsu are counted from the sentence's first."""

    text: str  # of the whole Doc
    words: list[WordType]
    starts: list[int]  # character offsets in the Doc
    ends: list[int]
    gap_end: int  # where the whitespace after the sentence ends
    heads: list[int]
    deps: list[str]
    pos: list[str]
    bunsetsu: list[list[int]]  # start, end, head word and head bunsetsu
    probabilities: list[float | None]  # of each bunsetsu's arc

    def text_of(self, start: int, end: int) -> str:
        return self.text[self.starts[start] : self.ends[end - 1]]

    def form_word(self, head_word: int, end: int) -> int:
        return (self.function_words(head_word, end) or [head_word])[-1]

    def function_words(self, head_word: int, end: int) -> list[int]:
        """Those after a head word in its bunsetsu, with fixed expressions whole."""
        heads, deps = self.heads, self.deps
        found = []
        for word in range(head_word + 1, end):
            head = heads[word]
            if head == head_word:
                if deps[word] in FUNCTION_RELATIONS:
                    found.append(word)
            elif deps[word] == "fixed" and heads[head] == head_word and deps[head] != "appos":
                found += [word] if head in found[-8:] else [head, word]
        return found


def one_line(text: str) -> str:
    """Composed, and fit for a cell: a line break goes, and other whitespace is a single space."""
    parts = text.split()
    if len(parts) != 1 or parts[0] != text:
        text = ("" if len(text.splitlines()) > 1 else " ").join(parts)
    return unicodedata.normalize("NFC", text)


_word_types: dict[int, WordType] = {}


def _types(attrs: np.ndarray, strings: StringStore) -> list[WordType]:
    global _word_types
    if len(_word_types) > MAX_WORD_TYPES:
        _word_types = {}
    cache, keys = _word_types, (attrs[:, :4] @ _MIXERS).tolist()
    for key, row in dict(zip(keys, range(len(keys)))).items():
        if key not in cache:
            cache[key] = WordType(*(strings[value] for value in attrs[row, :4].tolist()))
    return list(map(cache.__getitem__, keys))


def view_parsed(doc: Doc) -> list[SentenceView]:
    if not doc.has_annotation("DEP"):
        raise ValueError("this Doc has no tree; run headfinal_parser")
    return view_sentences([doc])[0]


def view_sentences(docs: Sequence[Doc], *, marked: bool = False) -> list[list[SentenceView]]:
    """The sentences of each Doc, which share a Vocab.

    With `marked`, each is one treebank sentence, whose tree may be partial and whose bunsetsu
    marks beat the tree.
    """
    views: list[list[SentenceView]] = [[] for _ in docs]
    doc_bounds = offsets([len(doc) for doc in docs])
    if not doc_bounds[-1]:
        return views
    strings = docs[0].vocab.strings
    attrs = np.concatenate([doc.to_array(_ATTRS) for doc in docs])
    heads = attrs[:, 4].view(np.int64) + np.arange(len(attrs))
    if marked:
        tables = [gold_rows(doc) for doc in docs]
        bases = offsets([len(table) for table in tables])
        rows = np.concatenate([t + [w, w, w, b] for t, w, b in zip(tables, doc_bounds, bases)])
    else:
        kinds = kinds_of_tags(attrs[:, 2], strings)
        rows = rows_of_tree(heads, attrs[:, 5], attrs[:, 6], attrs[:, 7], kinds)

    is_word = attrs[:, 7] == 0
    words_before = offsets(is_word)
    is_start = np.zeros(len(attrs), bool) if marked else attrs[:, 8] == YES
    is_start[doc_bounds[doc_bounds < len(attrs)]] = True
    sentence_of = is_start.cumsum()[is_word]
    bounds = np.flatnonzero(np.diff(sentence_of, prepend=-1, append=-1))
    firsts = bounds[:-1].repeat(np.diff(bounds))
    owners = doc_bounds.searchsorted(is_word.nonzero()[0][bounds[:-1]], "right") - 1
    # Another parser may hang words from whitespace; they go to the nearest word above it.
    for _ in range(int((~is_word[heads[is_word]]).any()) * 8):
        heads = np.where(is_word[heads], heads, heads[heads])
    local_heads = (words_before[heads[is_word]] - firsts).tolist()
    rows[:, :3] = words_before[rows[:, :3]]
    row_bounds = rows[:, 0].searchsorted(bounds)
    rows[:, 3] -= row_bounds[:-1].repeat(np.diff(row_bounds))
    rows[:, :3] -= firsts[rows[:, :1]]

    attrs = attrs[is_word]
    words = _types(attrs, strings)
    dep_ids = attrs[:, 5].tolist()
    names = {dep: strings[dep] for dep in set(dep_ids)}
    deps = list(map(names.__getitem__, dep_ids))
    pos = list(map(POS_NAMES.__getitem__, attrs[:, 6].tolist()))
    starts, ends = attrs[:, 9].tolist(), (attrs[:, 9] + attrs[:, 10]).tolist()
    table, edges, row_edges = rows.tolist(), bounds.tolist(), row_bounds.tolist()
    text, previous = "", -1
    for number, (owner, following) in enumerate(zip(owners.tolist(), [*owners[1:].tolist(), -1])):
        doc, span = docs[owner], slice(edges[number], edges[number + 1])
        if owner != previous:
            text, previous = doc.text, owner
        bunsetsu = table[row_edges[number] : row_edges[number + 1]]
        views[owner].append(
            SentenceView(
                text,
                words[span],
                starts[span],
                ends[span],
                starts[span.stop] if following == owner else len(text),
                local_heads[span],
                deps[span],
                pos[span],
                bunsetsu,
                read_probabilities(doc, [starts[span.start + row[2]] for row in bunsetsu]),
            )
        )
    return views
