"""Why each bunsetsu got its head, and what the next best trees are."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..arrays import Array
from ..grammar.matcher import UNMATCHED
from ..trees.search import RULED_OUT, ranked_trees
from .analysis import Analysis
from .parser import HeadFinalParser

MAX_TREES = 1000


class Option(NamedTuple):
    """A later bunsetsu as a head."""

    head: int
    probability: float
    rule: str | None  # the first rule that licenses the arc
    ruled_out: str | None  # why it could be chosen only as a last resort, if so
    notes: tuple[str, ...]  # what else had a say


class Phrase(NamedTuple):
    text: str
    start: int  # token indices in the Doc
    end: int
    head: int | None
    label: str
    options: list[Option]


class Tree(NamedTuple):
    probability: float
    heads: list[int | None]
    labels: list[str]


class Explanation(NamedTuple):
    """One sentence, or one parenthetical, which is parsed apart. Heads index `bunsetsu`."""

    bunsetsu: list[Phrase]
    trees: list[Tree]  # best first; only as many as were asked for


def find_parser(nlp: Language) -> tuple[str, HeadFinalParser]:
    for name, component in nlp.pipeline:
        if type(component) is HeadFinalParser:
            return name, component
    raise ValueError("this pipeline has no headfinal_parser")


def explain(nlp: Language, text: str | Doc, *, best: int = 1) -> list[Explanation]:
    if not 1 <= best <= MAX_TREES:
        raise ValueError(f"best is a number of trees from 1 to {MAX_TREES}, not {best}")
    name, parser = find_parser(nlp)
    doc = nlp(text, disable=nlp.pipe_names[nlp.pipe_names.index(name) :])
    batch = parser.read([doc])
    found: dict[int, Explanation] = {}
    for analysis in parser.analyse(batch):
        # A later analysis replaces the unfinished last sentence of the one before it.
        found.update((e.bunsetsu[0].start, e) for e in _explain(analysis, parser, best))
    return [found[start] for start in sorted(found)]


def _explain(analysis: Analysis, parser: HeadFinalParser, best: int) -> Iterator[Explanation]:
    window, groups = analysis.window, analysis.window.groups
    doc, probabilities = window.batch.docs[0], analysis.arc_probabilities()
    preferences = [
        (analysis.matcher.rules[rule], analysis.choices.first_rules(np.array([rule])) == rule)
        for rule in analysis.matcher.preferring
    ]
    pieces = list(zip(groups.piece_bounds.tolist(), groups.piece_bounds[1:].tolist()))
    trees = _best_trees(analysis, parser, pieces, best)
    for (first, end), ranked in zip(pieces, trees):
        phrases = []
        for bunsetsu in range(first, end):
            words = window.positions[groups.bounds[bunsetsu] : groups.bounds[bunsetsu + 1]].tolist()
            arcs, head = window.arcs_from(bunsetsu), int(analysis.heads[bunsetsu])
            options = [
                _option(
                    analysis, arc, later - first, later == head, probabilities[arc], preferences
                )
                for later, arc in enumerate(range(arcs.start, arcs.stop), bunsetsu + 1)
            ]
            phrases.append(
                Phrase(
                    "".join(doc[word].text_with_ws for word in words).strip(),
                    words[0],
                    words[-1] + 1,
                    head - first if options else None,
                    _label(analysis, bunsetsu),
                    options,
                )
            )
        yield Explanation(phrases, ranked)


def _label(analysis: Analysis, bunsetsu: int) -> str:
    if analysis.heads[bunsetsu] == bunsetsu:
        return "ROOT"
    return analysis.labels.arcs[analysis.labels.arc_ids.tolist().index(analysis.arc_ids[bunsetsu])]


def _option(
    analysis: Analysis, arc: int, head: int, is_chosen: bool, probability: float, preferences: list
) -> Option:
    choices, rules = analysis.choices, analysis.matcher.rules
    rule = None if choices.licensing[arc] == UNMATCHED else rules[choices.licensing[arc]].name
    notes = [f"{rule.weight:+g} by {rule.name}" for rule, matches in preferences if matches[arc]]
    ruled_out = choices.objection(arc)
    if ruled_out and is_chosen:
        notes.append("chosen all the same, as no tree does without it")
    if not ruled_out and not (rule and choices.in_quotes[arc]):
        notes.append("given on the Doc" if choices.is_given[arc] else "no licensed head was left")
    return Option(head, float(probability), rule, ruled_out, tuple(notes))


class _Relabelling(Analysis):
    """Labels the arcs of given trees."""

    wanted: Array

    def attach(self, arc_scores: Array) -> Array:
        self.heads = self.wanted
        return self.heads


def _best_trees(
    analysis: Analysis, parser: HeadFinalParser, pieces: list[tuple[int, int]], best: int
) -> list[list[Tree]]:
    window = analysis.window
    ranked = [
        [
            (log_probability, heads)
            for log_probability, heads in islice(
                ranked_trees(analysis.scores, window.groups.arc_bounds[first:end]), best
            )
            if log_probability > RULED_OUT / 2
        ]
        for first, end in pieces
    ]
    trees: list[list[Tree]] = [[] for _ in pieces]
    for rank in range(max(map(len, ranked))):
        again = _Relabelling(window, parser.loaded.inventory, parser.settings)
        again.wanted = analysis.heads.copy()
        for (first, end), of_piece in zip(pieces, ranked):
            if rank < len(of_piece):
                again.wanted[first:end] = np.add(of_piece[rank][1], first)
        parser.model.predict(again)
        for (first, end), of_piece, found in zip(pieces, ranked, trees):
            if rank < len(of_piece):
                log_probability, heads = of_piece[rank]
                labels = [_label(again, bunsetsu) for bunsetsu in range(first, end)]
                found.append(Tree(float(np.exp(log_probability)), [*heads[:-1], None], labels))
    return trees
