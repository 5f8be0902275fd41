"""Runs the classifier over a batch, a window at a time, and gathers the word-level trees."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from spacy.attrs import DEP, HEAD, POS
from spacy.symbols import NUM, PUNCT, SPACE, SYM
from thinc.api import Model

from ..arrays import Array, in_place
from ..kinds import NUMBER, WHITESPACE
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

_DEP, _FIXED, _NUMMOD = string_ids([UNSPECIFIED_RELATION, "fixed", "nummod"])
_PUNCT, _SYM = np.uint64(PUNCT), np.uint64(SYM)
_RELATION_BY_WAY = string_ids(["", ROOT, UNSPECIFIED_RELATION, ASIDE_RELATION, "punct"])

Kind = TypeVar("Kind", bound=Analysis)


class Trees(NamedTuple):
    """For each word of a batch."""

    heads: Array  # positions in the batch
    deps: Array
    pos: Array
    probabilities: Array | None  # of the arc from a bunsetsu's head word, else -1
    overruled: dict[int, str]  # by head word: the forbidding rule that its arc breaks

    def values(self) -> Array:
        """Those of TREE_ATTRS, as `Doc.from_array` takes them."""
        distances = self.heads - np.arange(len(self.heads))
        return np.array((distances.view(np.uint64), self.deps, self.pos)).T


def analyse(batch: Batch, model: Model, begin: Callable[[Window], Kind]) -> Iterator[Kind]:
    """A later analysis may go over the last sentence of the one before it, and then replaces it."""
    start, size = 0, WORDS_AT_ONCE[model.ops.device_type]
    bounds = batch.layout.block_bounds
    while start < len(batch.layout.order):
        end, is_cut = _window_end(bounds[bounds.searchsorted(start) :], start, size)
        analysis = begin(Window(batch, start, end))
        model.predict(analysis)
        yield analysis
        groups = analysis.window.groups
        unfinished = int(groups.bounds[groups.piece_bounds[-2]]) if is_cut else 0
        start = start + unfinished if unfinished else end


@in_place
def _window_end(block_bounds: Array, start: int, size: int) -> tuple[int, bool]:
    """Whole blocks of up to `size` words, or else part of a long one. Also says if it is that."""
    end = start
    for bound in block_bounds:
        if bound - end > LONGEST_BLOCK or bound - start > size:
            break
        end = bound
    return (end, False) if end > start else (start + LONGEST_BLOCK, True)


def gather_trees(batch: Batch, analyses: Iterator[Analysis], *, with_probabilities: bool) -> Trees:
    layout = batch.layout
    heads = np.arange(len(layout.kinds))
    owners = heads.copy()
    deps = np.zeros(len(heads), np.uint64)
    pos = np.full(len(heads), PUNCT, np.uint64)
    probabilities = np.full(len(heads), -1.0) if with_probabilities else None
    overruled: dict[int, str] = {}
    for analysis in analyses:
        positions, bounds = analysis.window.positions, analysis.window.groups.bounds
        relations = analysis.labels.role_ids[analysis.roles]
        tags = analysis.labels.pos_ids[analysis.pos]
        tree = bounds, analysis.head_words, analysis.heads, relations == _FIXED
        to_words.attach_words(heads, owners, positions, *tree)
        _write_labels(deps, pos, positions, relations, tags, analysis.head_words, analysis.arc_ids)
        if probabilities is not None:
            probabilities[positions] = -1
            probabilities[positions[analysis.head_words]] = analysis.of_chosen_arcs(
                analysis.arc_probabilities().round(6)
            )
        for word in overruled.keys() & positions.tolist() if overruled else ():
            del overruled[word]
        if analysis.forbidding is not None:
            broken = analysis.of_chosen_arcs(analysis.forbidding)
            for bunsetsu in (broken >= 0).nonzero()[0]:
                overruled[positions[analysis.head_words[bunsetsu]]] = analysis.matcher.rules[
                    broken[bunsetsu]
                ].name
    ways = to_words.join_trees(heads, owners, layout)
    deps = np.where(ways, _RELATION_BY_WAY[ways], deps)
    if len(layout.order) < len(heads):
        for kind, relation, tag in ((WHITESPACE, _DEP, SPACE), (NUMBER, _NUMMOD, NUM)):
            words = (layout.kinds & kind != 0) & ~layout.is_read
            pos[words] = tag
            deps[words & (ways != to_words.ROOT)] = relation
    return Trees(heads, deps, pos, probabilities, overruled)


@in_place
def _write_labels(
    deps: Array,
    pos: Array,
    positions: Array,
    roles: Array,
    tags: Array,
    head_words: Array,
    arc_labels: Array,
) -> None:
    for word in range(len(positions)):
        # Inside a bunsetsu, only a symbol may have the unspecified relation.
        is_symbol = roles[word] == _DEP and tags[word] != _PUNCT
        deps[positions[word]] = roles[word]
        pos[positions[word]] = _SYM if is_symbol else tags[word]
    for bunsetsu in range(len(head_words)):
        deps[positions[head_words[bunsetsu]]] = arc_labels[bunsetsu]
