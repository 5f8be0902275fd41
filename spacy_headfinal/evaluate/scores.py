"""Compares parsed Docs with gold ones by character offset, as the official UD scorer does."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from spacy.attrs import HEAD
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import Array
from ..ja.tags import xpos
from ..pipeline.bunsetsu import gold_rows, tree_rows
from ..pipeline.gold import visible_spans
from ..trees.from_words import UNSPECIFIED_RELATION

# The relations that the official CLAS counts.
_CONTENT_RELATIONS = frozenset(
    """nsubj obj iobj csubj ccomp xcomp obl vocative expl dislocated advcl advmod discourse nmod
    appos nummod acl amod conj fixed flat compound list parataxis orphan goeswith reparandum root
    dep""".split()  # noqa: SIM905
)
MEASURES = (
    "Words",
    "Sentences",
    "UPOS",
    "XPOS",
    "Lemmas",
    "UAS",
    "LAS",
    "CLAS",
    "Bunsetsu",
    "Attachment",
)


class Tally:
    """Counts, for each measure, the gold items, the predicted items and those they share."""

    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.correct: Counter[str] = Counter()
        self.arc_labels: set[str] = set()

    def add(self, predicted: Doc, gold: Doc) -> None:
        if "".join(predicted.text.split()) != "".join(gold.text.split()):
            raise ValueError(f"the pipeline changed the text {gold.text[:40]!r}")
        rows = tree_rows(predicted) if predicted.has_annotation("DEP") else gold_rows(predicted)
        right_rows = gold_rows(gold)
        ours, theirs = set(_items(predicted, rows)), set(_items(gold, right_rows))
        if gold.has_annotation("LEMMA"):  # officially, any lemma is right where the gold has none
            blanks = {item for measure, item in theirs if measure == "no lemma"}
            self.gold["Lemmas"] += len(blanks)
            self.correct["Lemmas"] += sum(("Words", span) in ours for span in blanks)
        found = shared_arcs(gold, right_rows, predicted).values()
        self.gold["Attachment"] += len(found)
        self.predicted["Attachment"] += len(found)
        self.correct["Attachment"] += sum(found)
        self.arc_labels.update(gold[word].dep_ for word in right_rows[:, 2].tolist())
        self.predicted.update(measure for measure, _ in ours)
        self.gold.update(measure for measure, _ in theirs)
        self.correct.update(measure for measure, _ in ours & theirs)

    def scores(self) -> dict[str, float | None]:
        """F1 from 0 to 1, but accuracy for Attachment. None where the gold has no annotation."""
        scores: dict[str, float | None] = {}
        for measure in MEASURES:
            gold, predicted = self.gold[measure], self.predicted[measure]
            scores[measure] = 2 * self.correct[measure] / (gold + predicted) if gold else None
        return scores

    @property
    def is_bunsetsu_treebank(self) -> bool:
        """Whether the gold arcs have no labels, so that its word-level tree was made by rule."""
        return self.arc_labels - {"ROOT", ""} == {UNSPECIFIED_RELATION}


def _items(doc: Doc, rows: Array) -> Iterator[tuple[str, Hashable]]:
    starts, ends, _ = visible_spans([doc])
    spans = list(zip(starts.tolist(), ends.tolist()))
    for token, span in zip(doc, spans):
        if token.is_space:
            continue
        yield "Words", span
        if not token.lemma:
            yield "no lemma", span
        tag = xpos(token.tag_, "".join(token.morph.get("Inflection", [])))
        for measure, value in (("UPOS", token.pos_), ("XPOS", tag), ("Lemmas", token.lemma_)):
            if value:
                yield measure, (span, value)
        if token.dep:
            head, relation = spans[token.head.i], token.dep_.lower().partition(":")[0]
            yield "UAS", (span, head)
            yield "LAS", (span, head, relation)
            if relation in _CONTENT_RELATIONS:
                yield "CLAS", (span, head, relation)
    if doc.has_annotation("SENT_START"):
        for sentence in doc.sents:
            if spans[sentence.start][0] < spans[sentence.end - 1][1]:
                yield "Sentences", (spans[sentence.start][0], spans[sentence.end - 1][1])
    for start in rows[:, 0].tolist():
        yield "Bunsetsu", spans[start][0]


def shared_arcs(source: Doc, rows: Array, other: Doc) -> dict[int, bool]:
    """For each bunsetsu of `source` that is no root, whether the tree of `other` has its arc.

    There, the head word's first ancestor beyond the bunsetsu must lie in the head bunsetsu. So
    neither the words nor the bunsetsu of the two need to be cut alike.
    """
    starts, ends, _ = visible_spans([source])
    word_ends = visible_spans([other])[1]
    heads = (other.to_array(HEAD).view(np.int64) + np.arange(len(other))).tolist()
    extents = list(zip(starts[rows[:, 0]].tolist(), ends[rows[:, 1] - 1].tolist()))
    shared = {}
    for number, word in enumerate(word_ends.searchsorted(ends[rows[:, 2]]).tolist()):
        if rows[number, 3] != number:
            (start, end), (head_start, head_end) = extents[number], extents[rows[number, 3]]
            behind = start if head_start < start else -1  # a leftward arc leaves at the front
            seen = set()
            while behind < word_ends[word] <= end and word not in seen:
                seen.add(word)
                word = heads[word]
            shared[number] = bool(head_start < word_ends[word] <= head_end)
    return shared


def score_examples(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Our scores, and spaCy's usual ones for a parser, which leave out punctuation."""
    examples = list(examples)
    tally = Tally()
    for example in examples:
        tally.add(example.predicted, example.reference)
    scores = tally.scores()
    ours = {"bunsetsu_f": scores["Bunsetsu"], "sents_f": scores["Sentences"]}
    if not any(example.predicted.has_annotation("DEP") for example in examples):
        return ours
    return {
        **Scorer.score_deps(
            examples, "dep", getter=lambda token, _: token.dep_.lower(), ignore_labels=("punct",)
        ),
        **ours,
        "pos_acc": scores["UPOS"],
        "ud_uas": scores["UAS"],
        "ud_las": scores["LAS"],
        "bunsetsu_attachment": scores["Attachment"],
    }
