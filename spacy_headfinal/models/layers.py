"""Small Thinc layers. They use only what NumpyOps and CupyOps share.

Matrix products avoid Thinc's own, which is about half as fast as NumPy's. Sizes that
depend on the training data are not Thinc dims, so loading can replace any weights. Calling a
layer's function, and not the Model, spares a short text a few percent of its time.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from thinc.api import Model, glorot_uniform_init, uniform_init

from . import kernels
from .products import affine, convolution

Tensor = Any  # a NumPy or CuPy array
type Backprop = Callable[[Any], Any]


def dropout_mask(model: Model, shape: tuple[int, ...], is_train: bool) -> Tensor | None:
    if not is_train or not (rate := model.attrs.get("dropout_rate", 0.0)):
        return None
    kept = model.ops.xp.random.randint(0, 256, shape, dtype="uint8") >= round(256 * rate)
    return kept * model.ops.xp.float32(1 / (1 - rate))


def Dense(*, relu: bool = False, dropout: bool = False) -> Model:
    """(n, inputs) to (n, outputs). Initialise with X=inputs, Y=outputs."""
    attrs = {"relu": relu, **({"dropout_rate": 0.0} if dropout else {})}
    return Model("dense", dense, init=_init_dense, params={"W": None, "b": None}, attrs=attrs)


def _init_dense(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("W", glorot_uniform_init(model.ops, (X, Y)))
    model.set_param("b", model.ops.alloc1f(Y))


def _no_backprop(dY: Tensor) -> Tensor:
    raise ValueError("there is no gradient outside training")


def _parameters(model: Model) -> dict[tuple[int, str], Tensor]:
    """By the model's id and a name. On a short text, `get_param` costs nearly what the products do."""
    return model._params._params


def dense(model: Model, X: Tensor, is_train: bool) -> tuple[Tensor, Backprop]:
    stored = _parameters(model)
    W = stored[model.id, "W"]
    Y = affine(X, W, stored[model.id, "b"], model.attrs["relu"])
    if not is_train:
        return Y, _no_backprop
    mask = dropout_mask(model, Y.shape, is_train)
    if mask is not None:
        Y *= mask
    if model.attrs["relu"]:
        mask = Y > 0 if mask is None else mask * (Y > 0)

    def backprop(dY: Tensor) -> Tensor:
        if mask is not None:
            dY = dY * mask
        model.inc_grad("W", X.T @ dY)
        model.inc_grad("b", dY.sum(axis=0))
        return dY @ W.T

    return Y, backprop


def Embeddings(spread: float = 0.0) -> Model:
    """(n, k) row numbers to the (n, width) sums of those rows. Initialise with X=rows, Y=width.

    Rows start within `spread` of zero. At zero, a rare feature adds no noise.
    """
    return Model("embeddings", embed, init=partial(_init_embeddings, spread), params={"E": None})


def _init_embeddings(spread: float, model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_param("E", uniform_init(model.ops, (X, Y), lo=-spread, hi=spread))


def embed(
    model: Model, rows: Tensor, is_train: bool, onto: Tensor = None
) -> tuple[Tensor, Backprop]:
    """The sums are added in place to `onto`, if that is given."""
    table = _parameters(model)[model.id, "E"]

    def backprop(dY: Tensor) -> None:
        d_table = model.ops.xp.zeros_like(table)
        kernels.add_to_rows(model.ops, d_table, rows, dY)
        model.inc_grad("E", d_table)

    return kernels.sum_rows(model.ops, table, rows, onto), backprop


def add_rows(model: Model, target: Tensor, rows: Tensor, values: Tensor) -> None:
    """The gradient of `target[rows]`."""
    kernels.add_to_rows(model.ops, target, rows[:, None], values)


def normalise(X: Tensor) -> tuple[Tensor, Backprop]:
    """Scale each row, in place, to a root mean square of one."""
    scale = kernels.normalise(X)

    def backprop(dY: Tensor) -> Tensor:
        return (dY - X * (dY * X).mean(axis=1, keepdims=True)) * scale

    return X, backprop


def Context(depth: int) -> Model:
    """Residual convolutions of width three over (vectors, bounds). Initialise with X=width."""
    layers = [Dense(relu=True, dropout=True) for _ in range(depth)]
    return Model("context", convolve, init=_init_context, layers=layers)


def _init_context(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize(3 * X, X)


def convolve(
    model: Model, inputs: tuple[Tensor, Tensor], is_train: bool
) -> tuple[Tensor, Backprop]:
    X, bounds = inputs
    ops: Any = model.ops
    callbacks = []
    for layer in model.layers:
        stored = _parameters(layer)
        W, bias = stored[layer.id, "W"], stored[layer.id, "b"]
        if is_train or (Y := convolution(X, W, bias, bounds)) is None:
            Y, callback = layer(ops.seq2col(X, 1, lengths=kernels.lengths(bounds)), is_train)
            Y += X
            callbacks.append(callback)
        X = Y

    def backprop(dY: Tensor) -> Tensor:
        for callback in reversed(callbacks):
            dY = dY + ops.backprop_seq2col(callback(dY), 1, lengths=kernels.lengths(bounds))
        return dY

    return X, backprop
