"""From words to vectors in context."""

from typing import Any

from thinc.api import Model

from ..arrays import distinct
from . import kernels
from .inputs import WordInput
from .layers import (
    Backprop,
    Context,
    Dense,
    Embeddings,
    Tensor,
    convolve,
    dense,
    dropout_mask,
    embed,
    normalise,
)

# Among more words than this, it pays to embed each type once.
_FEW_WORDS = 100


def WordEncoder(depth: int, word_dropout: float, tok2vec: Model | None) -> Model:
    """WordInput to (words, width). A tok2vec's output is added to our own embeddings."""
    return Model(
        "word_encoder",
        _encode_words,
        init=_init_word_encoder,
        layers=[
            Embeddings(),
            Dense(),
            Context(depth),
            *([TokenVectors(tok2vec)] if tok2vec else []),
        ],
        attrs={"dropout_rate": 0.0, "word_dropout": word_dropout},
    )


def _init_word_encoder(model: Model, X: Any = None, Y: Any = None) -> None:
    embeddings, project, context, *extras = model.layers
    embeddings.initialize(X.word_rows, Y)
    project.initialize(X.vector_width, Y)
    context.initialize(Y)
    for extra in extras:
        extra.initialize(X.sample, Y)


def _encode_words(model: Model, words: WordInput, is_train: bool) -> tuple[Tensor, Backprop]:
    embeddings, project, context, *extras = model.layers
    ops: Any = model.ops
    types, places = words.types, None
    if len(types) > _FEW_WORDS and not is_train and not extras:
        types, places = distinct(types)
    rows = ops.asarray(words.rows.take(types, 0))
    vectors = kernels.from_bytes(ops.asarray(words.vectors.take(words.vector_rows[types], 0)))
    if is_train and model.attrs["dropout_rate"]:
        # Hiding a word's identity teaches the model to cope with unknown words.
        kept = ops.xp.random.random((len(rows), words.n_lexical + 1)) >= model.attrs["word_dropout"]
        rows[:, : words.n_lexical] *= kept[:, 1:]
        vectors *= kept[:, :1]
    X, back_embed = embed(embeddings, rows, is_train)
    projected, back_project = dense(project, vectors, is_train)
    X += projected
    callbacks = [back_embed, back_project]
    for extra in extras:
        added, callback = extra(words, is_train)
        X += added
        callbacks.append(callback)
    X, back_normalise = normalise(X)
    if places is not None:
        X = X.take(ops.asarray(places), 0)
    mask = dropout_mask(model, X.shape, is_train)
    inputs = X if mask is None else X * mask, ops.asarray(words.bounds)
    Y, back_context = convolve(context, inputs, is_train)

    def backprop(dY: Tensor) -> None:
        dX = back_context(dY)
        dX = back_normalise(dX if mask is None else dX * mask)
        for callback in callbacks:
            callback(dX)

    return Y, backprop


def TokenVectors(tok2vec: Model) -> Model:
    """WordInput to (words, width), through any layer from Docs to an array for each."""
    return Model(
        "token_vectors", _token_vectors, init=_init_token_vectors, layers=[tok2vec, Dense()]
    )


def _init_token_vectors(model: Model, X: Any = None, Y: Any = None) -> None:
    tok2vec, project = model.layers
    tok2vec.initialize(X=X)
    project.initialize(tok2vec.predict(X)[0].shape[1], Y)


def _token_vectors(model: Model, words: WordInput, is_train: bool) -> tuple[Tensor, Backprop]:
    tok2vec, project = model.layers
    ops: Any = model.ops
    for_each_doc, back_tok2vec = tok2vec(words.docs, is_train)
    vectors, tokens = (
        ops.flatten([ops.asarray(array) for array in for_each_doc]),
        ops.asarray(words.tokens),
    )
    Y, back_project = project(vectors[tokens], is_train)

    def backprop(dY: Tensor) -> None:
        d_vectors = ops.xp.zeros_like(vectors)
        d_vectors[tokens] = back_project(dY)
        back_tok2vec(ops.unflatten(d_vectors, [len(doc) for doc in words.docs]))

    return Y, backprop
