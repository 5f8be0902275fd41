"""The `headfinal_mst_parser` component: the word-based reference parser of Ushiku et al. (2016)."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import YES, Array, offsets
from ..trees.from_words import UNSPECIFIED_RELATION
from ..trees.spanning import HASH_BITS, arc_features, candidate_arcs, spanning_tree
from ..words.ranker import Exercise, Ranker, best_options
from .bunsetsu import gold_rows
from .given import SPANS_KEY
from .gold import visible_spans
from .labels import ROOT
from .linear_pipe import LinearPipe

MAX_SENTENCE_WORDS = 2000


def gold_heads(doc: Doc, *, rightward: bool) -> Array:
    """Each word's head, or -1 where it is not annotated.

    In the `rightward` form of a bunsetsu treebank, each word depends on the next, and a bunsetsu's
    last word on the head word of its head bunsetsu.
    """
    own = np.arange(len(doc))
    heads = doc.to_array(HEAD).view(np.int64) + own
    heads[(heads == own) & np.array([token.dep_.upper() != ROOT for token in doc], bool)] = -1
    if not rightward or (
        SPANS_KEY not in doc.spans and (heads[heads >= 0] >= own[heads >= 0]).all()
    ):
        return heads
    rows, converted = gold_rows(doc), np.minimum(own + 1, len(doc) - 1)
    for number, (_, end, head_word, head) in enumerate(rows.tolist()):
        converted[end - 1] = (
            -1 if heads[head_word] < 0 else end - 1 if head == number else rows[head, 2]
        )
    return converted


class SpanningTreeParser(LinearPipe):
    """Gives unlabelled trees, from words and their tags. It takes sentence starts as given."""

    kind = "mst-parser"
    stored_fields = ("rightward",)

    def __init__(self, name: str, *, rightward: bool) -> None:
        self.name = name
        self.rightward = rightward
        self.ranker = Ranker(HASH_BITS, hinge=False)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.ranker = Ranker(HASH_BITS, hinge=False)

    def learn(self, example: Example) -> float:
        """From the gold words, with their gold tags or else those predicted for the same words."""
        gold, predicted = example.reference, example.predicted
        words, heads = gold.to_array([ORTH, TAG]), gold_heads(gold, rightward=self.rightward)
        if not words[:, 1].any() and np.array_equal(predicted.to_array(ORTH), words[:, 0]):
            words = predicted.to_array([ORTH, TAG])
        loss = 0.0
        # A partial tree makes spaCy invent sentence starts, so it is taken as one sentence.
        for start, end in _sentences(gold) if (heads >= 0).all() else [(0, len(gold))]:
            dependents, options = self._candidates(end - start)
            is_right = options == heads[start:end][dependents] - start
            kept = np.isin(dependents, dependents[is_right])
            features = arc_features(words[start:end], dependents[kept], options[kept])
            bounds = offsets(np.unique(dependents[kept], return_counts=True)[1])
            right = is_right[kept].nonzero()[0]
            loss += self.ranker.update(Exercise(features, bounds, right, np.zeros(len(features))))
        return loss

    def __call__(self, doc: Doc) -> Doc:
        words = doc.to_array([ORTH, TAG])
        distances = np.zeros(len(doc), np.int64)
        for start, end in _sentences(doc):
            dependents, options = self._candidates(end - start)
            scores = self.ranker.score(arc_features(words[start:end], dependents, options))
            greedy = options[best_options(scores, offsets(np.bincount(dependents)))]
            distances[start:end] = spanning_tree(dependents, options, scores, greedy) - np.arange(
                end - start
            )
        root, other = (
            np.uint64(doc.vocab.strings.add(label)) for label in (ROOT, UNSPECIFIED_RELATION)
        )
        return doc.from_array(
            [HEAD, DEP],
            np.stack((distances.view(np.uint64), np.where(distances, other, root)), axis=1),
        )

    def _candidates(self, size: int) -> tuple[Array, Array]:
        if size > MAX_SENTENCE_WORDS:
            raise ValueError(
                f"{self.name} takes sentences of up to {MAX_SENTENCE_WORDS:,} words; "
                "add a sentencizer before it"
            )
        return candidate_arcs(size, rightward=self.rightward)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        found = expected = right = 0
        for example in examples:
            ours = _arcs(example.predicted, gold_heads(example.predicted, rightward=False))
            theirs = _arcs(
                example.reference, gold_heads(example.reference, rightward=self.rightward)
            )
            found, expected, right = (
                found + len(ours),
                expected + len(theirs),
                right + len(ours & theirs),
            )
        return {"dep_uas": 2 * right / (found + expected) if expected else None}


def _arcs(doc: Doc, heads: Array) -> set[tuple[int, int, int, int]]:
    starts, ends, _ = visible_spans([doc])
    return {
        (starts[w], ends[w], starts[h], ends[h]) for w, h in enumerate(heads.tolist()) if h >= 0
    }


def _sentences(doc: Doc) -> Iterator[tuple[int, int]]:
    bounds = [*np.flatnonzero(doc.to_array(SENT_START) == YES).tolist(), len(doc)]
    return zip(bounds, bounds[1:])
