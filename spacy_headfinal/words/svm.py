"""A linear support vector machine over binary features, fitted by dual coordinate descent."""

import numpy as np

from ..arrays import Array, compiled


def fit_svm(features: Array, signs: Array, start: Array, *, cost: float, epochs: int = 20) -> Array:
    """Weights that minimise squared hinge loss, plus their squared distance from `start`.

    features: (examples, k) indices of weights. signs: (examples,) +1 or -1.
    """
    weights = start.copy()
    duals = np.zeros(len(signs), np.float32)
    random = np.random.default_rng(0)
    for _ in range(epochs):
        _descend(weights, duals, features, signs, random.permutation(len(signs)), 0.5 / cost)
    return weights


@compiled
def _descend(
    weights: Array, duals: Array, features: Array, signs: Array, order: Array, ridge: float
) -> None:
    for example in order:
        score = 0.0
        for feature in features[example]:
            score += weights[feature]
        gradient = signs[example] * score - 1.0 + ridge * duals[example]
        step = max(-duals[example], -gradient / (features.shape[1] + ridge))
        if step:
            duals[example] += step
            for feature in features[example]:
                weights[feature] += step * signs[example]
