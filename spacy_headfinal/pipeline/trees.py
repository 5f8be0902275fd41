"""Runs the classifier over a batch, a window at a time, and gathers the word-level trees."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, POS
from spacy.symbols import NOUN, NUM, PROPN, PUNCT, SPACE, SYM
from thinc.api import Model

from ..arrays import Array, in_place
from ..kinds import NUMBER, PROPER, WHITESPACE
from ..trees import to_words
from ..trees.from_words import ASIDE_RELATION, UNSPECIFIED_RELATION
from .analysis import Analysis
from .batch import Batch, Window
from .labels import ROOT, string_ids

# On a CPU, a window's arrays should stay in the cache. A GPU wants few, large calls.
WORDS_AT_ONCE = {"cpu": 2000, "gpu": 200_000}
# A longer block is read in parts, the same ones on any device and in any batch.
LONGEST_BLOCK = 2000
TREE_ATTRS = [HEAD, DEP, POS]

_DEP, _NUMMOD = string_ids([UNSPECIFIED_RELATION, "nummod"])
_PUNCT, _SYM, _SPACE, _NUM = np.array([PUNCT, SYM, SPACE, NUM], np.uint64)
_NOUN, _PROPN = np.array([NOUN, PROPN], np.uint64)
_RELATION_BY_WAY = string_ids(["", ROOT, UNSPECIFIED_RELATION, ASIDE_RELATION, "punct"])
_DISTANCE, _RELATION, _TAG = range(len(TREE_ATTRS))


class Trees(NamedTuple):
    """For each word of a batch."""

    heads: Array  # positions in the batch
    values: Array  # those of TREE_ATTRS, as `Doc.from_array` takes them
    probabilities: Array | None  # of the arc from a bunsetsu's head word, else -1
    overruled: dict[int, str]  # by head word: the forbidding rule that its arc breaks

    @property
    def deps(self) -> Array:
        return self.values[:, _RELATION]

    @property
    def pos(self) -> Array:
        return self.values[:, _TAG]


def analyse[Kind: Analysis](
    batch: Batch, model: Model, begin: Callable[[Window], Kind]
) -> Iterator[Kind]:
    """A later analysis may go over the last sentence of the one before it, and then replaces it."""
    start, size = 0, WORDS_AT_ONCE[model.ops.device_type]
    while start < len(batch.layout.order):
        end, is_cut = _window_end(batch.layout.block_bounds, start, size)
        analysis = begin(Window(batch, start, end))
        model.predict(analysis)
        yield analysis
        groups = analysis.window.groups
        unfinished = int(groups.bounds[groups.piece_bounds[-2]]) if is_cut else 0
        start = start + unfinished if unfinished else end


def _window_end(block_bounds: Array, start: int, size: int) -> tuple[int, bool]:
    """Whole blocks of up to `size` words, or else part of a long one. Also says if it is that."""
    if (total := block_bounds.item(-1)) - start <= min(size, LONGEST_BLOCK):
        return total, False
    first, last = block_bounds.searchsorted((start, start + size), "right")
    ends = np.append(start, block_bounds[first:last])
    too_long = (np.diff(ends) > LONGEST_BLOCK).nonzero()[0]
    end = ends.item(too_long[0] if len(too_long) else -1)
    return (end, False) if end > start else (start + LONGEST_BLOCK, True)


def gather_trees(batch: Batch, analyses: Iterator[Analysis], *, with_probabilities: bool) -> Trees:
    layout = batch.layout
    heads = np.arange(len(layout.kinds))
    owners, values = heads.copy(), np.empty((len(heads), len(TREE_ATTRS)), np.uint64)
    probabilities = np.full(len(heads), -1.0) if with_probabilities else None
    overruled: dict[int, str] = {}
    for analysis in analyses:
        positions, bounds = analysis.window.positions, analysis.window.groups.bounds
        labels, head_words = analysis.labels, analysis.head_words
        tree = bounds, head_words, analysis.heads, analysis.roles, labels.fixed_role
        to_words.attach_words(heads, owners, positions, *tree)
        relations, tags = labels.role_ids[analysis.roles], labels.pos_ids[analysis.pos]
        _write_labels(values, positions, relations, tags, head_words, analysis.arc_ids)
        if probabilities is not None:
            probabilities[positions] = -1
            probabilities[positions[head_words]] = analysis.of_chosen_arcs(
                analysis.arc_probabilities().round(6)
            )
        for word in overruled.keys() & positions.tolist() if overruled else ():
            del overruled[word]
        if analysis.forbidding is not None:
            broken = analysis.of_chosen_arcs(analysis.forbidding)
            for bunsetsu in (broken >= 0).nonzero()[0]:
                overruled[positions[head_words[bunsetsu]]] = analysis.matcher.rules[
                    broken[bunsetsu]
                ].name
    ways = to_words.join_trees(heads, owners, layout)
    words = layout.kinds, layout.is_read, batch.words.types, batch.words.table.vector_rows
    _write_the_rest(values, heads, ways, *words)
    return Trees(heads, values, probabilities, overruled)


@in_place
def _write_labels(
    values: Array, positions: Array, roles: Array, tags: Array, head_words: Array, arc_labels: Array
) -> None:
    for word in range(len(positions)):
        position, role, tag = positions[word], roles[word], tags[word]
        # Inside a bunsetsu, only a symbol may have the unspecified relation.
        values[position, _TAG] = _SYM if role == _DEP and tag != _PUNCT else tag
        values[position, _RELATION] = role
    for bunsetsu in range(len(head_words)):
        values[positions[head_words[bunsetsu]], _RELATION] = arc_labels[bunsetsu]


@in_place
def _write_the_rest(
    values: Array,
    heads: Array,
    ways: Array,
    kinds: Array,
    is_read: Array,
    types: Array,
    vector_rows: Array,
) -> None:
    """The heads, and the labels that the model did not choose."""
    for word in range(len(heads)):
        values[word, _DISTANCE] = heads[word] - word
        way, kind = ways[word], kinds[word]
        relation = _RELATION_BY_WAY[way]
        if not is_read[word]:
            values[word, _TAG] = _NUM if kind & NUMBER else _SPACE if kind & WHITESPACE else _PUNCT
            if kind & (NUMBER | WHITESPACE) and way != to_words.ROOT:
                relation = _NUMMOD if kind & NUMBER else _DEP
        elif kind & PROPER and values[word, _TAG] == _NOUN and not vector_rows[types[word]]:
            # Without a vector the model has little ground to doubt the tag, which may be the user's.
            values[word, _TAG] = _PROPN
        if way != to_words.BY_MODEL:
            values[word, _RELATION] = relation
