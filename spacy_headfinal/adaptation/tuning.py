"""Teaches a trained parser new arcs without its old training data, and without forgetting."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, minibatch_by_words
from spacy.util import fix_random_seed
from thinc.api import Adam, set_dropout_rate

from ..arrays import Array
from ..models.inputs import ArcInput
from ..pipeline.batch import Window
from ..pipeline.explain import find_parser
from ..pipeline.given import make_one_sentence
from ..pipeline.lesson import Lesson
from ..pipeline.weights import Inventory
from ..trees.search import best_heads

_EPOCHS = 8
_FEWEST_STEPS = 100
_WORDS_IN_BATCH = 400
_RATE = 0.0004
_DROPOUT = 0.1
# After each step, every weight moves this share of the way back to where it started.
_PULL_BACK = 0.003
# How firmly the scores of words and labels that are not annotated stay as they were.
_HOLD = 0.02


class _Revision(Lesson):
    """Where the annotation is silent, the model should answer as it did before.

    Run it through the earlier model, and then its `sequel` through the one that learns.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.scores_seen: dict[str, Array] = {}
        self.earlier: dict[str, Array] = {}

    def sequel(self, inventory: Inventory) -> _Revision:
        window = Window(self.window.batch)  # a lesson writes its decisions into its own
        lesson = _Revision(window, inventory, self.settings, self.targets, is_local=self.is_local)
        lesson.earlier = self.scores_seen
        return lesson

    def reference_scores(self, stage: str, own_scores: Array) -> Array:
        self.scores_seen[stage] = own_scores
        return self.earlier.get(stage, own_scores)

    def conventions(self) -> Array:
        """These arcs are how the user wants the pipeline to attach, whatever their convention."""
        return np.zeros_like(super().conventions())

    def group(self, word_scores: Array) -> ArcInput | None:
        arcs = super().group(word_scores)
        self._hold(self._d_words, word_scores, "words")
        return arcs

    def attach(self, arc_scores: Array) -> Array:
        """Labels are held on the arcs that would be chosen, so the open heads are filled in."""
        annotated, groups = super().attach(arc_scores), self.window.groups
        scores = self.choices.scores(self.reference_scores("arcs", arc_scores))
        guessed = best_heads(scores, groups.arc_bounds, groups.piece_bounds)
        return np.where(annotated == np.arange(len(annotated)), guessed, annotated)

    def label(self, label_scores: Array) -> None:
        super().label(label_scores)
        self._hold(self._d_labels, label_scores, "labels")

    def _hold(self, gradient: Array, scores: Array, stage: str) -> None:
        gradient += _HOLD * (gradient == 0) * (scores - self.reference_scores(stage, scores))


def tune_parser(nlp: Language, golds: Sequence[Doc]) -> None:
    """Each Doc is one sentence, whose tree may be partial or have bare arcs."""
    name, parser = find_parser(nlp)
    inventory = parser.loaded.inventory  # which reads the weights, if nothing has yet
    inputs = map(make_one_sentence, nlp.pipe((gold.text for gold in golds), disable=nlp.pipe_names))
    docs = nlp.pipe(inputs, disable=nlp.pipe_names[nlp.pipe_names.index(name) :])
    examples = list(map(Example, docs, golds))
    model, original = parser.model, parser.model.copy()
    fix_random_seed(0)
    set_dropout_rate(model, _DROPOUT)
    batches: list[list[Example]] = []
    while len(batches) < _FEWEST_STEPS or sum(map(len, batches)) < _EPOCHS * len(examples):
        batches += minibatch_by_words(random.sample(examples, len(examples)), _WORDS_IN_BATCH)
    optimizer = Adam(_RATE, L2=0.0, use_averages=False)
    for step, batch in enumerate(batches):
        before = parser.make_lesson(batch, _Revision)
        if not isinstance(before, _Revision):
            continue
        original.predict(before)
        lesson = before.sequel(inventory)
        model.begin_update(lesson)[1](lesson.gradients)
        remaining = 1 - step / len(batches)
        optimizer.learn_rate = _RATE * remaining
        model.finish_update(optimizer)
        for node, start in zip(model.walk(), original.walk()):
            for key in node.param_names:
                weights = node.get_param(key)
                weights += _PULL_BACK * remaining * (start.get_param(key) - weights)
