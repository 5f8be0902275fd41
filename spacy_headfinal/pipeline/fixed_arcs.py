"""Turns the arcs that a user has fixed between words into arcs between bunsetsu."""

import numpy as np

from ..arrays import NO, UNDECIDED, YES, Array
from ..trees.grouping import MAX_BUNSETSU
from .batch import Window
from .given import ConstraintError, FixedArc


class FixedArcs:
    def __init__(self, window: Window) -> None:
        self.window = window
        layout = window.batch.layout
        places = {position: place for place, position in enumerate(window.positions.tolist())}
        self.arcs = []
        for dependent, head, text in window.batch.given.arcs:
            if not (layout.is_read[dependent] and layout.is_read[head]):
                raise ConstraintError(
                    f"{text} ends at whitespace, a list marker or an aside's bracket"
                )
            if layout.asides[dependent] != layout.asides[head]:
                raise ConstraintError(
                    f"{text} enters or leaves a parenthetical, which is parsed apart"
                )
            if dependent in places and head in places:
                self.arcs.append(FixedArc(places[dependent], places[head], text))
        self.arcs.sort()

    def add_boundary(self, start_scores: Array) -> bool:
        """Part, at the likeliest place, two words that share a bunsetsu and must not, if any do."""
        bunsetsu_of = self.window.bunsetsu_of
        clashes = [
            (arc.dependent, arc.head, f"the ends of {arc.text}")
            for arc in self.arcs
            if bunsetsu_of(arc.dependent) == bunsetsu_of(arc.head)
        ] + [
            (one.dependent, other.dependent, f"the dependents of {one.text} and {other.text}")
            for one, other in zip(self.arcs, self.arcs[1:])
            if bunsetsu_of(one.dependent) == bunsetsu_of(other.dependent)
            and bunsetsu_of(one.head) != bunsetsu_of(other.head)
        ]
        for first, last, what in clashes[:1]:
            starts = self.window.bunsetsu_starts[first + 1 : last + 1]
            if UNDECIDED not in starts:
                raise ConstraintError(f"{what} lie in one bunsetsu that may not be split")
            starts[np.where(starts == NO, -np.inf, start_scores[first + 1 : last + 1]).argmax()] = (
                YES
            )
        return bool(clashes)

    def in_bunsetsu(self) -> dict[int, int]:
        """The head of each bunsetsu that has a fixed one."""
        window = self.window
        arcs = [
            FixedArc(window.bunsetsu_of(d), window.bunsetsu_of(h), text) for d, h, text in self.arcs
        ]
        for dependent, head, text in arcs:
            span = window.arcs_from(dependent)
            if head - dependent > span.stop - span.start:
                raise ConstraintError(
                    f"{text} is in a sentence of more than {MAX_BUNSETSU} bunsetsu, and spans a break"
                )
        for number, one in enumerate(arcs):
            for other in arcs[number + 1 : number + 1 + 4 * MAX_BUNSETSU]:
                if one.dependent < other.dependent < one.head < other.head:
                    raise ConstraintError(f"{one.text} crosses {other.text}")
        return {dependent: head for dependent, head, _ in arcs}
