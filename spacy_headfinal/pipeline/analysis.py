"""The decisions that the classifier asks for as it runs over a window of words."""

import numpy as np

from ..arrays import Array
from ..grammar.matcher import Matcher
from ..ja.words import N_LEXICAL_FEATURES
from ..models.classifier import ArcInput, WordInput
from ..trees.arcs import describe_arcs, widen_empty
from ..trees.grouping import choose_roles
from ..trees.search import RULED_OUT, best_heads, marginals
from .batch import Window
from .labels import N_START_SCORES
from .weights import Inventory


class Analysis:
    """Implements `models.classifier.Decisions`. Each step leaves its results as attributes."""

    def __init__(self, window: Window, inventory: Inventory, matcher: Matcher) -> None:
        self.window = window
        self.labels = inventory.labels
        self.matcher = matcher
        rows, vector_rows = window.batch.words.embedding_rows(window.types)
        vectors = inventory.vectors.table.take(vector_rows, axis=0)
        self.words = WordInput(
            rows,
            N_LEXICAL_FEATURES,
            vectors,
            _lengths(window.block_bounds),
            *window.docs_and_tokens(),
        )

    def group(self, word_scores: Array) -> ArcInput | None:
        self.read_word_scores(word_scores)
        window, groups = self.window, self.window.groups
        self.find_candidates()
        endings = window.types[groups.endings]
        arcs = describe_arcs(
            self.candidates, groups.arc_bounds, groups.bounds, window.kinds, endings
        )
        key_words = np.empty((len(endings), 3), np.int32)
        key_words[:, 0] = self.head_words
        key_words[:, 1] = groups.endings
        key_words[:, 2] = groups.bounds[1:] - 1
        return ArcInput(
            key_words,
            _lengths(groups.bounds),
            self.conventions(),
            _lengths(groups.piece_bounds),
            *arcs,
        )

    def conventions(self) -> Array:
        return np.zeros((len(self.head_words), 1), np.int32)

    def read_word_scores(self, scores: Array) -> None:
        window, labels = self.window, self.labels
        groups = window.form_groups(np.ascontiguousarray(scores[:, :N_START_SCORES]))
        role_scores = np.ascontiguousarray(scores[:, labels.role_columns])
        self.roles, self.head_words = choose_roles(
            window.kinds, window.is_bound, groups.bounds, role_scores, labels.allowed_roles
        )
        self.pos = scores[:, labels.pos_columns].argmax(axis=1)

    def find_candidates(self) -> None:
        """Sets `candidates`, the arcs to score, and `scores`, which so far holds penalties."""
        window, given = self.window, self.window.batch.given.candidates
        self.candidates, possible = window.license_arcs(self.matcher)
        # When no tree can be made of candidates, the grammar gives way first and the user last.
        self.scores = np.where(possible, RULED_OUT, 2 * RULED_OUT)
        if given:
            names = window.given_names()
            for bunsetsu, name in enumerate(names):
                arcs = window.arcs_from(bunsetsu)
                heads = names[bunsetsu + 1 : bunsetsu + 1 + arcs.stop - arcs.start]
                wanted = [head in given.get(name, ()) for head in heads]
                if any(wanted) and wanted != self.candidates[arcs].tolist():
                    self.candidates[arcs] = wanted
                    self.scores[arcs] = 1000 * RULED_OUT
        widen_empty(self.candidates, possible, window.groups.arc_bounds)

    def attach(self, arc_scores: Array) -> Array:
        groups = self.window.groups
        self.scores[self.candidates] = arc_scores
        self.heads = best_heads(self.scores, groups.arc_bounds, groups.piece_bounds)
        return self.heads

    def label(self, label_scores: Array) -> None:
        ends_in_head = self.head_words == self.window.groups.bounds[1:] - 1
        rows = ends_in_head * (1 + self.window.is_bound[self.head_words])
        penalties = self.labels.arc_penalties.take(rows, axis=0)
        self.arc_ids = self.labels.arc_ids[(label_scores + penalties).argmax(axis=1)]

    def arc_probabilities(self) -> Array:
        """For each arc, the total probability of the trees that hold it."""
        groups = self.window.groups
        return marginals(self.scores, groups.arc_bounds, groups.piece_bounds)[0]

    def head_probabilities(self) -> Array:
        """For each bunsetsu, that of its chosen arc; -1 for a root."""
        distances = self.heads - np.arange(len(self.heads))
        arcs = np.where(distances, self.window.groups.arc_bounds[:-1] + distances - 1, -1)
        return np.append(self.arc_probabilities().round(6), -1)[arcs]


def _lengths(bounds: Array) -> Array:
    return (bounds[1:] - bounds[:-1]).astype(np.int32)
