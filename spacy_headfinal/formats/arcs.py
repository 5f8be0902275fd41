"""The table of bunsetsu arcs."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc

from ..ja import terms
from .phrases import read_phrase
from .sentences import SentenceView, view_parsed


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


def arcs(doc: Doc) -> list[Arc]:
    return list(sentence_arcs(view_parsed(doc)))


def sentence_arcs(sentences: list[SentenceView]) -> Iterator[Arc]:
    for index, sentence in enumerate(sentences):
        rows = sentence.bunsetsu
        # 悪くは + ありません is one predicate, whose term is in the first of its two bunsetsu.
        supports = {
            number
            for number, (before, row) in enumerate(zip(rows, rows[1:]), 1)
            if before[3] == number
            and terms.is_support(sentence.words[row[2]], sentence.words[before[0] : before[1]])
        }
        phrases = [read_phrase(sentence, row, None) for row in rows]
        for number in sorted(supports):
            phrases[number - 1] = phrases[number] = read_phrase(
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
