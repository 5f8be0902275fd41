"""Exact inference over projective head-final trees.

`scores` holds a value for each arc, in the order that `Groups` describes. A tree's score is the
sum over its arcs. In the chart, cell [i, j] stands for the bunsetsu i to j with j as their root:
it splits into j's leftmost dependent k with its subtree [i, k], and the rest, [k + 1, j].
Below the diagonal, cell [j, k] holds that rest together with the arc from k to j.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from ..arrays import Array, in_place, inner
from .grouping import MAX_BUNSETSU

# The score of an arc that is no candidate. It is finite so that a tree always exists.
RULED_OUT = -1e4
_Pairs = tuple[tuple[int, int], ...]


@in_place
def _fill_chart(chart: Array, scores: Array, arc_bounds: Array, summing: bool) -> None:
    """Fill in each cell's best score or, when `summing`, its log sum over all trees."""
    size = len(arc_bounds)
    for last in range(size):
        chart[last, last] = 0.0
        for first in range(last - 1, -1, -1):
            chart[last, first] = (
                scores[arc_bounds[first] + last - first - 1] + chart[first + 1, last]
            )
            best = -np.inf
            for split in range(first, last):
                best = max(best, _join(chart, first, split, last))
            if summing:
                total = 0.0
                for split in range(first, last):
                    lag = _join(chart, first, split, last) - best
                    if lag > -40.0:
                        total += math.exp(lag)
                best += math.log(total)
            chart[first, last] = best


@inner
def _join(chart: Array, first: int, split: int, last: int) -> float:
    """Unsigned indices spare Numba's test for negative ones."""
    return chart[np.uint64(first), np.uint64(split)] + chart[np.uint64(last), np.uint64(split)]


def best_heads(scores: Array, arc_bounds: Array, piece_bounds: Array) -> Array:
    """The head of each bunsetsu in the best tree of its piece; a root is its own head."""
    heads, firsts = np.empty(len(arc_bounds) - 1, np.int64), np.empty(MAX_BUNSETSU, np.int64)
    chart = np.empty((MAX_BUNSETSU, MAX_BUNSETSU))
    _search(heads, firsts, chart, scores, arc_bounds, piece_bounds)
    return heads


@in_place
def _search(
    heads: Array, firsts: Array, chart: Array, scores: Array, arc_bounds: Array, piece_bounds: Array
) -> None:
    for piece in range(len(piece_bounds) - 1):
        start, end = piece_bounds[piece], piece_bounds[piece + 1]
        if _choose_greedily(heads, scores, arc_bounds, start, end):
            continue
        arcs = arc_bounds[start:end]
        _fill_chart(chart, scores, arcs, False)
        firsts[end - start - 1] = 0
        # Each subtree's first bunsetsu is known by the time that the walk reaches its root.
        for last in range(end - start - 1, 0, -1):
            first = firsts[last]
            while first < last:
                split = first
                for other in range(first + 1, last):
                    rival = _join(chart, first, other, last)
                    if rival >= _join(chart, first, split, last):
                        split = other
                heads[start + split] = start + last
                firsts[split] = first
                first = split + 1


@inner
def _choose_greedily(heads: Array, scores: Array, arc_bounds: Array, start: int, end: int) -> bool:
    """Give each bunsetsu its best head, and say whether no arcs cross."""
    heads[end - 1] = end - 1
    for dependent in range(end - 2, start - 1, -1):
        best = arc_bounds[dependent]
        for arc in range(best + 1, arc_bounds[dependent + 1]):
            if scores[arc] > scores[best]:
                best = arc
        heads[dependent] = head = dependent + 1 + best - arc_bounds[dependent]
        visible = dependent + 1
        while visible < head:
            visible = heads[visible]
        if visible != head:
            return False
    return True


def marginals(scores: Array, arc_bounds: Array, piece_bounds: Array) -> tuple[Array, float]:
    """Each arc's probability when a tree's is proportional to exp(score), and the log of that sum."""
    probabilities = np.zeros(len(scores))
    chart, usage = np.empty((2, MAX_BUNSETSU, MAX_BUNSETSU))
    return probabilities, _add_up_trees(
        probabilities, chart, usage, scores, arc_bounds, piece_bounds
    )


@in_place
def _add_up_trees(
    probabilities: Array,
    chart: Array,
    usage: Array,
    scores: Array,
    arc_bounds: Array,
    piece_bounds: Array,
) -> float:
    log_total = 0.0
    for piece in range(len(piece_bounds) - 1):
        arcs = arc_bounds[piece_bounds[piece] : piece_bounds[piece + 1]]
        size = len(arcs)
        _fill_chart(chart, scores, arcs, True)
        log_total += chart[0, size - 1]
        for first in range(size):
            for last in range(first, size):
                usage[first, last] = 0.0
        usage[0, size - 1] = 1.0
        for last in range(size - 1, 0, -1):
            for first in range(last):
                if usage[first, last] == 0.0:
                    continue
                for split in range(first, last):
                    lag = _join(chart, first, split, last) - chart[first, last]
                    if lag > -40.0:
                        share = usage[first, last] * math.exp(lag)
                        usage[first, split] += share
                        usage[split + 1, last] += share
                        probabilities[arcs[split] + last - split - 1] += share
    return log_total


def ranked_trees(scores: Array, arc_bounds: Array) -> Iterator[tuple[float, list[int]]]:
    """The log probability and heads of every tree of one piece, best first.

    `arc_bounds` has an entry for each of its bunsetsu. The chart tells exactly how much each
    split costs, so a best-first search over half-built trees never strays.
    """
    size = len(arc_bounds)
    chart = np.empty((size, size))
    _fill_chart(chart, scores, arc_bounds, True)
    log_total = chart[0, -1]
    _fill_chart(chart, scores, arc_bounds, False)
    order = count(0, -1)  # among equals the newest goes first, which finishes a tree soonest
    # The cost so far, the cells still to split, and the arcs so far.
    agenda: list[tuple[float, int, _Pairs, _Pairs]] = [(0.0, 0, ((0, size - 1),), ())]
    while agenda:
        cost, _, cells, arcs = heapq.heappop(agenda)
        if not cells:
            yield chart[0, -1] - cost - log_total, [head for _, head in sorted(arcs)] + [size - 1]
            continue
        first, last = cells[-1]
        if first == last:
            heapq.heappush(agenda, (cost, next(order), cells[:-1], arcs))
        for split in range(first, last):
            more = chart[first, last] - _join(chart, first, split, last)
            halves = (*cells[:-1], (first, split), (split + 1, last))
            heapq.heappush(agenda, (cost + more, next(order), halves, (*arcs, (split, last))))
