"""Which arcs the classifier scores, and what it is told about the bunsetsu that they span."""

import math

import numpy as np

from ..arrays import Array, in_place, inner, offsets
from ..kinds import CLOSER, COMMA, OPENER, PREDICATE, STOP, TOPIC

# The number of values of: distance, commas between, topics between, predicates between, rank
# among the candidates, place among them, repeats of the dependent's ending, bracket depth; and for
# coordination, the traits that the two head words share and how near their vectors are.
_SIZES = (10, 8, 3, 5, 6, 3, 4, 3, 8, 7)
_FIRST_VALUES = offsets(_SIZES)
N_ARC_FEATURES = len(_SIZES)
N_ARC_VALUES = sum(_SIZES)
# Of a bunsetsu: how deep in brackets it ends, and the square of its head word's vector.
_DEPTH, _SQUARE = range(2)


def inside_fences(
    positions: Array, kinds: Array, bounds: Array, arc_bounds: Array, reach: Array, floor: Array
) -> Array:
    """For each arc, whether it respects the quotations; see `Layout.reach` and `Layout.floor`."""
    inside, floors = np.empty(arc_bounds[-1], bool), np.empty(len(bounds) - 1, np.int64)
    _test_fences(inside, floors, positions, kinds, bounds, arc_bounds, reach, floor)
    return inside


@in_place
def _test_fences(
    inside: Array,
    floors: Array,
    positions: Array,
    kinds: Array,
    bounds: Array,
    arc_bounds: Array,
    reach: Array,
    floor: Array,
) -> None:
    for bunsetsu in range(len(floors)):
        deciding = bounds[bunsetsu]
        for word in range(bounds[bunsetsu + 1] - 1, bounds[bunsetsu], -1):
            if kinds[word] & (STOP | CLOSER):
                deciding = word
        floors[bunsetsu] = floor[positions[deciding]]
    for dependent in range(len(floors)):
        last = positions[bounds[dependent + 1] - 1]
        head = dependent
        for arc in range(arc_bounds[dependent], arc_bounds[dependent + 1]):
            head += 1
            inside[arc] = positions[bounds[head]] <= reach[last] and floors[head] <= last


@in_place
def widen_empty(candidates: Array, fallback: Array, arc_bounds: Array) -> None:
    """Give each bunsetsu that has no candidate those of `fallback`, or else the next bunsetsu."""
    for dependent in range(len(arc_bounds) - 1):
        start, end = arc_bounds[dependent], arc_bounds[dependent + 1]
        arc = start
        while arc < end and not candidates[arc]:
            arc += 1
        if start < end == arc:
            found = False
            for arc in range(start, end):
                if fallback[arc]:
                    candidates[arc] = found = True
            candidates[start] |= not found


@in_place
def keep_three(candidates: Array, arc_bounds: Array) -> None:
    """Keep each bunsetsu's nearest, second nearest and farthest candidates."""
    for dependent in range(len(arc_bounds) - 1):
        count = farthest = 0
        for arc in range(arc_bounds[dependent], arc_bounds[dependent + 1]):
            if candidates[arc]:
                if count > 2:
                    candidates[farthest] = False
                count, farthest = count + 1, arc


def describe_arcs(
    candidates: Array,
    arc_bounds: Array,
    bounds: Array,
    kinds: Array,
    ending_types: Array,
    traits: Array,
    vectors: Array,
) -> tuple[Array, Array, Array, Array]:
    """The dependent, head and feature values of each candidate arc; the kinds in each bunsetsu.

    `traits` (bunsetsu, 3), in which 0 is unknown, and `vectors` are those of the head words.
    """
    size, count = len(bounds) - 1, np.count_nonzero(candidates)
    contents, sums = np.zeros(size, np.int32), np.zeros((size, 2), np.int64)
    _sum_up_bunsetsu(contents, sums, bounds, kinds, vectors)
    dependents, heads = np.empty(count, np.int32), np.empty(count, np.int32)
    arcs = dependents, heads, np.empty((count, N_ARC_FEATURES), np.int32)
    _describe_arcs(*arcs, candidates, arc_bounds, contents, sums, ending_types, traits, vectors)
    return *arcs, contents


@in_place
def _sum_up_bunsetsu(
    contents: Array, sums: Array, bounds: Array, kinds: Array, vectors: Array
) -> None:
    depth = 0
    for bunsetsu in range(len(contents)):
        for word in range(bounds[bunsetsu], bounds[bunsetsu + 1]):
            contents[bunsetsu] |= kinds[word]
            depth += (kinds[word] & OPENER != 0) - (kinds[word] & CLOSER != 0)
        sums[bunsetsu, _DEPTH], sums[bunsetsu, _SQUARE] = depth, _dot(vectors, bunsetsu, bunsetsu)


@in_place
def _describe_arcs(
    dependents: Array,
    heads: Array,
    features: Array,
    candidates: Array,
    arc_bounds: Array,
    contents: Array,
    sums: Array,
    ending_types: Array,
    traits: Array,
    vectors: Array,
) -> None:
    row = 0
    for dependent in range(len(contents)):
        commas = topics = predicates = rank = repeats = 0
        head = dependent
        for arc in range(arc_bounds[dependent], arc_bounds[dependent + 1]):
            head += 1
            is_alike = ending_types[head] == ending_types[dependent]
            if candidates[arc]:
                dependents[row], heads[row] = dependent, head
                deeper = sums[head, _DEPTH] - sums[dependent, _DEPTH]
                features[row, 0] = min(head - dependent, 10) - 1
                features[row, 1] = 2 * min(commas, 3) + (contents[dependent] & COMMA != 0)
                features[row, 2] = min(topics, 2)
                features[row, 3] = min(predicates, 4)
                features[row, 4] = min(rank, 5)
                features[row, 5] = min(arc_bounds[dependent + 1] - 1 - arc, 2)
                features[row, 6] = 2 * min(repeats, 1) + is_alike
                features[row, 7] = 1 + (deeper > 0) - (deeper < 0)
                shared = 0
                for trait in range(3):
                    own = traits[dependent, trait]
                    shared = 2 * shared + ((own != 0) & (own == traits[head, trait]))
                features[row, 8], features[row, 9] = shared, 0
                scale = math.sqrt(sums[dependent, _SQUARE] * sums[head, _SQUARE])
                if scale > 0:
                    cosine = _dot(vectors, dependent, head) / scale
                    features[row, 9] = 1 + min(max(int(8 * cosine), 0), 5)
                for column in range(N_ARC_FEATURES):
                    features[row, column] += _FIRST_VALUES[column]
                row += 1
                rank += 1
            commas += contents[head] & COMMA != 0
            topics += contents[head] & TOPIC != 0
            predicates += contents[head] & PREDICATE != 0
            repeats += is_alike


@inner
def _dot(vectors: Array, one: int, other: int) -> np.int32:
    total = np.int32(0)
    for column in range(vectors.shape[1]):
        # Numba widens the bytes to 64 bits, of which fewer fit in a register.
        total = np.int32(total + vectors[one, column] * vectors[other, column])
    return total
