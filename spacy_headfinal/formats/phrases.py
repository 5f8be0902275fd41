"""What a text miner wants from a bunsetsu: its term, its particle, and whether it is negated."""

from typing import NamedTuple

from ..ja import terms
from ..trees.from_words import ASIDE_RELATION, COMPOUND_RELATIONS
from .sentences import SentenceView

# After the head word, these make it a compound verb (走り続ける) or a set phrase (そして).
_TRAILING_PARTS = (*COMPOUND_RELATIONS, "advcl", "fixed")

type Expression = list[int]  # a word with the later words of its fixed expression


class Phrase(NamedTuple):
    term: str
    particle: str
    negated: bool


def read_phrase(sentence: SentenceView, row: list[int], support: list[int] | None) -> Phrase:
    """`support` is a following bunsetsu that carries the ending of this one."""
    before, after = _expressions(sentence, row)
    words, head_word = sentence.words, row[2]
    term: list[int] = []
    has_begun = False
    for word, *_ in before:
        has_begun = has_begun or sentence.deps[word] in COMPOUND_RELATIONS
        if has_begun and not terms.is_bracket(words[word]):
            term.append(word)
    term.append(head_word)
    taken = 0
    for word, *fixed in after:
        is_part = sentence.deps[word] in _TRAILING_PARTS
        if fixed or not (is_part or terms.continues_term(words[word], words[term[-1]])):
            break
        term.append(word)
        taken += 1
    after = after[taken:]
    if support is not None:
        after += [[support[2]], *_expressions(sentence, support)[1]]
    tail = [words[word] for expression in after for word in expression]
    return Phrase(_spell(sentence, term), _particle(sentence, after), terms.is_negated(tail))


def _expressions(
    sentence: SentenceView, row: list[int]
) -> tuple[list[Expression], list[Expression]]:
    """Those before and after the head word, without asides."""
    start, end, head_word, _ = row
    found: dict[int, Expression] = {}
    sides: tuple[list[Expression], list[Expression]] = [], []
    for word in range(start, end):
        head, relation = sentence.heads[word], sentence.deps[word]
        if head == head_word != word and relation != ASIDE_RELATION:
            found[word] = [word]
            sides[word > head_word].append(found[word])
        elif head in found and relation == "fixed":
            found[head].append(word)
    return sides


def _spell(sentence: SentenceView, term: list[int]) -> str:
    """As written, with a space kept between words, but the last word in its dictionary form."""
    spelled = ""
    for word in term[:-1]:
        is_spaced = sentence.ends[word] < sentence.starts[word + 1]
        spelled += sentence.words[word].form + " " * is_spaced
    return spelled + terms.dictionary_form(sentence.words[term[-1]])


def _particle(sentence: SentenceView, after: list[Expression]) -> str:
    """The run of particles that ends the bunsetsu. The て of ている is part of an auxiliary."""
    run: list[int] = []
    for expression in after:
        relation, last = sentence.deps[expression[0]], sentence.words[expression[-1]]
        if relation == "case" or terms.is_linking(last, is_marker=relation == "mark"):
            run += expression
        elif relation not in ("punct", "dep"):
            run = []
    return "".join([sentence.words[word].form for word in run])
