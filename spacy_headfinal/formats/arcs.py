"""The table of bunsetsu arcs, in Python and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ..ja import terms
from ..trees.from_words import COMPOUND_RELATIONS
from .view import Record, SentenceView, one_line, view_sentences


class Arc(NamedTuple):
    """Offsets count characters in the Doc, and cover whole bunsetsu."""

    sentence: int
    start: int
    end: int
    head_start: int
    head_end: int
    term: str
    particle: str
    label: str
    head_term: str
    negated: bool  # of the head
    term_negated: bool
    probability: float | None


class _Phrase(NamedTuple):
    term: str
    particle: str
    negated: bool


def arcs(doc: Doc) -> list[Arc]:
    if not doc.has_annotation("DEP"):
        raise ValueError("this Doc has no tree; run headfinal_parser")
    return list(_arcs(view_sentences([doc])[0]))


def _arcs(sentences: list[SentenceView]) -> Iterator[Arc]:
    for index, sentence in enumerate(sentences):
        rows = sentence.bunsetsu
        # 悪くは + ありません is one predicate, whose term is in the first of its two bunsetsu.
        supports = {
            number
            for number, (before, row) in enumerate(zip(rows, rows[1:]), 1)
            if before[3] == number
            and terms.is_support(sentence.words[row[2]], sentence.words[before[0] : before[1]])
        }
        phrases = [_phrase(sentence, row, None) for row in rows]
        for number in sorted(supports):
            phrases[number - 1] = phrases[number] = _phrase(
                sentence, rows[number - 1], rows[number]
            )
        for number, (start, end, head_word, head) in enumerate(rows):
            if head != number and number + 1 not in supports:
                own, above = phrases[number], phrases[head]
                yield Arc(
                    index,
                    sentence.starts[rows[number - 1][0] if number in supports else start],
                    sentence.ends[end - 1],
                    sentence.starts[rows[head - (head in supports)][0]],
                    sentence.ends[rows[head + (head + 1 in supports)][1] - 1],
                    own.term,
                    own.particle,
                    sentence.deps[head_word],
                    above.term,
                    above.negated,
                    own.negated,
                    sentence.probabilities[number],
                )


def _phrase(sentence: SentenceView, row: list[int], support: list[int] | None) -> _Phrase:
    words, deps = sentence.words, sentence.deps
    start, end, head_word, _ = row
    own = [w for w in range(start, end) if _is_outside_asides(sentence, w, head_word)]
    first = next(w for w in own if w == head_word or deps[w] in COMPOUND_RELATIONS)
    term = [w for w in own if first <= w <= head_word and words[w].tag[-3:-1] != "括弧"] or [
        head_word
    ]
    after = [w for w in own if w > head_word]
    for word in after:
        previous = words[term[-1]]
        is_part = (
            deps[word] in (*COMPOUND_RELATIONS, "advcl", "fixed")
            and sentence.heads[word] == head_word
        )
        opens_expression = (
            word + 1 < end and deps[word + 1] == "fixed" and sentence.heads[word + 1] == word
        )
        if opens_expression or not (is_part or terms.continues_term(words[word], previous)):
            break
        term.append(word)
    tail = [words[w] for w in after if w > term[-1]]
    if support is not None:
        start, end, head_word, _ = support
        tail += words[head_word:end]
    particles = [w for w in sentence.function_words(head_word, end) if w > term[-1]]
    kept = [
        w
        for w in particles
        if deps[w if deps[w] != "fixed" else sentence.heads[w]] in ("case", "mark")
    ]
    # Only the run that ends the bunsetsu ties it to its head: not the て of 遊んでいる.
    particle = ""
    for word in reversed(particles):
        if word not in kept or (
            not particle and deps[word] == "fixed" and _is_aspect(sentence, word)
        ):
            break
        if particle and _is_aspect(sentence, word):
            break
        particle = words[word].form + particle
    text = "".join(
        words[w].form + (" " if sentence.ends[w] < sentence.starts[w + 1] and w + 1 in term else "")
        for w in term[:-1]
    )
    return _Phrase(
        one_line(text + terms.dictionary_form(words[term[-1]])), particle, terms.is_negated(tail)
    )


def _is_aspect(sentence: SentenceView, word: int) -> bool:
    """Whether the word is in a fixed expression that works as an auxiliary, such as ている."""
    opening = sentence.heads[word] if sentence.deps[word] == "fixed" else word
    last = opening
    while last + 1 < len(sentence.deps) and sentence.deps[last + 1] == "fixed":
        last += 1
    return (
        sentence.deps[opening] == "mark"
        and bool(sentence.words[last].inflection)
        and last > opening
    )


def _is_outside_asides(sentence: SentenceView, word: int, head_word: int) -> bool:
    if sentence.deps[word] == "fixed":
        word = sentence.heads[word]
    return word == head_word or (
        sentence.heads[word] == head_word and sentence.deps[word] != "appos"
    )


# What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"\s*[=+\-@＝＋－＠].*|[\t\r].*|(?![1-9][0-9]{0,10}$|0$)[\d.,:/%eE+\-．，：／％－]*\d[\d.,:/%eE+\-．，：／％－]*"
    r"|(?:\d+年)?\d+月\d+日|\d+年\d+月|\d+時\d+分|(?i:true|false)",
    re.DOTALL,
)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _NOT_TEXT.fullmatch(value[:100]):
        return "'" + value
    return value


def _rows_as_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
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
        return "\ufeff" + _rows_as_text([ours])

    def write(self, record: Record, sentences: list[SentenceView]) -> str:
        carried = []
        if self.columns is not None:
            fields = dict(record.fields or {})
            carried = [*(fields.pop(name, None) for name in self.columns), fields or None]
        return _rows_as_text((record.name, *arc, *carried) for arc in _arcs(sentences))
