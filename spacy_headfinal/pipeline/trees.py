"""Runs the classifier over a batch, a window at a time, and gathers the word-level trees."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from spacy.strings import get_string_id
from spacy.symbols import NUM, PUNCT, SPACE, SYM
from thinc.api import Model

from ..arrays import Array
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

_DEP, _FIXED, _PUNCT, _NUMMOD = map(
    get_string_id, (UNSPECIFIED_RELATION, "fixed", "punct", "nummod")
)
_RELATION_BY_WAY = string_ids(["", ROOT, UNSPECIFIED_RELATION, ASIDE_RELATION, "punct"])

Kind = TypeVar("Kind", bound=Analysis)


class Trees(NamedTuple):
    """For each word of a batch."""

    heads: Array  # positions in the batch
    deps: Array
    pos: Array
    probabilities: Array | None  # of the arc from a bunsetsu's head word, else -1
    overruled: dict[int, str]  # by head word: the forbidding rule that its arc breaks


def analyse(batch: Batch, model: Model, begin: Callable[[Window], Kind]) -> Iterator[Kind]:
    """A later analysis may go over the last sentence of the one before it, and then replaces it."""
    bounds = batch.layout.block_bounds
    size = WORDS_AT_ONCE[model.ops.device_type]
    long_blocks = bounds[:-1][bounds[1:] - bounds[:-1] > LONGEST_BLOCK]
    start = 0
    while start < bounds[-1]:
        block_end = bounds[bounds.searchsorted(start, "right")]
        is_cut = block_end - start > LONGEST_BLOCK
        if is_cut:
            end = start + LONGEST_BLOCK
        else:
            end = bounds[bounds.searchsorted(start + size, "right") - 1]
            if len(long_blocks) and long_blocks[-1] > start:
                end = min(end, long_blocks[long_blocks.searchsorted(start, "right")])
        analysis = begin(Window(batch, start, end))
        model.predict(analysis)
        yield analysis
        groups = analysis.window.groups
        unfinished = groups.bounds[groups.piece_bounds[-2]] if is_cut else 0
        start = start + unfinished if unfinished else end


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
        # Inside a bunsetsu, only a symbol may have the unspecified relation.
        tags[(relations == _DEP) & (tags != PUNCT)] = SYM
        in_window = to_words.attach_in_bunsetsu(
            bounds, analysis.head_words, analysis.heads, relations == _FIXED
        )
        relations[analysis.head_words] = analysis.arc_ids
        heads[positions], deps[positions], pos[positions] = positions[in_window], relations, tags
        owners[positions] = positions[analysis.head_words].repeat(bounds[1:] - bounds[:-1])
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
    ways = to_words.join_trees(
        heads,
        owners,
        layout.order,
        layout.block_bounds,
        layout.sentence_starts,
        layout.kinds,
        layout.is_read,
        layout.asides,
        layout.partners,
    )
    deps = np.where(ways, _RELATION_BY_WAY[ways], deps)
    if len(layout.order) < len(heads):
        for kind, relation, tag in ((WHITESPACE, _DEP, SPACE), (NUMBER, _NUMMOD, NUM)):
            words = (layout.kinds & kind != 0) & ~layout.is_read
            pos[words] = tag
            deps[words & (ways != to_words.ROOT)] = relation
    return Trees(heads, deps, pos, probabilities, overruled)
