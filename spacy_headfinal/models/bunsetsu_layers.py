"""From word vectors to bunsetsu vectors, and from those to the scores of arcs and labels."""

from typing import Any

from thinc.api import Model

from . import kernels
from .inputs import ArcInput, WordInput
from .layers import Backprop, Context, Dense, Embeddings, Tensor, add_rows, convolve, dense, embed

_SIBLING_SHARE = 0.5  # keeps their sum near the size of one vector


def BunsetsuEncoder(depth: int) -> Model:
    """(word vectors, ArcInput) to (bunsetsu, width), from three key words and the mean."""
    layers = [Dense(dropout=True), Context(depth), Embeddings()]
    return Model("bunsetsu_encoder", _encode_bunsetsu, init=_init_bunsetsu_encoder, layers=layers)


def _init_bunsetsu_encoder(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(4 * X, X)
    model.layers[1].initialize(X)
    model.layers[2].initialize(2, X)


def _encode_bunsetsu(
    model: Model, inputs: tuple[Tensor, ArcInput], is_train: bool
) -> tuple[Tensor, Backprop]:
    (words, arcs), (mix, context, convention) = inputs, model.layers
    ops: Any = model.ops
    X, back_mix = dense(mix, kernels.summarise(ops, words, arcs.key_words, arcs.bounds), is_train)
    X, back_convention = embed(convention, arcs.conventions, is_train, X)
    Y, back_context = convolve(context, (X, arcs.piece_bounds), is_train)

    def backprop(dY: Tensor) -> Tensor:
        dX = back_context(dY)
        back_convention(dX)
        d_parts, width, sizes = back_mix(dX), words.shape[1], kernels.lengths(arcs.bounds)
        d_words = ops.backprop_reduce_mean(ops.as_contig(d_parts[:, 3 * width :]), sizes)
        add_rows(model, d_words, arcs.key_words.ravel(), d_parts[:, : 3 * width].reshape(-1, width))
        return d_words

    return Y, backprop


def ArcScorer() -> Model:
    """(bunsetsu vectors, ArcInput, WordInput) to (arcs,).

    The hidden layer adds the two ends, their product (which can see that two conjuncts are
    alike), and what lies between them.
    """
    layers = [Dense(), Dense(), Embeddings(), Dense()]
    return Model("arc_scorer", _score_arcs, init=_init_arc_scorer, layers=layers)


def _init_arc_scorer(model: Model, X: Any = None, Y: Any = None) -> None:
    (width, sizes), (as_dependent, as_head, between, output) = X, model.layers
    as_dependent.initialize(width, 2 * Y)
    as_head.initialize(width, 2 * Y)
    between.initialize(sizes.arc_rows, Y)
    output.initialize(Y, 1)


def _score_arcs(
    model: Model, inputs: tuple[Tensor, ArcInput, WordInput], is_train: bool
) -> tuple[Tensor, Backprop]:
    (bunsetsu, arcs, _), (as_dependent, as_head, between, output) = inputs, model.layers
    dependents, back_dependents = dense(as_dependent, bunsetsu, is_train)
    heads, back_heads = dense(as_head, bunsetsu, is_train)
    hidden, back_between = embed(between, arcs.features, is_train)
    kernels.add_pairs(hidden, dependents, heads, arcs.dependents, arcs.heads)
    scores, back_output = dense(output, hidden, is_train)

    def backprop(d_scores: Tensor) -> Tensor:
        xp: Any = model.ops.xp
        d_hidden = back_output(d_scores[:, None]) * (hidden > 0)
        back_between(d_hidden)
        d_dependents, d_heads = xp.zeros_like(dependents), xp.zeros_like(heads)
        half = hidden.shape[1]
        left, right = dependents[arcs.dependents, half:], heads[arcs.heads, half:]
        add_rows(model, d_dependents, arcs.dependents, xp.hstack((d_hidden, d_hidden * right)))
        add_rows(model, d_heads, arcs.heads, xp.hstack((d_hidden, d_hidden * left)))
        return back_dependents(d_dependents) + back_heads(d_heads)

    return scores[:, 0], backprop


def Labeller() -> Model:
    """(bunsetsu vectors, heads) to (bunsetsu, labels).

    It reads an arc's two ends and the sum of the head's other dependents, since a predicate
    seldom has two subjects or two objects.
    """
    layers = [Dense(relu=True, dropout=True), Dense()]
    return Model("labeller", _score_labels, init=_init_labeller, layers=layers)


def _init_labeller(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(3 * X, X)
    model.layers[1].initialize(X, Y)


def _score_labels(
    model: Model, inputs: tuple[Tensor, Tensor], is_train: bool
) -> tuple[Tensor, Backprop]:
    (bunsetsu, heads), (mix, output) = inputs, model.layers
    ops: Any = model.ops
    hidden, back_mix = dense(
        mix, kernels.with_relatives(ops, bunsetsu, heads, _SIBLING_SHARE), is_train
    )
    scores, back_output = dense(output, hidden, is_train)

    def backprop(d_scores: Tensor) -> Tensor:
        d_own, d_head, d_siblings = ops.xp.hsplit(back_mix(back_output(d_scores)), 3)
        has_head = (heads != ops.xp.arange(len(heads)))[:, None]
        d_bunsetsu = d_own + _SIBLING_SHARE * kernels.sum_others(ops, d_siblings, heads) * has_head
        add_rows(model, d_bunsetsu, heads, d_head)
        return d_bunsetsu

    return scores, backprop
