"""The word-based parser of Ushiku et al. (2016): arc features D1 to D7, and the spanning tree."""

from itertools import product

import numpy as np

from ..arrays import Array, compiled

HASH_BITS = 22
LONGEST_ARC = 100  # words
_REACH = 3

# An arc's attributes: nothing, its length, then the word and the tag at each place around its
# dependent, and the same around its head.
_NONE, _DISTANCE = 0, 1
_AROUND = 2 * (2 * _REACH + 1)
_DEPENDENT, _HEAD = range(2, 2 + _AROUND), range(2 + _AROUND, 2 + 2 * _AROUND)
_OWN, _NEXT = slice(2 * _REACH, 2 * _REACH + 2), slice(2 * _REACH + 2, 2 * _REACH + 4)
# A word's heads compete only with each other, so each template needs the head or the length.
_TEMPLATES = np.array(
    sorted(
        {
            *product((_NONE, _DISTANCE), (_NONE,), _HEAD),
            *product((_DISTANCE,), (_NONE,), (_NONE, *_DEPENDENT)),
            *product((_NONE,), _DEPENDENT[_OWN], _HEAD),
            *product((_NONE,), _DEPENDENT, _HEAD[_OWN]),
            *product((_DISTANCE,), _DEPENDENT[_OWN], (*_HEAD[_OWN], *_HEAD[_NEXT])),
            *product((_DISTANCE,), _DEPENDENT[_OWN], _DEPENDENT[_NEXT]),
            *product(_DEPENDENT[_OWN], _HEAD[_OWN][1:], _HEAD[_NEXT]),
        }
    )
)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def candidate_arcs(size: int, *, rightward: bool) -> tuple[Array, Array]:
    """Dependents, in order, and their heads. A word that is its own head is the root."""
    own = np.arange(size)
    if rightward:
        first, last = np.minimum(own + 1, size - 1), np.minimum(own + LONGEST_ARC, size - 1)
    else:
        first, last = np.maximum(own - LONGEST_ARC, 0), np.minimum(own + LONGEST_ARC, size - 1)
    counts = last - first + 1
    dependents = own.repeat(counts)
    return dependents, np.arange(len(dependents)) - (counts.cumsum() - counts - first)[dependents]


@compiled
def arc_features(words: Array, dependents: Array, heads: Array) -> Array:
    """words: (words, 2) hashes of each surface and tag."""
    features = np.empty((len(heads), len(_TEMPLATES)), np.int32)
    values = np.zeros(2 + 2 * _AROUND, np.uint64)
    for arc in range(len(heads)):
        length = abs(heads[arc] - dependents[arc])
        values[_DISTANCE] = 2 * min(length, 8 + length // 8, 12) + (heads[arc] < dependents[arc])
        for place in range(2 * _AROUND):
            word = (
                (dependents[arc] if place < _AROUND else heads[arc]) + place % _AROUND // 2 - _REACH
            )
            values[2 + place] = words[word, place % 2] if 0 <= word < len(words) else 0
        for number in range(len(_TEMPLATES)):
            mixed = np.uint64(number + 1) * _MIX
            for place in range(3):
                mixed = (
                    mixed ^ (mixed >> np.uint64(31)) ^ values[_TEMPLATES[number, place]]
                ) * _MIX
            features[arc, number] = mixed >> np.uint64(64 - HASH_BITS)
    return features


def spanning_tree(dependents: Array, heads: Array, scores: Array, greedy: Array) -> Array:
    """The heads of the best tree with one root. `greedy` holds each word's best head."""
    ancestors = greedy
    for _ in range(len(greedy).bit_length()):
        ancestors = ancestors[ancestors]
    if (ancestors == ancestors[0]).all() and greedy[ancestors[0]] == ancestors[0]:
        return greedy
    try:
        import networkx
    except ImportError:
        raise ValueError(
            'arcs in both directions need networkx; install the "study" extra'
        ) from None
    # Each root costs more than any choice of other arcs could repay.
    weights = scores - (dependents == heads) * (1 + len(greedy) * np.ptp(scores))
    graph = networkx.DiGraph()
    sources = np.where(dependents == heads, -1, heads)
    graph.add_weighted_edges_from(zip(sources.tolist(), dependents.tolist(), weights.tolist()))
    found = np.arange(len(greedy))
    for head, dependent in networkx.maximum_spanning_arborescence(graph).edges:
        found[dependent] = dependent if head < 0 else head
    return found
