"""The right-to-left beam search of Kanayama et al. (2018). It takes what `best_heads` takes."""

import numpy as np

from ..arrays import Array, compiled


@compiled
def beam_heads(scores: Array, arc_bounds: Array, piece_bounds: Array, width: int) -> Array:
    heads = np.empty(len(arc_bounds) - 1, np.int64)
    for piece in range(len(piece_bounds) - 1):
        start, end = piece_bounds[piece], piece_bounds[piece + 1]
        size = end - start
        beam = np.full((1, size), size - 1, np.int64)
        totals = np.zeros(1)
        for dependent in range(size - 2, -1, -1):
            extended = np.full((len(beam), size), -np.inf)
            for entry in range(len(beam)):
                # Only the next bunsetsu and its ancestors can be reached without a crossing.
                head, previous = dependent + 1, -1
                while head != previous:
                    arc = arc_bounds[start + dependent] + head - dependent - 1
                    extended[entry, head] = totals[entry] + scores[arc]
                    head, previous = beam[entry, head], head
            flat = extended.ravel()
            kept = np.argsort(-flat)[: min(width, np.isfinite(flat).sum())]
            beam, totals = beam[kept // size], flat[kept]
            for entry in range(len(kept)):
                beam[entry, dependent] = kept[entry] % size
        for bunsetsu in range(size):
            heads[start + bunsetsu] = start + beam[0, bunsetsu]
    return heads
