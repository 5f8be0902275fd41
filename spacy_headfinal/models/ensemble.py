"""Several classifiers that decide as one, on the mean of their scores.

It has a classifier's five stages. The members' vectors go from stage to stage side by side.
"""

from functools import partial
from typing import Any

from thinc.api import Model

from ..arrays import offsets
from .classifier import classify, is_local
from .layers import Backprop, Tensor

_GIVES_VECTORS = (True, False, True, False, False)  # of each stage; the others give scores


def Ensemble(*members: Model) -> Model:
    if not members or any(is_local(m) or "width" not in m.attrs for m in members):
        raise ValueError("an ensemble takes classifiers that have the default arc scorer")
    edges = offsets([member.attrs["width"] for member in members]).tolist()
    parts = list(map(slice, edges, edges[1:]))
    stages: list[Model] = [
        Model("members", partial(_run_members, parts, gives_vectors), layers=list(layers))
        for gives_vectors, *layers in zip(_GIVES_VECTORS, *(member.layers for member in members))
    ]
    return Model("headfinal_ensemble", classify, init=partial(_initialise, members), layers=stages)


def _initialise(members: tuple[Model, ...], model: Model, X: Any = None, Y: Any = None) -> None:
    for member in members:
        member.initialize(Y=Y)


def _run_members(
    parts: list[slice], gives_vectors: bool, model: Model, inputs: Any, is_train: bool
) -> tuple[Tensor, Backprop]:
    xp: Any = model.ops.xp

    def share(given: Any, part: slice) -> Any:
        if type(given) is tuple:  # vectors, then what all members read
            return share(given[0], part), *given[1:]
        return xp.ascontiguousarray(given[:, part]) if isinstance(given, xp.ndarray) else given

    results = [layer(share(inputs, part), is_train) for layer, part in zip(model.layers, parts)]
    outputs, callbacks = zip(*results)

    def backprop(dY: Tensor) -> Tensor | None:
        gradients = [
            callback(share(dY, part) if gives_vectors else dY / len(parts))
            for callback, part in zip(callbacks, parts)
        ]
        return None if gradients[0] is None else xp.hstack(gradients)

    return xp.hstack(outputs) if gives_vectors else sum(outputs) / len(parts), backprop
