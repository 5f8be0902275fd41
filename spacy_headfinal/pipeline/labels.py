"""The label sets of a classifier, and which of them keep a tree and its bunsetsu in agreement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import StringStore, get_string_id

from ..arrays import Array
from ..trees.from_words import (
    ASIDE_RELATION,
    BOUND_RELATIONS,
    GLUED_RELATIONS,
    UNSPECIFIED_RELATION,
)
from ..trees.grouping import (
    AFTER_HEAD,
    BEFORE_HEAD,
    BOUND_BEFORE_HEAD,
    ENDS_IN_BOUND_HEAD,
    ENDS_IN_HEAD,
    HEAD_ROLE,
    MARK_AFTER_HEAD,
)

ROOT = "ROOT"
# Written by rule: to the root, to asides, to whitespace and list markers.
FIXED_RELATIONS = (ROOT, ASIDE_RELATION, UNSPECIFIED_RELATION, "punct", "nummod")
N_START_SCORES = 2  # a bunsetsu starts here; a sentence starts here


def string_ids(labels: list[str]) -> Array:
    return np.array([get_string_id(label) for label in labels], np.uint64)


@dataclass
class Labels:
    roles: list[str]  # relations inside a bunsetsu; the first, ROOT, marks its head word
    pos: list[str]
    arcs: list[str]  # relations between bunsetsu

    @classmethod
    def from_sets(cls, roles: set[str], pos: set[str], arcs: set[str]) -> Labels:
        """Adds a label to each set that any word or arc may take, so one is always allowed."""
        return cls(
            [ROOT, *sorted(roles - {ROOT} | {"compound"})],
            sorted(pos or {"X"}),
            sorted(arcs - {ROOT, ASIDE_RELATION} | {UNSPECIFIED_RELATION}),
        )

    def check(self, roles: Array, pos: Array, arcs: Array, strings: StringStore) -> None:
        """Refuse gold labels that the classifier has no output for."""
        unknown = {*roles.tolist(), *arcs.tolist()} - {*string_ids([*self.relations]).tolist()}
        unknown |= set(pos.tolist()) - set(self.pos_ids.tolist())
        if names := sorted(strings[label] for label in unknown if label):
            raise ValueError(
                f"the parser has no label {', '.join(map(repr, names))}; rename it in the data, "
                "or initialize the parser on examples that have it"
            )

    @property
    def names_arcs(self) -> bool:
        return self.arcs != [UNSPECIFIED_RELATION]

    @property
    def relations(self) -> tuple[str, ...]:
        return tuple(sorted({*self.roles, *self.arcs, *FIXED_RELATIONS}))

    @cached_property
    def role_columns(self) -> slice:
        return slice(N_START_SCORES, N_START_SCORES + len(self.roles))

    @cached_property
    def pos_columns(self) -> slice:
        return slice(self.role_columns.stop, self.role_columns.stop + len(self.pos))

    @cached_property
    def fixed_role(self) -> int:
        return self.roles.index("fixed") if "fixed" in self.roles else -1

    @cached_property
    def role_ids(self) -> Array:
        return string_ids(self.roles)

    @cached_property
    def pos_ids(self) -> Array:
        return np.array([POS_IDS[tag] for tag in self.pos], np.uint64)

    @cached_property
    def arc_ids(self) -> Array:
        return string_ids(self.arcs)

    @cached_property
    def role_penalties(self) -> Array:
        allowed = np.ones((4, len(self.roles)), np.bool_)
        allowed[BEFORE_HEAD] = [role in GLUED_RELATIONS for role in self.roles]
        allowed[BOUND_BEFORE_HEAD] = [
            role in GLUED_RELATIONS + BOUND_RELATIONS for role in self.roles
        ]
        allowed[AFTER_HEAD] = [role != UNSPECIFIED_RELATION for role in self.roles]
        allowed[[AFTER_HEAD, MARK_AFTER_HEAD], HEAD_ROLE] = False
        allowed[:, [role == ASIDE_RELATION for role in self.roles]] = False
        return _penalties(allowed)

    @cached_property
    def arc_penalties(self) -> Array:
        """Rules out the labels that would dissolve a bunsetsu into its head's."""
        allowed = np.ones((3, len(self.arcs)), np.bool_)
        allowed[ENDS_IN_HEAD] = [label not in GLUED_RELATIONS for label in self.arcs]
        allowed[ENDS_IN_BOUND_HEAD] = [
            label not in GLUED_RELATIONS + BOUND_RELATIONS for label in self.arcs
        ]
        return _penalties(allowed)


def _penalties(allowed: Array) -> Array:
    return np.where(allowed, 0, -np.inf).astype(np.float32)
