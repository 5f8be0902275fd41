"""Which arcs of a window the classifier scores, and what rules and users add to those scores."""

import numpy as np

from ..arrays import Array
from ..grammar.matcher import UNMATCHED
from ..trees.arcs import inside_fences, keep_three, place_scores, widen_empty
from ..trees.search import RULED_OUT
from .batch import Window

# Each outweighs all those before it over a whole sentence, so when no tree can please everyone,
# the grammar gives way first, then a forbidding rule, then candidates that were given.
_FORBIDDEN = 300 * RULED_OUT
_NOT_GIVEN = 150 * _FORBIDDEN
_NOT_FIXED = 150 * _NOT_GIVEN


class Choices:
    """Every array has a value for each arc. Call `steer` if the user has a say, then `finish`."""

    def __init__(self, window: Window) -> None:
        groups, layout = window.groups, window.batch.layout
        self.window = window
        self.matcher = matcher = window.batch.matcher
        bits = window.batch.words.table.pattern_bits.take(window.types, 0)
        self._passed = matcher.test_bunsetsu(bits, window.kinds, groups)
        self.licensing = self.first_rules(matcher.licensing)
        self.in_quotes, self.candidates = inside_fences(
            self.licensing, groups, window.positions, window.kinds, layout.reach, layout.floor
        )
        self.forbidding: Array | None = None
        self.adjustments: Array | None = None
        self.is_given = np.zeros(len(self.candidates), bool)

    @property
    def is_steered(self) -> bool:
        return self.adjustments is not None

    def first_rules(self, among: Array) -> Array:
        return self.matcher.first_rules(among, self._passed, self.window.groups)

    def steer(self, fixed_heads: dict[int, int]) -> None:
        matcher, given = self.matcher, self.window.batch.given.candidates
        if not (len(matcher.forbidding) or len(matcher.preferring) or given or fixed_heads):
            return
        self.adjustments = adjustments = np.zeros(len(self.candidates))
        for rule in matcher.in_play(matcher.preferring, self._passed):
            adjustments += matcher.rules[rule].weight * (self.first_rules(np.array([rule])) == rule)
        if given:
            self._obey_given_candidates(given, adjustments)
        if len(matcher.forbidding):
            self.forbidding = self.first_rules(matcher.forbidding)
            adjustments += _FORBIDDEN * (self.forbidding != UNMATCHED)
        for dependent, head in fixed_heads.items():
            arcs = self.window.arcs_from(dependent)
            self.candidates[arcs], adjustments[arcs] = False, _NOT_FIXED
            self.candidates[arcs][head - dependent - 1] = self.is_given[arcs][
                head - dependent - 1
            ] = True
            adjustments[arcs][head - dependent - 1] = 0

    def _obey_given_candidates(self, given: dict[int, set[int]], adjustments: Array) -> None:
        names = self.window.given_names()
        for bunsetsu, name in enumerate(names):
            arcs = self.window.arcs_from(bunsetsu)
            heads = names[bunsetsu + 1 : bunsetsu + 1 + arcs.stop - arcs.start]
            wanted = np.array([head in given.get(name, ()) for head in heads], bool)
            # Candidates that only repeat the grammar's are no firmer than the grammar, and
            # leave room for the heads that the user's own rules add.
            by_grammar = self.candidates[arcs] & (self.licensing[arcs] < self.matcher.n_base_rules)
            if wanted.any() and (wanted != by_grammar).any():
                self.candidates[arcs] = self.is_given[arcs] = wanted
                adjustments[arcs] += _NOT_GIVEN * ~wanted

    def finish(self, *, three_candidates: bool) -> None:
        """Leave no bunsetsu without a candidate that it may take, and apply the paper's window."""
        arc_bounds = self.window.groups.arc_bounds
        if self.adjustments is None:
            widen_empty(self.candidates, self.in_quotes, arc_bounds)
        else:
            # Forbidden arcs stay candidates where they can, so that the others' scores do not move.
            is_open = self.adjustments > _FORBIDDEN / 2
            remaining = self.candidates & is_open
            widen_empty(remaining, self.in_quotes & is_open, arc_bounds)
            self.candidates = remaining if three_candidates else self.candidates | remaining
        if three_candidates:
            keep_three(self.candidates, arc_bounds)

    def objection(self, arc: int) -> str | None:
        """Why the arc is a last resort, if it is one."""
        adjustment = 0 if self.adjustments is None else self.adjustments[arc]
        if adjustment < _NOT_GIVEN / 2:
            return (
                "another head is fixed"
                if adjustment < _NOT_FIXED / 2
                else "not among the given candidates"
            )
        if self.forbidding is not None and self.forbidding[arc] != UNMATCHED:
            return f"forbidden by {self.matcher.rules[self.forbidding[arc]].name}"
        if self.candidates[arc]:
            return None
        if not self.in_quotes[arc]:
            return "across the edge of a quotation"
        return (
            "no rule allows" if self.licensing[arc] == UNMATCHED else "outside the window of three"
        )

    def scores(self, candidate_scores: Array) -> Array:
        scores = np.empty(len(self.candidates))
        if not place_scores(scores, candidate_scores, self.candidates, self.in_quotes):
            raise ValueError("the arc scorer must give one score for each candidate")
        return scores if self.adjustments is None else scores + self.adjustments
