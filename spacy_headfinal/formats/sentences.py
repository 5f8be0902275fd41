"""A view as plain lists, a sentence at a time, for writers that walk the tree."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ..cache import TypeCache
from ..files import encode
from .pieces import Writer
from .view import Record, View, WordType

_WORD_TYPES = TypeCache(object)


class SentenceView(NamedTuple):
    """Whitespace is left out, and words and bunsetsu are counted from the sentence's first."""

    text: str  # of the whole Doc
    words: list[WordType]
    starts: list[int]  # character offsets in the Doc
    ends: list[int]
    heads: list[int]
    deps: list[str]
    bunsetsu: list[list[int]]  # start, end, head word and head bunsetsu
    probabilities: list[float | None]  # of each bunsetsu's arc

    def text_of(self, start: int, end: int) -> str:
        return self.text[self.starts[start] : self.ends[end - 1]]


def sentences_of(view: View) -> list[list[SentenceView]]:
    """For each text."""
    (words,) = view.by_type(_WORD_TYPES, lambda word: (word,))
    arrays = words, view.starts, view.ends, view.heads - view.first_words
    columns = [array.tolist() for array in arrays]
    columns.append(list(map(view.dep_names.__getitem__, view.deps.tolist())))
    table = view.rows - view.first_words[view.rows[:, :1]]
    table[:, 3] = view.rows[:, 3] - view.first_rows
    rows = table.tolist()
    probabilities = [None if value < 0 else value for value in view.probabilities.tolist()]
    word_edges, row_edges = view.word_bounds.tolist(), view.row_bounds.tolist()

    def sentence(text: str, number: int) -> SentenceView:
        own_words = slice(word_edges[number], word_edges[number + 1])
        own_rows = slice(row_edges[number], row_edges[number + 1])
        by_word = [column[own_words] for column in columns]
        return SentenceView._make((text, *by_word, rows[own_rows], probabilities[own_rows]))

    edges = view.sentence_bounds.tolist()
    return [
        [sentence(text, number) for number in range(first, last)]
        for text, first, last in zip(view.texts, edges, edges[1:])
    ]


def view_parsed(doc: Doc) -> list[SentenceView]:
    if not doc.has_annotation("DEP"):
        raise ValueError("this Doc has no tree; run headfinal_parser")
    return sentences_of(View.of_docs([doc]))[0]


def by_record(write: Callable[[Record, list[SentenceView]], str]) -> Writer:
    def write_all(records: Sequence[Record], view: View) -> bytes:
        return encode("".join(map(write, records, sentences_of(view))))

    return write_all
