"""Parsed texts as flat arrays, which is what every writer starts from.

A whole batch is read at once, and what depends only on a word's type is cached, because Token
objects would cost more than the parse.
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, IS_SPACE, LEMMA, LENGTH, MORPH, ORTH, POS, SENT_START, TAG
from spacy.strings import StringStore
from spacy.tokens import Doc

from ..arrays import YES, Array, bounds_of, offsets
from ..cache import TypeCache
from ..kinds import WHITESPACE
from ..pipeline.bunsetsu import FUNCTION_RELATIONS, gold_rows, kinds_of_tags, rows_of_tree
from ..pipeline.notes import read_probabilities
from ..pipeline.tagger import morph_value
from ..pipeline.tokens import Tokens
from ..pipeline.trees import Trees
from ..trees.from_words import ASIDE_RELATION
from ..trees.to_words import sentence_starts

_ATTRS = [ORTH, LEMMA, POS, TAG, MORPH, DEP, HEAD, IS_SPACE, SENT_START, IDX, LENGTH]
# Odd multipliers that fold the first of those into the key of a word type.
_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0x165667B19E3779F9, 1], np.uint64
)


class Record(NamedTuple):
    """What came with a text."""

    name: str  # unique among the records of one output
    fields: dict[str, Any] | None = None  # to be carried along


@dataclass(slots=True)
class WordType:
    text: str
    form: str  # the text as it goes in a cell
    lemma: str
    pos: str
    tag: str
    inflection: str
    reading: str
    features: str  # the rest of the morphology


def one_line(text: str) -> str:
    """Composed, and fit for a cell: a line break goes, and other whitespace is a single space."""
    parts = text.split()
    if len(parts) != 1 or parts[0] != text:
        text = ("" if len(text.splitlines()) > 1 else " ").join(parts)
    return unicodedata.normalize("NFC", text)


class Parse(NamedTuple):
    """The tokens of some texts end to end, whitespace included."""

    texts: Sequence[str]
    doc_bounds: Array
    keys: Array  # of the word types
    describe: Callable[[Array], list[WordType]]  # some tokens
    starts: Array  # character offsets in the token's own text
    ends: Array
    is_space: Array
    starts_sentence: Array
    heads: Array
    deps: Array  # spaCy's hashes
    strings: StringStore  # that knows the `deps`
    rows: Array  # of bunsetsu: start, end, head word and head bunsetsu
    probabilities: Array  # negative where there is none


class View:
    """A `Parse` without its whitespace, cut into sentences. Indices count over the whole batch."""

    def __init__(self, parse: Parse) -> None:
        self.texts, self._describe = parse.texts, parse.describe
        self.tokens = tokens = (~parse.is_space).nonzero()[0]  # of each word
        self._keys = parse.keys[tokens]
        self.starts, self.ends = parse.starts[tokens], parse.ends[tokens]
        distinct = np.unique(deps := parse.deps[tokens])
        self.deps = distinct.searchsorted(deps)
        self.dep_names = [parse.strings[dep] for dep in distinct.tolist()]

        words_before, heads = offsets(~parse.is_space), parse.heads
        # Another parser may hang words from whitespace; they go to the nearest word above it.
        for _ in range(8 * int(parse.is_space[heads[tokens]].any())):
            heads = np.where(parse.is_space[heads], heads[heads], heads)
        self.heads = words_before[heads[tokens]]
        self.rows = parse.rows.copy()
        self.rows[:, :3] = words_before[parse.rows[:, :3]]
        self.probabilities = parse.probabilities[parse.rows[:, 2]]  # of each bunsetsu's arc

        is_start = np.append(parse.starts_sentence, True)
        is_start[parse.doc_bounds] = True
        # Of each sentence among the words and among the bunsetsu, and of each text among the sentences.
        self.word_bounds = np.unique(words_before[is_start])
        self.row_bounds = self.rows[:, 0].searchsorted(self.word_bounds)
        self.sentence_bounds = self.word_bounds.searchsorted(words_before[parse.doc_bounds])

    @classmethod
    def of_docs(cls, docs: Sequence[Doc], *, marked: bool = False) -> View:
        """The Docs share a Vocab.

        With `marked`, each is one treebank sentence, whose tree may be partial and whose bunsetsu
        marks beat the tree.
        """
        strings, doc_bounds = docs[0].vocab.strings, bounds_of(docs)
        attrs = np.concatenate([doc.to_array(_ATTRS) for doc in docs])
        types, (pos, tags, _, deps) = attrs[:, : len(_MIXERS)], attrs[:, 2:6].T
        heads, is_space, given_starts, starts, lengths = attrs[:, 6:].view(np.int64).T
        heads = heads + np.arange(len(attrs))
        if marked:
            tables = [gold_rows(doc) for doc in docs]
            bases = bounds_of(tables)
            rows = np.concatenate([t + [w, w, w, b] for t, w, b in zip(tables, doc_bounds, bases)])
        else:
            rows = rows_of_tree(heads, deps, pos, is_space, kinds_of_tags(tags, strings))

        def describe(tokens: Array) -> list[WordType]:
            return [_of_strings(*map(strings.__getitem__, row)) for row in types[tokens].tolist()]

        parse = Parse(
            [doc.text for doc in docs],
            doc_bounds,
            types @ _MIXERS,
            describe,
            starts,
            starts + lengths,
            is_space != 0,
            (given_starts == YES) & (not marked),
            heads,
            deps,
            strings,
            rows,
            np.concatenate([read_probabilities(doc) for doc in docs]),
        )
        return cls(parse)

    @classmethod
    def of_tokens(cls, tokens: Tokens, trees: Trees, kinds: Array, strings: StringStore) -> View:
        """What `of_docs` would give for the Docs of the tokens and trees."""

        def describe(some: Array) -> list[WordType]:
            names = map(strings.__getitem__, trees.pos[some].tolist())
            return [
                _word_type(text, lemma, pos, tag, morph_value(form), morph_value(reading))
                for pos, text, tag, form, lemma, _, reading in zip(names, *tokens.describe(some))
            ]

        bases = tokens.texts.bounds[:-1].repeat(np.diff(tokens.doc_bounds))
        is_space = kinds & WHITESPACE != 0
        parse = Parse(
            tokens.texts.parts,
            tokens.doc_bounds,
            tokens.keys + trees.pos,
            describe,
            tokens.starts - bases,
            tokens.ends - bases,
            is_space,
            sentence_starts(trees.heads),
            trees.heads,
            trees.deps,
            strings,
            rows_of_tree(trees.heads, trees.deps, trees.pos, is_space, kinds),
            np.full(len(kinds), -1.0) if trees.probabilities is None else trees.probabilities,
        )
        return cls(parse)

    def by_type(self, cache: TypeCache, make: Callable[[WordType], tuple[Any, ...]]) -> list[Array]:
        """For each word, what `make` gives for its type, in the columns of a cache of objects."""

        def describe(new: Array) -> list[Array]:
            made = zip(*map(make, self._describe(self.tokens[new])))
            return [np.fromiter(column, object) for column in made]

        return cache.values(self._keys, describe)

    def has_relation(self, *names: str) -> Array:
        return np.array([name in names for name in self.dep_names], bool)[self.deps]

    @cached_property
    def first_words(self) -> Array:
        """For each word, the first of its sentence."""
        return _firsts(self.word_bounds)

    @cached_property
    def first_rows(self) -> Array:
        """For each bunsetsu, the first of its sentence."""
        return _firsts(self.row_bounds)

    @cached_property
    def is_function_word(self) -> Array:
        """Whether each is a particle or auxiliary after its head word, fixed expressions whole."""
        own, heads = np.arange(len(self.heads)), self.heads
        row = self.rows[:, 0].searchsorted(own, "right") - 1
        _, end, head_word, _ = np.append(self.rows, [[0, 0, 0, 0]], axis=0)[row].T
        is_after = (head_word < own) & (own < end)
        is_fixed = is_after & self.has_relation("fixed") & (heads != head_word)
        is_fixed &= (heads[heads] == head_word) & ~self.has_relation(ASIDE_RELATION)[heads]
        found = is_fixed | is_after & (heads == head_word) & self.has_relation(*FUNCTION_RELATIONS)
        found[heads[is_fixed]] = True
        return found

    @cached_property
    def form_words(self) -> Array:
        """For each bunsetsu, its last function word, or else its head word."""
        latest = np.maximum.accumulate(np.arange(len(self.heads)) * self.is_function_word)
        return np.maximum(latest[self.rows[:, 1] - 1], self.rows[:, 2])


def _firsts(bounds: Array) -> Array:
    return bounds[:-1].repeat(bounds[1:] - bounds[:-1])


def _word_type(
    text: str, lemma: str, pos: str, tag: str, inflection: str, reading: str, features: str = ""
) -> WordType:
    form = one_line(text)
    lemma = form if lemma == text else one_line(lemma)
    return WordType(text, form, lemma, pos, tag, inflection, reading, features)


def _of_strings(text: str, lemma: str, pos: str, tag: str, morph: str) -> WordType:
    features = dict(pair.partition("=")[::2] for pair in morph.split("|") if "=" in pair)
    inflection, reading = features.pop("Inflection", ""), features.pop("Reading", "")
    others = "|".join(map("=".join, features.items()))
    return _word_type(text, lemma, pos, tag, inflection, reading, others)
