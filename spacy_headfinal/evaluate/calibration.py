"""How far the probabilities of arcs can be trusted, and making them trustworthy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from ..arrays import Array
from ..formats.treebank import Sentence
from ..models.classifier import scale_arc_scores
from ..pipeline.bunsetsu import tree_rows
from ..pipeline.explain import find_parser
from .runner import Given, parse_treebank
from .scores import shared_arcs

THRESHOLDS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_BINS = 10


class Outcomes(NamedTuple):
    """For each predicted arc between bunsetsu."""

    probabilities: Array
    is_right: Array

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over ten bins of equal width."""
        bins = (self.probabilities * _BINS).astype(int).clip(max=_BINS - 1)
        gaps = np.bincount(bins, self.probabilities - self.is_right)
        return float(abs(gaps).sum() / max(len(bins), 1))

    def confident(self, threshold: float) -> tuple[float, float]:
        """The share of arcs that are at least this probable, and their precision."""
        kept = self.is_right[self.probabilities >= threshold]
        return len(kept) / max(len(self.is_right), 1), float(kept.sum() / max(len(kept), 1))


def measure(nlp: Language, sentences: Sequence[Sentence], given: Given = "text") -> Outcomes:
    settings = find_parser(nlp)[1].settings
    before, settings.probabilities = settings.probabilities, True
    pairs = []
    try:
        for predicted, gold in parse_treebank(nlp, sentences, given=given):
            rows = tree_rows(predicted)
            for number, is_right in shared_arcs(predicted, rows, gold).items():
                probability = predicted[rows[number, 2]]._.head_probability
                if probability is not None:
                    pairs.append((probability, is_right))
    finally:
        settings.probabilities = before
    return Outcomes(*np.array(pairs, float).reshape(-1, 2).T)


def calibrate(nlp: Language, sentences: Sequence[Sentence]) -> float:
    """Scale the arc scores until mean confidence equals accuracy. Returns the factor."""
    model = find_parser(nlp)[1].model
    factor, step = 1.0, 2.0
    for _ in range(7):  # bisection, between a quarter and four
        outcomes = measure(nlp, sentences)
        change = 1 / step if outcomes.probabilities.sum() > outcomes.is_right.sum() else step
        scale_arc_scores(model, change)
        factor, step = factor * change, step**0.5
    return factor
