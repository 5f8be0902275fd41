"""The arc scorers of Kanayama et al. (2018): their network, and their logistic regression.

Both choose among at most three candidates, from the head word and the form word of each bunsetsu
alone. They ignore the encoder's vectors, and give log probabilities.
"""

from itertools import combinations
from typing import Any, NamedTuple

from thinc.api import Model

from ..kinds import COMMA, FUNCTION, TOPIC
from .inputs import ArcInput, WordInput
from .layers import Backprop, Dense, Embeddings, Tensor

WORD_WIDTH, TAG_WIDTH, BETWEEN_WIDTH, HIDDEN_WIDTH = 100, 50, 10, 200
_UNIT_WIDTH = 2 * (WORD_WIDTH + TAG_WIDTH) + 3 * BETWEEN_WIDTH
# Counts stop at 5 and distances at 10. The row after each feature's last is the modifier's own,
# which has nothing between it and itself.
_BETWEEN_SIZES = (6, 6, 10)
_HASHED_ROWS = 1 << 18

type Inputs = tuple[Tensor, ArcInput, WordInput]


class _Attributes(NamedTuple):
    words: Tensor  # (bunsetsu, 2) of the head word and the form word
    tags: Tensor  # (bunsetsu, 2) each with whether the bunsetsu has a comma
    between: Tensor  # (arcs, 3) topic markers, commas and distance
    ranks: Tensor  # (arcs,) among the dependent's candidates
    counts: Tensor  # (arcs,) of the dependent's candidates


def _attributes(model: Model, arcs: ArcInput, words: WordInput) -> _Attributes:
    xp: Any = model.ops.xp
    keys = arcs.key_words[:, :2]
    further_rows = xp.asarray(words.further_rows[words.types])
    rows = further_rows[keys] - xp.asarray(model.attrs["first_rows"]) + 1
    surfaces, tags = xp.maximum(rows[..., 0], 0), xp.maximum(rows[..., 1], 0)
    if not model.attrs["content_words"]:
        surfaces *= xp.asarray(words.kinds)[keys] & FUNCTION != 0
    commas = (arcs.kinds & COMMA != 0) & model.attrs["commas"]
    between = [
        xp.minimum(running[arcs.heads - 1] - running[arcs.dependents], 5)
        for running in ((arcs.kinds & TOPIC != 0).cumsum(), commas.cumsum())
    ] + [xp.minimum(arcs.heads - arcs.dependents, 10) - 1]
    first = xp.searchsorted(arcs.dependents, arcs.dependents)
    counts = xp.searchsorted(arcs.dependents, arcs.dependents, side="right") - first
    if len(counts) and int(counts.max()) > 3:
        raise ValueError("the published arc scorers need three_candidates = true")
    ranks = xp.arange(len(first)) - first
    return _Attributes(
        surfaces, 2 * tags + commas[:, None], xp.stack(between, axis=1), ranks, counts
    )


def _log_softmax(xp: Any, logits: Tensor) -> tuple[Tensor, Backprop]:
    shifted = logits - logits.max(axis=1, keepdims=True)
    logs = shifted - xp.log(xp.exp(shifted).sum(axis=1, keepdims=True))
    return logs, lambda d_logs: d_logs - xp.exp(logs) * d_logs.sum(axis=1, keepdims=True)


def _choose(model: Model, inputs: Inputs, is_train: bool) -> tuple[Tensor, Backprop]:
    """Runs the model's `score` for the bunsetsu with two candidates, then for those with three."""
    bunsetsu, arcs, words = inputs
    xp: Any = model.ops.xp
    attributes = _attributes(model, arcs, words)
    scores = xp.zeros(len(arcs.heads), "float32")
    callbacks = []
    for count in (2, 3):
        own_arcs = (attributes.counts == count).nonzero()[0].reshape(-1, count)
        if len(own_arcs):
            units = xp.hstack((arcs.dependents[own_arcs[:, :1]], arcs.heads[own_arcs]))
            logits, back_score = _SCORERS[model.name](model, attributes, units, own_arcs, is_train)
            scores[own_arcs], back_softmax = _log_softmax(xp, logits)
            callbacks.append((own_arcs, back_softmax, back_score))

    def backprop(d_scores: Tensor) -> Tensor:
        for own_arcs, back_softmax, back_score in callbacks:
            back_score(back_softmax(d_scores[own_arcs]))
        return xp.zeros_like(bunsetsu)

    return scores, backprop


def _scorer(
    name: str, layers: list[Model], init: Any, *, content_words: bool, commas: bool
) -> Model:
    attrs = {
        "is_local": True,
        "first_rows": [0, 0],
        "content_words": content_words,
        "commas": commas,
    }
    return Model(name, _choose, init=init, layers=layers, attrs=attrs)


def TripletQuadruplet(*, content_words: bool, commas: bool) -> Model:
    """Sections 3 and 4.1. The two switches are the ablations of Table 4."""
    networks = [layer for _ in range(2) for layer in (Dense(relu=True, dropout=True), Dense())]
    layers = [*(Embeddings(spread=0.1) for _ in range(3)), *networks]
    return _scorer(
        "triplet_quadruplet", layers, _init_network, content_words=content_words, commas=commas
    )


def _init_network(model: Model, X: Any = None, Y: Any = None) -> None:
    surfaces, tags = X[1].further_rows
    model.attrs["first_rows"] = [surfaces.start, tags.start]
    model.layers[0].initialize(len(surfaces) + 1, WORD_WIDTH)
    model.layers[1].initialize(2 * (len(tags) + 1), TAG_WIDTH)
    model.layers[2].initialize(sum(_BETWEEN_SIZES) + 3, BETWEEN_WIDTH)
    for count in (2, 3):
        hidden, output = _network(model, count)
        hidden.initialize((1 + count) * _UNIT_WIDTH, HIDDEN_WIDTH)
        output.initialize(HIDDEN_WIDTH, count)


def _network(model: Model, count: int) -> list[Model]:
    return model.layers[2 * count - 1 : 2 * count + 1]


def _score_by_network(
    model: Model, attributes: _Attributes, units: Tensor, own_arcs: Tensor, is_train: bool
) -> tuple[Tensor, Backprop]:
    xp: Any = model.ops.xp
    size, count = own_arcs.shape
    sizes = xp.asarray(_BETWEEN_SIZES)
    between = xp.concatenate(
        (xp.broadcast_to(sizes, (size, 1, 3)), attributes.between[own_arcs]), axis=1
    )
    rows = (
        attributes.words[units],
        attributes.tags[units],
        between + (sizes + 1).cumsum() - sizes - 1,
    )
    parts = [
        embed(ids.reshape(-1, 1).astype("int32"), is_train)
        for embed, ids in zip(model.layers, rows)
    ]
    blocks = [vectors.reshape(size, -1) for vectors, _ in parts]
    hidden, output = _network(model, count)
    activations, back_hidden = hidden(xp.hstack(blocks), is_train)
    logits, back_output = output(activations, is_train)

    def backprop(d_logits: Tensor) -> None:
        d_input = back_hidden(back_output(d_logits))
        start = 0
        for block, (vectors, back_embed) in zip(blocks, parts):
            back_embed(d_input[:, start : start + block.shape[1]].reshape(vectors.shape))
            start += block.shape[1]

    return logits, backprop


def LogisticRegression() -> Model:
    """The baseline of Table 3: the same attributes as binary features, alone and combined."""
    return _scorer(
        "logistic_regression", [Embeddings()], _init_regression, content_words=True, commas=True
    )


def _init_regression(model: Model, X: Any = None, Y: Any = None) -> None:
    model.attrs["first_rows"] = [rows.start for rows in X[1].further_rows]
    model.layers[0].initialize(_HASHED_ROWS, 1)


def _score_by_regression(
    model: Model, attributes: _Attributes, units: Tensor, own_arcs: Tensor, is_train: bool
) -> tuple[Tensor, Backprop]:
    xp: Any = model.ops.xp
    size, count = own_arcs.shape
    modifiers, heads = units[:, :1].repeat(count, axis=1), units[:, 1:]
    place = attributes.ranks[own_arcs] + 3 * count
    form_word, form_tag = attributes.words[modifiers, 1], attributes.tags[modifiers, 1]
    of_candidate = [
        place,
        *(values[heads, key] for values in (attributes.words, attributes.tags) for key in (0, 1)),
        *(attributes.between[own_arcs, column] for column in range(3)),
    ]
    products = [
        *combinations(of_candidate, 1),
        *combinations(of_candidate[:1] + of_candidate[2:], 2),
    ]
    templates = [
        (*side, *product) for side in ((), (form_word,), (form_tag,)) for product in products
    ]
    templates += [(attributes.tags[modifiers, 0], form_word, value) for value in of_candidate]
    features = xp.empty((size * count, len(templates)), "int32")
    for number, template in enumerate(templates):
        mixed = xp.full((size, count), number + 1, "uint64")
        for values in template:
            mixed = (mixed * xp.uint64(0x9E3779B97F4A7C15)) ^ values.astype("uint64")
        features[:, number] = ((mixed * xp.uint64(0xD6E8FEB86659FD93)) >> xp.uint64(46)).ravel()
    logits, back_weights = model.layers[0](features, is_train)
    return logits.reshape(size, count), lambda d_logits: back_weights(d_logits.reshape(-1, 1))


_SCORERS = {"triplet_quadruplet": _score_by_network, "logistic_regression": _score_by_regression}
