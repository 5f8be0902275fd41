"""A batch of Docs, laid out for the model, and the steps that need no model."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..kinds import LINE_BREAK, PARAGRAPH_BREAK
from ..trees.from_words import bound_words
from ..trees.grouping import Groups, group_words
from ..trees.layout import lay_out
from .given import read_given
from .lexicon import Lexicon, Words


def in_batches[Item](
    items: Iterable[Item], most_items: int, enough: int, size_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Lists that end with the item that brings their size to `enough`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) >= most_items or size >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Batch:
    def __init__(
        self,
        docs: Sequence[Doc],
        lexicon: Lexicon,
        *,
        hard_wrapped: bool,
        words: Words | None = None,
    ) -> None:
        """`words` stands in for Docs that were never made."""
        self.docs = docs
        self.matcher = lexicon.matcher
        self.words = words = words or lexicon.read(docs)
        self.given = read_given(docs, words.doc_bounds, words.sentence_starts)
        line_end = PARAGRAPH_BREAK if hard_wrapped else LINE_BREAK
        self.layout = lay_out(words.kinds, words.sentence_starts, self.given.starts, line_end)
        self.is_bound = bound_words(words.kinds)
        words.settle_quotes()


class Window:
    """The words from `start` to `end` in a batch's reading order. Its arrays count from `start`."""

    groups: Groups

    def __init__(self, batch: Batch, start: int = 0, end: int | None = None) -> None:
        layout = batch.layout
        self.batch = batch
        self.positions = positions = layout.order[start:end]  # of its words in the batch
        bounds = layout.block_bounds
        if len(positions) < len(layout.order):
            stop = start + len(positions)
            inner = bounds[bounds.searchsorted(start, "right") : bounds.searchsorted(stop)]
            bounds = np.concatenate(((start,), inner, (stop,))) - start
        self.block_bounds = bounds
        self.types = batch.words.types[positions]
        self.kinds = layout.kinds[positions]
        self.is_bound = batch.is_bound[positions]
        self.bunsetsu_starts = layout.bunsetsu_starts[positions]
        self.sentence_starts = layout.sentence_starts[positions]

    def docs_and_tokens(self) -> tuple[Sequence[Doc], Array]:
        """The Docs that the window touches, and its words' places among their tokens."""
        if len(self.positions) == len(self.batch.layout.order):
            return self.batch.docs, self.positions
        bounds = self.batch.words.doc_bounds
        first, last = bounds.searchsorted(self.positions[[0, -1]], "right") - 1
        return self.batch.docs[first : last + 1], self.positions - bounds[first]

    def form_groups(self, start_scores: Array) -> Groups:
        self.groups = group_words(
            self.kinds, self.block_bounds, self.bunsetsu_starts, self.sentence_starts, start_scores
        )
        return self.groups

    def given_names(self) -> list[int]:
        """Each bunsetsu's name in `Given`, or -1. Those inside an aside have none of their own."""
        first = self.positions[self.groups.bounds[:-1]]
        return np.where(
            self.batch.layout.asides[first] < 0, self.batch.given.names[first], -1
        ).tolist()

    def bunsetsu_of(self, word: int) -> int:
        return int(self.groups.bounds.searchsorted(word, "right")) - 1

    def arcs_from(self, bunsetsu: int) -> slice:
        return slice(self.groups.arc_bounds[bunsetsu], self.groups.arc_bounds[bunsetsu + 1])
