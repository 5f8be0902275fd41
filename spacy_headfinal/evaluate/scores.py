"""Compares parsed Docs with gold ones by character offset, as the official UD scorer does."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..arrays import Array
from ..pipeline.bunsetsu import gold_rows, tree_rows
from ..pipeline.gold import visible_spans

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


def xpos(token: Token) -> str:
    """The tag as UD Japanese writes it: with the conjugation type."""
    conjugation = "".join(token.morph.get("Inflection", [])).partition(";")[0]
    return f"{token.tag_}-{conjugation}" if conjugation else token.tag_


class Tally:
    """Counts, for each measure, the gold items, the predicted items and those they share."""

    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.correct: Counter[str] = Counter()

    def add(self, predicted: Doc, gold: Doc) -> None:
        if "".join(predicted.text.split()) != "".join(gold.text.split()):
            raise ValueError(f"the pipeline changed the text {gold.text[:40]!r}")
        rows = tree_rows(predicted) if predicted.has_annotation("DEP") else gold_rows(predicted)
        ours, theirs = set(_items(predicted, rows)), set(_items(gold, gold_rows(gold)))
        self.predicted.update(measure for measure, _ in ours)
        self.gold.update(measure for measure, _ in theirs)
        self.correct.update(measure for measure, _ in ours & theirs)

    def scores(self) -> dict[str, float | None]:
        """F1 from 0 to 1, but accuracy for Attachment. None where the gold has no annotation."""
        scores: dict[str, float | None] = {}
        for measure in MEASURES:
            gold, predicted = self.gold[measure], self.predicted[measure]
            total = 2 * gold if measure == "Attachment" else gold + predicted
            scores[measure] = 2 * self.correct[measure] / total if gold else None
        return scores


def _items(doc: Doc, rows: Array) -> Iterator[tuple[str, Hashable]]:
    starts, ends, _ = visible_spans([doc])
    spans = list(zip(starts.tolist(), ends.tolist()))
    for token, span in zip(doc, spans):
        if token.is_space:
            continue
        yield "Words", span
        for measure, value in (("UPOS", token.pos_), ("XPOS", xpos(token)), ("Lemmas", token.lemma_)):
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
    units = [(spans[start][0], spans[end - 1][1]) for start, end, _, _ in rows.tolist()]
    for number, head in enumerate(rows[:, 3].tolist()):
        yield "Bunsetsu", units[number][0]
        if head != number:
            yield "Attachment", (units[number][1], units[head][1])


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
