"""What a grammar covers, and what a user's rules change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..formats.treebank import Sentence
from ..grammar.syntax import Rule
from ..pipeline.bunsetsu import gold_rows, tree_rows
from ..pipeline.candidates import CandidateGenerator
from ..pipeline.explain import find_parser
from ..pipeline.rule_files import Grammar
from ..pipeline.settings import Settings
from .runner import make_input, make_texts, parse_treebank
from .scores import shared_arcs

NEAREST, SECOND, FARTHEST, OTHER, UNLICENSED = PLACES = ("first", "second", "last", "other", "none")
MOST_CANDIDATES = 5  # the last row of the paper's Table 2 is for this many or more


@dataclass
class Coverage:
    """Counts of gold arcs."""

    candidates: int = 0
    places: Counter[tuple[int, str]] = field(default_factory=Counter)  # by number of candidates
    by_rule: Counter[str] = field(default_factory=Counter)

    @property
    def arcs(self) -> int:
        return self.places.total()

    def share(self, *places: str) -> float:
        return sum(n for (_, place), n in self.places.items() if place in places) / max(
            self.arcs, 1
        )

    def summary(self) -> dict[str, float]:
        return {
            "arcs": self.arcs,
            "licensed": round(100 * (1 - self.share(UNLICENSED)), 2),
            "candidates": round(self.candidates / max(self.arcs, 1), 2),
            "in_window": round(100 * self.share(NEAREST, SECOND, FARTHEST), 2),
        }


def coverage(nlp: Language, sentences: Sequence[Sentence], grammar: Grammar) -> Coverage:
    """With gold words and bunsetsu, and predicted tags."""
    generator = CandidateGenerator("coverage", Settings())
    generator.grammar = grammar
    result = Coverage()
    for gold in make_texts(nlp, sentences, 1):
        rows = gold_rows(gold).tolist()
        heads = {start: rows[head][0] for start, _, _, head in rows}
        doc = make_input(nlp, gold, "bunsetsu", is_sentence=True)
        for span, candidates in generator.license(doc):
            if heads[span.start] == span.start:
                continue
            starts = [head.start for head, _ in candidates]
            place = UNLICENSED
            if heads[span.start] in starts:
                rank = starts.index(heads[span.start])
                place = PLACES[rank] if rank < 2 else FARTHEST if rank + 1 == len(starts) else OTHER
                result.by_rule[candidates[rank].rule] += 1
            result.candidates += len(starts)
            result.places[min(len(starts), MOST_CANDIDATES), place] += 1
    return result


class Change(NamedTuple):
    sentence: Sentence
    dependent: str
    before: str
    after: str


class Effect(NamedTuple):
    fixed: list[Change]
    broken: list[Change]


def effects(
    nlp: Language, sentences: Sequence[Sentence], grammar: Grammar
) -> Iterator[tuple[Rule | None, Effect]]:
    """What each rule of the last addition does alone to the parse of raw text, then all (None).

    The pipeline is left with the whole grammar.
    """
    parser = find_parser(nlp)[1]

    def parse(with_grammar: Grammar) -> list[tuple[Doc, Doc]]:
        parser.adopt(parser.loaded.inventory, with_grammar)
        return list(parse_treebank(nlp, sentences))

    earlier = Grammar(grammar.base, grammar.additions[:-1])
    baseline = [(doc, shared_arcs(gold, gold_rows(gold), doc)) for doc, gold in parse(earlier)]
    new_rules = grammar.user_rules[len(earlier.user_rules) :]
    for rule in [*new_rules, None]:
        effect = Effect([], [])
        parses = parse(earlier.with_rule(rule) if rule else grammar)
        for sentence, (old, was_right), (new, gold) in zip(sentences, baseline, parses):
            if not has_changed(old, new):
                continue
            rows = gold_rows(gold)
            for number, is_right in shared_arcs(gold, rows, new).items():
                if is_right != was_right[number]:
                    offset = gold[rows[number, 2]].idx
                    dependent = gold[rows[number, 0] : rows[number, 1]].text
                    change = Change(
                        sentence, dependent, _head_at(old, offset), _head_at(new, offset)
                    )
                    (effect.fixed if is_right else effect.broken).append(change)
        yield rule, effect


def has_changed(old: Doc, new: Doc) -> bool:
    return bool((old.to_array("HEAD") != new.to_array("HEAD")).any())


def _head_at(doc: Doc, offset: int) -> str:
    word = doc.char_span(offset, offset + 1, alignment_mode="expand")
    head = word._.head_bunsetsu if word is not None and not word[0].is_space else None
    return "(root)" if head is None else head.text


def changed_sentences(
    before: Language, after: Language, texts: Iterable[tuple[str, int]]
) -> Iterator[tuple[int, str, list[tuple[str, str, str]]]]:
    """For each sentence that the two parse differently: its text's key, itself, and the changes.

    A change is a bunsetsu with its old and new heads.
    """
    for batch in minibatch(texts, 200):
        lines, keys = zip(*batch)
        for key, old, new in zip(keys, before.pipe(lines), after.pipe(lines)):
            for sentence in new.sents if has_changed(old, new) else ():
                words = (sentence[word] for word in tree_rows(sentence)[:, 2].tolist())
                changes = [
                    (word._.bunsetsu.text, _head_at(old, word.idx), _head_at(new, word.idx))
                    for word in words
                    if word.head.i != old[word.i].head.i
                ]
                if changes:
                    yield key, sentence.text.strip(), changes
