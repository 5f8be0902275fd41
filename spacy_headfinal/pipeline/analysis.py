"""The decisions that the classifier asks for as it runs over a window of words."""

import numpy as np

from ..arrays import Array
from ..ja.words import CONJUNCT_FEATURES, N_LEXICAL_FEATURES
from ..models.inputs import ArcInput, WordInput
from ..trees.arcs import describe_arcs
from ..trees.beam import beam_heads
from ..trees.grouping import choose_labels, choose_roles
from ..trees.search import best_heads, marginals
from .batch import Window
from .choices import Choices
from .fixed_arcs import FixedArcs
from .settings import Settings
from .weights import Inventory


class Analysis:
    """Implements `models.inputs.Decisions`. Each step leaves its results as attributes."""

    def __init__(self, window: Window, inventory: Inventory, settings: Settings) -> None:
        self.window = window
        self.labels = inventory.labels
        self.matcher = window.batch.matcher
        self.settings = settings
        self.forbidding: Array | None = None
        self.fixed_arcs = FixedArcs(window) if window.batch.given.arcs else None
        table = window.batch.words.table
        self.words = WordInput(
            window.types,
            table.rows,
            table.further_rows,
            table.vector_rows,
            inventory.vectors.table,
            window.kinds,
            N_LEXICAL_FEATURES,
            window.block_bounds,
            *window.docs_and_tokens(),
        )

    def group(self, word_scores: Array) -> ArcInput | None:
        self.read_word_scores(word_scores)
        words, groups = self.words, self.window.groups
        self.choices = self.find_choices()
        self.forbidding = self.choices.forbidding
        head_types = words.types[self.head_words]
        arcs = describe_arcs(
            self.choices.candidates,
            groups,
            self.head_words,
            words.kinds,
            words.types[groups.endings],
            words.rows.take(head_types, 0).take(CONJUNCT_FEATURES, 1),
            words.vectors.take(words.vector_rows[head_types], 0),
        )
        return ArcInput(groups.bounds, groups.piece_bounds, self.conventions(), *arcs)

    def conventions(self) -> Array:
        return np.zeros((len(self.head_words), 1), np.int32)

    def read_word_scores(self, scores: Array) -> None:
        window, labels = self.window, self.labels
        groups = window.form_groups(scores)
        while self.fixed_arcs and self.fixed_arcs.add_boundary(scores[:, 0]):
            groups = window.form_groups(scores)
        role_scores = scores, labels.role_columns.start
        self.roles, self.pos, self.head_words = choose_roles(
            window.kinds, window.is_bound, groups.bounds, *role_scores, labels.role_penalties
        )

    def find_choices(self) -> Choices:
        choices = Choices(self.window)
        choices.steer(self.fixed_arcs.in_bunsetsu() if self.fixed_arcs else {})
        choices.finish(three_candidates=self.settings.three_candidates)
        return choices

    def attach(self, arc_scores: Array) -> Array:
        groups, width = self.window.groups, self.settings.beam_width
        self.scores = self.choices.scores(arc_scores)
        problem = self.scores, groups.arc_bounds, groups.piece_bounds
        # A beam could lose the only tree that obeys the user.
        is_exact = not width or self.choices.is_steered
        self.heads = best_heads(*problem) if is_exact else beam_heads(*problem, width)
        return self.heads

    def label(self, label_scores: Array) -> None:
        window, labels = self.window, self.labels
        self.arc_ids = labels.arc_ids[
            choose_labels(
                window.is_bound,
                window.groups.bounds,
                self.head_words,
                label_scores,
                labels.arc_penalties,
            )
        ]

    def arc_probabilities(self) -> Array:
        """For each arc, the total probability of the trees that hold it."""
        groups = self.window.groups
        return marginals(self.scores, groups.arc_bounds, groups.piece_bounds)[0]

    def of_chosen_arcs(self, values: Array) -> Array:
        """For each bunsetsu, the value that its arc has among those for all arcs; -1 for a root."""
        distances = self.heads - np.arange(len(self.heads))
        arcs = np.where(distances, self.window.groups.arc_bounds[:-1] + distances - 1, -1)
        return np.append(values, -1)[arcs]
