"""Reads words into arrays, working out what it needs once for each word type."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat, starmap
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY, TAG
from spacy.strings import StringStore, get_string_id
from spacy.tokens import Doc

from ..arrays import NO, UNDECIDED, YES, Array, bounds_of, filled, in_place
from ..cache import TypeCache
from ..grammar.matcher import Matcher
from ..ja import words as japanese
from ..kinds import CLOSER, COMMA, DIGIT_GROUP, NUMBER, OPENER, SPACED, UNTAGGED
from ..models.vectors import WordVectors
from .tagger import TAGGED_ATTRS, Tagger, fill_missing
from .tokens import Tokens

_ATTRS = [ORTH, *TAGGED_ATTRS, SENT_START, SPACY]
_N_TYPE_ATTRS = 1 + len(TAGGED_ATTRS)
# Odd multipliers that fold a word's hashes into one key.
_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93, 1, 0, 0],
    np.uint64,
)
_OPENING_QUOTE, _CLOSING_QUOTE, _DECIMAL_POINT = range(3)
_N_FURTHER = len(japanese.FEATURE_LETTERS) - japanese.N_FEATURES


class Types(NamedTuple):
    """By word type."""

    kinds: Array
    rows: Array  # of the embeddings, for the usual features
    further_rows: Array
    vector_rows: Array
    pattern_bits: Array


class Words(NamedTuple):
    """The words of a batch of Docs, end to end."""

    doc_bounds: Array
    types: Array  # rows of `table`
    kinds: Array
    sentence_starts: Array
    tagged: dict[int, Array]  # TAGGED_ATTRS for the Docs that came without them
    table: Types

    def settle_quotes(self) -> None:
        """Read each mark that can both open and close as the one that `kinds` now says it is."""
        _settle_quotes(self.table.kinds, self.types, self.kinds)


class Lexicon:
    """Safe to share between threads. It holds no strings, so it outlives a memory zone."""

    def __init__(self, matcher: Matcher, features: Sequence[str], vectors: WordVectors) -> None:
        """`features` names the rows of the embeddings, from row 1 on."""
        self.matcher = matcher
        self._feature_rows: dict[str, dict[str, int]] = {c: {} for c in japanese.FEATURE_LETTERS}
        for row, name in enumerate(features, 1):
            self._feature_rows.setdefault(name[:1], {})[name[1:]] = row
        self._vectors = vectors
        self.tagger = Tagger()
        self._lock = threading.Lock()
        rows = (np.int32, (japanese.N_FEATURES,)), (np.int32, (_N_FURTHER,))
        columns = np.int32, *rows, np.int64, (np.uint8, (matcher.n_bytes,))
        marks = [japanese.OPENING_QUOTE, japanese.CLOSING_QUOTE, japanese.DECIMAL_POINT]
        self._types = TypeCache(*columns, pinned=len(marks))
        self._types.numbers(np.arange(len(marks), dtype=np.uint64), lambda _: self._rows(marks))

    def read(self, docs: Sequence[Doc]) -> Words:
        doc_bounds = bounds_of(docs)
        attrs = np.concatenate([doc.to_array(_ATTRS) for doc in docs])

        def describe(new: Array) -> Types:
            # A component that was sourced from another pipeline has another Vocab than its Docs.
            owners = doc_bounds[1:].searchsorted(new, "right").tolist()
            return self._rows(read_words(attrs[new], [docs[n].vocab.strings for n in owners]))

        with self._lock:
            self._types.trim()
            # A word with no tag takes a pinned row for now: its own would crowd the cache.
            has_tag = attrs[:, _ATTRS.index(TAG)] != 0
            types = self._types.numbers(attrs @ _MIXERS * has_tag, describe)
            is_untagged, tagged = ~has_tag | (self._types.columns[0][types] & UNTAGGED != 0), {}
            if is_untagged.any():
                tagged = self._tag_missing(attrs[:, 1:_N_TYPE_ATTRS], is_untagged, docs, doc_bounds)
                types = self._types.numbers(attrs @ _MIXERS, describe)
            spaces, sentence_starts = attrs[:, -1] != 0, attrs[:, -2].astype(np.int8)
            return self._words(doc_bounds, types, spaces, sentence_starts, tagged)

    def read_tokens(self, tokens: Tokens, *, are_sentences: bool) -> Words:
        """What `read` would find in the Docs of the tokens."""

        def describe(new: Array) -> Types:
            texts, tags, inflections, lemmas, norms, _ = tokens.describe(new)
            forms = [inflection.partition(";")[2] for inflection in inflections]
            return self._rows(zip(texts, lemmas, norms, tags, forms))

        sentence_starts = filled(len(tokens.keys), NO if are_sentences else UNDECIDED, np.int8)
        with self._lock:
            self._types.trim()
            types = self._types.numbers(tokens.keys, describe)
            return self._words(tokens.doc_bounds, types, tokens.spaces, sentence_starts, {})

    def _words(
        self,
        doc_bounds: Array,
        types: Array,
        spaces: Array,
        sentence_starts: Array,
        tagged: dict[int, Array],
    ) -> Words:
        table, kinds = Types(*self._types.columns), np.empty(len(types), np.int64)
        _read_kinds(kinds, table.kinds, types, spaces, doc_bounds, sentence_starts)
        return Words(doc_bounds, types, kinds, sentence_starts, tagged, table)

    def _tag_missing(
        self, attrs: Array, is_untagged: Array, docs: Sequence[Doc], doc_bounds: Array
    ) -> dict[int, Array]:
        """Put Sudachi's view of those words in `attrs`. Returns what to write to their Docs."""
        flags, spans = is_untagged.tolist(), starmap(slice, pairwise(doc_bounds.tolist()))
        lacking = {number: span for number, span in enumerate(spans) if any(flags[span])}
        found = attrs.copy()
        words = np.concatenate([np.arange(span.start, span.stop) for span in lacking.values()])
        found[words] = self.tagger.tag_words(docs[number] for number in lacking)
        filled_in = fill_missing(attrs, found)
        attrs[is_untagged] = found[is_untagged]
        return {number: filled_in[span] for number, span in lacking.items()}

    def _rows(self, words: Iterable[japanese.Word]) -> Types:
        """A column at a time, which leaves the loops to C."""
        kinds, columns = japanese.describe_all(words)
        values = kinds.copy()
        for rows, names in zip(self._feature_rows.values(), japanese.features(kinds, columns)):
            values += map(rows.get, names, repeat(0)) if rows else repeat(0, len(kinds))
        table = np.fromiter(values, np.int32, len(values)).reshape(-1, len(kinds)).T
        _, _, norms, _, _ = columns
        bits = b"".join(map(self.matcher.match_word, *columns))
        return Types(
            table[:, 0],
            table[:, 1:-_N_FURTHER],
            table[:, -_N_FURTHER:],
            self._vectors.find(list(map(get_string_id, norms))),
            np.frombuffer(bits, np.uint8).reshape(len(kinds), -1),
        )


@in_place
def _read_kinds(
    kinds: Array,
    by_type: Array,
    types: Array,
    spaces: Array,
    doc_bounds: Array,
    sentence_starts: Array,
) -> None:
    """Also has each Doc start a sentence, and reads a comma inside a number as a point there."""
    for word in range(len(types)):
        kinds[word] = by_type[types[word]] | spaces[word] * SPACED
    for start in doc_bounds:
        if start < len(types):
            sentence_starts[start] = YES
    # Other tokenizers may cut 1,000 in three.
    for word in range(1, len(types) - 1):
        if (
            kinds[word] & (COMMA | DIGIT_GROUP | SPACED) == COMMA | DIGIT_GROUP
            and kinds[word - 1] & (NUMBER | SPACED) == NUMBER
            and kinds[word + 1] & (NUMBER | DIGIT_GROUP) == NUMBER | DIGIT_GROUP
            and sentence_starts[word] != YES
            and sentence_starts[word + 1] != YES
        ):
            types[word], kinds[word] = _DECIMAL_POINT, by_type[_DECIMAL_POINT]


@in_place
def _settle_quotes(by_type: Array, types: Array, kinds: Array) -> None:
    for word in range(len(types)):
        if by_type[types[word]] & (OPENER | CLOSER) == OPENER | CLOSER:
            types[word] = _OPENING_QUOTE if kinds[word] & OPENER else _CLOSING_QUOTE


def read_words(hashes: Array, stores: Sequence[StringStore]) -> Iterator[japanese.Word]:
    """From rows that start with ORTH and TAGGED_ATTRS, and the strings of each."""
    for strings, text, tag, lemma, norm, morph in zip(stores, *hashes.T[:_N_TYPE_ATTRS].tolist()):
        written, inflection = strings[text], strings[morph].partition("Inflection=")[2]
        yield (
            written,
            written if lemma == text else strings[lemma],
            written if norm == text else strings[norm],
            strings[tag],
            inflection and inflection.partition("|")[0].partition(";")[2],
        )
