"""Which arcs the classifier scores, and what it is told about the bunsetsu that they span."""

import math

import numpy as np

from ..arrays import Array, in_place, inner, offsets
from ..kinds import CLOSER, COMMA, OPENER, PREDICATE, STOP, TOPIC
from .grouping import Groups
from .search import RULED_OUT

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
    licensing: Array, groups: Groups, positions: Array, kinds: Array, reach: Array, floor: Array
) -> tuple[Array, Array]:
    """For each arc, whether it respects the quotations, and whether it also has a rule.

    `licensing` is negative where it has none. See `Layout.reach` and `Layout.floor`.
    """
    marks = np.empty(len(licensing), bool), np.empty(len(licensing), bool)
    floors = np.empty(len(groups.endings), np.int64)
    _test_fences(
        *marks, floors, licensing, positions, kinds, groups.bounds, groups.arc_bounds, reach, floor
    )
    return marks


@in_place
def _test_fences(
    inside: Array,
    licensed: Array,
    floors: Array,
    licensing: Array,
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
            fits = (positions[bounds[head]] <= reach[last]) & (floors[head] <= last)
            inside[arc], licensed[arc] = fits, fits & (licensing[arc] >= 0)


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


@in_place
def place_scores(scores: Array, found: Array, candidates: Array, inside: Array) -> bool:
    """Give the candidates the scores `found`, and rule out the rest, doubly so across a fence.

    Says whether there was one for each.
    """
    taken = 0
    for arc in range(len(scores)):
        is_scored = candidates[arc] and taken < len(found)
        scores[arc] = found[taken] if is_scored else RULED_OUT * (2 - inside[arc])
        taken += candidates[arc]
    return taken == len(found)


def describe_arcs(
    candidates: Array,
    groups: Groups,
    head_words: Array,
    kinds: Array,
    ending_types: Array,
    traits: Array,
    vectors: Array,
) -> tuple[Array, Array, Array, Array, Array]:
    """The fields of `models.inputs.ArcInput` from `key_words` on.

    `traits` (bunsetsu, 3), in which 0 is unknown, and `vectors` are those of the head words.
    """
    (bounds, _, arc_bounds, endings), size = groups, len(head_words)
    keys = np.empty((size, 3), np.int32)
    contents, sums = np.zeros(size, np.int32), np.empty((size, 2), np.int64)
    _sum_up_bunsetsu(keys, contents, sums, bounds, head_words, endings, kinds, vectors)
    count = np.count_nonzero(candidates)
    dependents, heads = np.empty(count, np.int32), np.empty(count, np.int32)
    arcs = dependents, heads, np.empty((count, N_ARC_FEATURES), np.int32)
    _describe_arcs(*arcs, candidates, arc_bounds, contents, sums, ending_types, traits, vectors)
    return keys, *arcs, contents


@in_place
def _sum_up_bunsetsu(
    keys: Array,
    contents: Array,
    sums: Array,
    bounds: Array,
    head_words: Array,
    endings: Array,
    kinds: Array,
    vectors: Array,
) -> None:
    depth = 0
    for bunsetsu in range(len(contents)):
        end = bounds[bunsetsu + 1]
        for word in range(bounds[bunsetsu], end):
            kind = kinds[word]
            contents[bunsetsu] |= kind
            depth += (kind & OPENER != 0) - (kind & CLOSER != 0)
        sums[bunsetsu, _DEPTH], sums[bunsetsu, _SQUARE] = depth, _dot(vectors, bunsetsu, bunsetsu)
        keys[bunsetsu, 0], keys[bunsetsu, 1] = head_words[bunsetsu], endings[bunsetsu]
        keys[bunsetsu, 2] = end - 1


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
