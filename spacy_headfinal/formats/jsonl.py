"""JSON Lines: one object for each input text."""

import json
from collections.abc import Sequence
from json.encoder import encode_basestring

import numpy as np

from ..arrays import Array
from ..cache import TypeCache
from ..files import encode
from .pieces import choose, join_rows, numerals
from .view import Record, View, WordType

RESULT_FIELD = "sentences"
_WORD_PIECES = TypeCache(object)
_WORD_OPENING = '{"text": %s, "lemma": %s, "tag": %s, "inflection": %s, "reading": %s, "pos": %s'
_dumps = json.JSONEncoder(ensure_ascii=False).encode


def write_jsonl(records: Sequence[Record], view: View) -> bytes:
    bounds, edges = view.word_bounds, view.sentence_bounds.tolist()
    spans = zip(view.starts[bounds[:-1]].tolist(), view.ends[bounds[1:] - 1].tolist())
    sentences = zip(spans, _words(view), _bunsetsu(view))
    lines: list[bytes] = []
    for record, text, first, last in zip(records, view.texts, edges, edges[1:]):
        fields = (
            _dumps(record.fields) if record.fields else f'{{"text": {encode_basestring(text)}}}'
        )
        lines.append(_encode_json(f'{fields[:-1]}, "{RESULT_FIELD}": ['))
        for number, (span, words, bunsetsu) in zip(range(first + 1, last + 1), sentences):
            opening = b'{"start": %d, "end": %d, "words": [' % span
            closing = b"]}, " if number < last else b"]}"
            lines += opening, words, b'], "bunsetsu": [', bunsetsu, closing
        lines.append(b"]}\n")
    return b"".join(lines)


def _encode_json(text: str) -> bytes:
    """These three are valid inside a JSON string, but many readers split lines at them."""
    text = text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return encode(text)


def _word_piece(word: WordType) -> tuple[bytes]:
    """What depends on the word's type alone comes first, so that it is one piece."""
    values = word.text, word.lemma, word.tag, word.inflection, word.reading, word.pos
    return (_encode_json(_WORD_OPENING % tuple(map(encode_basestring, values))),)


def _heads(heads: Array, firsts: Array) -> Array:
    is_root = heads == np.arange(len(heads))
    return numerals(b', "head": %d', np.where(is_root, -1, heads - firsts), b', "head": null')


def _probabilities(values: Array) -> tuple[Array, ...]:
    """To six places, in groups of digits that are ready-made. They close the object."""
    millionths = (values * 1e6).round().astype(np.int64)
    groups = millionths // 1_000_000, millionths // 1000 % 1000, millionths % 1000
    whole, first, second = np.where(values < 0, -1, groups)
    return (
        numerals(b"%d.", whole, b"null"),
        numerals(b"%03d", first),
        numerals(b"%03d}", second, b"}"),
    )


def _words(view: View) -> list[bytes]:
    (openings,) = view.by_type(_WORD_PIECES, _word_piece)
    is_last = np.zeros(len(openings), np.int64)
    is_last[view.word_bounds[1:] - 1] = 1
    deps = [f', "dep": {_dumps(dep)}}}{comma}' for dep in view.dep_names for comma in (", ", "")]
    columns = (
        openings,
        numerals(b', "start": %d', view.starts),
        numerals(b', "end": %d', view.ends),
        _heads(view.heads, view.first_words),
        choose(deps, 2 * view.deps + is_last),
    )
    return join_rows(columns, view.word_bounds)


def _bunsetsu(view: View) -> list[bytes]:
    starts, ends, head_words, heads = view.rows.T
    first_words = view.first_words[starts]
    texts = np.array(view.texts, object).repeat(np.diff(view.row_bounds[view.sentence_bounds]))
    spans = zip(texts.tolist(), view.starts[starts].tolist(), view.ends[ends - 1].tolist())
    # Escaped and encoded in one go: a raw line break cannot be in any of them.
    quoted = "\n".join([encode_basestring(text[start:end]) for text, start, end in spans])
    deps = (f', "dep": {_dumps(dep)}, "probability": ' for dep in view.dep_names)
    columns: tuple[Array | list[bytes], ...] = (
        choose(('{"text": ', ', {"text": '), (view.first_rows < np.arange(len(heads))) * 1),
        _encode_json(quoted).splitlines(),
        numerals(b', "words": [%d', starts - first_words),
        numerals(b", %d]", ends - first_words),
        numerals(b', "head_word": %d', head_words - first_words),
        numerals(b', "form_word": %d', view.form_words - first_words),
        _heads(heads, view.first_rows),
        choose(deps, view.deps[head_words]),
        *_probabilities(view.probabilities),
    )
    return join_rows(columns, view.row_bounds)
