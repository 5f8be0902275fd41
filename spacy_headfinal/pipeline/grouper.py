"""The `headfinal_bunsetsu` component: the parser's first stage, run alone."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START, TAG
from spacy.tokens import Doc, Span

from ..arrays import NO, YES, Array
from ..trees.from_words import UNSPECIFIED_RELATION
from .analysis import Analysis
from .bunsetsu import kinds_of_tags, rows_of_tree
from .given import SPANS_KEY
from .labels import string_ids
from .parser import HeadFinalParser, Prediction
from .tagger import TAGGED_ATTRS


class _Grouping(Analysis):
    """Chains each sentence's bunsetsu, so that they are read off a tree as the parser's are."""

    def group(self, word_scores: Array) -> None:
        self.read_word_scores(word_scores)
        arc_bounds = self.window.groups.arc_bounds
        self.heads = np.arange(len(self.head_words)) + (arc_bounds[1:] > arc_bounds[:-1])
        self.arc_ids = string_ids([UNSPECIFIED_RELATION]).repeat(len(self.heads))


class BunsetsuGrouper(HeadFinalParser):
    """Writes `doc.spans["bunsetsu"]` and sentence starts. It trains and saves as the parser does."""

    analysis_type = _Grouping

    def set_annotations(self, docs: Iterable[Doc], prediction: Prediction) -> None:
        bounds, trees, tagged = prediction
        for number, doc in enumerate(docs):
            if number in tagged:
                doc.from_array(TAGGED_ATTRS, tagged[number])
            own = slice(bounds[number], bounds[number + 1])
            heads, deps, pos = trees.heads[own] - own.start, trees.deps[own], trees.pos[own]
            kinds = kinds_of_tags(doc.to_array(TAG), doc.vocab.strings)
            rows = rows_of_tree(heads, deps, pos, doc.to_array(IS_SPACE), kinds)
            doc.spans[SPANS_KEY] = [Span(doc, start, end) for start, end, _, _ in rows.tolist()]
            if len(doc) and not doc.has_annotation("DEP"):
                _mark_sentences(doc, rows)


def _mark_sentences(doc: Doc, rows: Array) -> None:
    """Start a sentence after each root bunsetsu, unless one is given in the spaces before it."""
    starts = np.where(doc.to_array(SENT_START) == YES, YES, NO).astype(np.int64)
    for number, ((_, end, _, head), following) in enumerate(zip(rows.tolist(), rows[1:, 0])):
        if head == number and YES not in starts[end:following]:
            starts[following] = YES
    doc.from_array([SENT_START], starts.view(np.uint64))
