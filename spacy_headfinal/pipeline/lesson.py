"""An analysis that follows the gold annotation, and notes how the scores should have differed."""

import math

import numpy as np

from ..arrays import NO, UNDECIDED, YES, Array
from ..models.inputs import ArcInput
from ..trees.search import RULED_OUT, marginals
from .analysis import Analysis
from .batch import Window
from .choices import Choices
from .gold import Targets
from .settings import Settings
from .weights import Inventory


class Lesson(Analysis):
    def __init__(
        self,
        window: Window,
        inventory: Inventory,
        settings: Settings,
        targets: Targets,
        *,
        is_local: bool,
    ) -> None:
        super().__init__(window, inventory, settings)
        self.is_local = is_local
        self.targets = targets
        self.loss = 0.0
        is_known = targets.bunsetsu_starts != UNDECIDED
        window.bunsetsu_starts[is_known] = targets.bunsetsu_starts[is_known]
        window.sentence_starts[:] = np.where(targets.sentence_starts == YES, YES, NO)

    @property
    def gradients(self) -> tuple[Array, Array, Array]:
        scale = 1 / len(self._d_words)
        return self._d_words * scale, self._d_arcs * scale, self._d_labels * scale

    def group(self, word_scores: Array) -> ArcInput | None:
        labels, targets = self.labels, self.targets
        starts = np.stack((targets.bunsetsu_starts, targets.sentence_starts), axis=1)
        starts[self.window.block_bounds[:-1]] = UNDECIDED
        margins = starts * word_scores[:, : starts.shape[1]]
        self.loss += float(np.logaddexp(0, -margins[starts != UNDECIDED]).sum())
        self._d_words = np.hstack(
            (
                -starts * (0.5 - 0.5 * np.tanh(0.5 * margins)),
                self._classify(word_scores[:, labels.role_columns], targets.roles, labels.role_ids),
                self._classify(word_scores[:, labels.pos_columns], targets.pos, labels.pos_ids),
            )
        )
        return super().group(self.reference_scores("words", word_scores))

    def reference_scores(self, stage: str, own_scores: Array) -> Array:
        """The scores that settle what the annotation leaves open."""
        return own_scores

    def conventions(self) -> Array:
        return self.targets.is_bare[self.head_words, None].astype(np.int32)

    def find_choices(self) -> Choices:
        """Rules that forbid or prefer steer a trained model, and have no say in its training."""
        choices = Choices(self.window)
        choices.finish(three_candidates=self.settings.three_candidates)
        return choices

    def attach(self, arc_scores: Array) -> Array:
        groups, targets = self.window.groups, self.targets
        own = np.arange(len(groups.endings))
        bunsetsu_of = own.repeat(np.diff(groups.bounds))
        words = (targets.heads >= 0).nonzero()[0]
        heads, self._arc_labels = own.copy(), np.zeros(len(own), np.uint64)
        heads[bunsetsu_of[words]] = bunsetsu_of[targets.heads[words]]
        self._arc_labels[bunsetsu_of[words]] = targets.labels[words]
        n_arcs = np.diff(groups.arc_bounds)
        is_known = (heads > own) & (heads - own <= n_arcs)
        self._arc_labels[~is_known] = 0
        is_gold = np.zeros(groups.arc_bounds[-1], bool)
        is_gold[(groups.arc_bounds[:-1] + heads - own - 1)[is_known]] = True
        if self.is_local:
            self._d_arcs = -1.0 * is_gold[self.choices.candidates]
            self.loss += float(self._d_arcs @ arc_scores)
        else:
            self._d_arcs = self._tree_gradient(
                arc_scores, is_gold, is_known.repeat(n_arcs), own.repeat(n_arcs)
            )
        return np.where(is_known, heads, own)

    def _tree_gradient(
        self, arc_scores: Array, is_gold: Array, is_known: Array, dependents: Array
    ) -> Array:
        """The loss is the negative log probability of all trees that agree with the gold arcs."""
        groups, candidates = self.window.groups, self.choices.candidates
        scores = self.choices.scores(arc_scores)
        prior = self.choices.scores(self.reference_scores("arcs", arc_scores))
        agreeing = np.where(is_gold, prior * candidates, prior + RULED_OUT * is_known)
        every, log_every = marginals(scores, groups.arc_bounds, groups.piece_bounds)
        right, log_right = marginals(agreeing, groups.arc_bounds, groups.piece_bounds)
        # Whole penalties, which come of gold arcs that cross, are no part of the loss.
        self.loss += math.remainder(log_every - log_right, RULED_OUT)
        # A bunsetsu whose gold head is no candidate would push all its scores down without end.
        gradient, dependents = (every - right)[candidates], dependents[candidates]
        return gradient * (abs(np.bincount(dependents, gradient)) < 1e-4)[dependents]

    def label(self, label_scores: Array) -> None:
        self._d_labels = self._classify(label_scores, self._arc_labels, self.labels.arc_ids)

    def _classify(self, scores: Array, wanted: Array, choices: Array) -> Array:
        """The gradient of cross entropy, which is zero in rows where nothing is `wanted`."""
        truth = wanted[:, None] == choices
        is_known = truth.any(axis=1)
        probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        self.loss -= float(np.log(probabilities[truth].clip(1e-9)).sum())
        return (probabilities - truth) * is_known[:, None]
