"""The table of arcs as CSV that a spreadsheet opens without changing it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from .arcs import Arc, sentence_arcs
from .sentences import SentenceView
from .view import Record

# What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"\s*[=+\-@＝＋－＠].*|[\t\r].*|(?![1-9][0-9]{0,10}$|0$)(?=.*\d)[\d.,:/%eE+\-．，：／％－]+"
    r"|(?:\d+年)?\d+月\d+日|\d+年\d+月|\d+時\d+分|(?i:true|false)",
    re.DOTALL,
)
_is_not_text = lru_cache(4096)(_NOT_TEXT.fullmatch)
_NESTED = list | dict
_TRUTH = "false", "true"


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _text_cell(value)
    if isinstance(value, bool):
        return _TRUTH[value]
    return json.dumps(value, ensure_ascii=False) if isinstance(value, _NESTED) else value


def _text_cell(text: str) -> str:
    return "'" + text if _is_not_text(text[:100]) else text


def _arc_cells(arc: Arc) -> tuple[object, ...]:
    """As `map(_cell, arc)`, without a test of each type."""
    *numbers, term, particle, label, head_term, negated, term_negated, probability = arc
    texts = map(_text_cell, (term, particle, label, head_term))
    return *numbers, *texts, _TRUTH[negated], _TRUTH[term_negated], probability


def _rows_as_text(rows: Iterable[Iterable[object]]) -> str:
    """Every value must have been through `_cell`."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().replace("\0", "\ufffd")


class CsvWriter(NamedTuple):
    """`columns` are the carried fields that get a column each; the rest share the last one."""

    columns: Sequence[str] | None

    def header(self) -> str:
        """The byte-order mark tells a spreadsheet that this is UTF-8."""
        ours = ["record", *Arc._fields]
        if self.columns is not None:
            ours += [f"input_{name}" if name in ours else name for name in self.columns] + [
                "other_fields"
            ]
        return "\ufeff" + _rows_as_text([map(_cell, ours)])

    def write(self, record: Record, sentences: list[SentenceView]) -> str:
        carried = []
        if self.columns is not None:
            fields = dict(record.fields or {})
            carried = [_cell(fields.pop(name, None)) for name in self.columns]
            carried.append(_cell(fields or None))
        name = _cell(record.name)
        return _rows_as_text((name, *_arc_cells(arc), *carried) for arc in sentence_arcs(sentences))
