"""A linear model over hashed features that picks one of several options, trained by AdaGrad."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, compiled
from .features import pack_weights, unpack_weights

_RATE = 0.1


class Exercise(NamedTuple):
    """Choices to learn from: `right[n]` is the best option from `bounds[n]` to `bounds[n + 1]`."""

    features: Array
    bounds: Array
    right: Array
    priors: Array  # a head start for each option

    def part(self, start: int, end: int) -> Exercise:
        first, last = self.bounds[start], self.bounds[end]
        bounds, right = self.bounds[start : end + 1] - first, self.right[start:end] - first
        return Exercise(self.features[first:last], bounds, right, self.priors[first:last])


class Ranker:
    """With `hinge` it is a multi-class support vector machine, and otherwise log-linear."""

    def __init__(self, bits: int, *, hinge: bool) -> None:
        self.hinge = hinge
        self.weights = np.zeros(1 << bits, np.float32)
        self._squares: Array | None = None

    def score(self, features: Array) -> Array:
        """features: (options, k) indices of weights."""
        return _score(self.weights, features)

    def update(self, exercise: Exercise) -> float:
        if self._squares is None:
            self._squares = np.ones_like(self.weights)
        return _update(self.weights, self._squares, *exercise, self.hinge)

    def dump(self) -> dict[str, Any]:
        return pack_weights(self.weights)

    def restore(self, content: dict[str, Any]) -> None:
        self.weights, self._squares = unpack_weights(content, len(self.weights)), None


@compiled
def _score(weights: Array, features: Array) -> Array:
    scores = np.zeros(len(features), np.float64)
    for option in range(len(features)):
        total = np.float32(0)
        for column in range(features.shape[1]):
            total += weights[np.uint32(features[option, column])]
        scores[option] = total
    return scores


@compiled
def _update(
    weights: Array,
    squares: Array,
    features: Array,
    bounds: Array,
    right: Array,
    priors: Array,
    hinge: bool,
) -> float:
    loss = 0.0
    for choice in range(len(right)):
        start, end = bounds[choice], bounds[choice + 1]
        own = right[choice] - start
        scores = _score(weights, features[start:end]) + priors[start:end]
        if hinge:
            scores[own] -= 1.0
            gradients = np.zeros(end - start)
            gradients[scores.argmax()] = 1.0
            loss += scores.max() - scores[own]
        else:
            gradients = np.exp(scores - scores.max())
            gradients /= gradients.sum()
            loss -= math.log(max(gradients[own], 1e-9))
        gradients[own] -= 1.0
        for option in range(end - start):
            gradient = gradients[option]
            if abs(gradient) > 1e-3:
                for feature in features[start + option]:
                    squares[feature] += gradient * gradient
                    weights[feature] -= _RATE * gradient / math.sqrt(squares[feature])
    return loss


def best_options(scores: Array, bounds: Array) -> Array:
    """The index of the highest score in each run. No run may be empty."""
    runs = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
    return np.lexsort((-scores, runs))[bounds[:-1]]
