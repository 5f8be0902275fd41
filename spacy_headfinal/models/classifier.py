"""The network: word scores, then a score for each candidate arc, then a label for each chosen one.

Each stage needs decisions that are made from the last stage's scores, so the model's input is an
object that makes them. Training and parsing then run the same forward pass.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from spacy.tokens import Doc
from thinc.api import Model

from ..arrays import Array
from .layers import Backprop, Context, Dense, Embeddings, Tensor, add_rows, dropout_mask, normalise


class Sizes(NamedTuple):
    """What `initialize` takes as Y."""

    word_rows: int
    vector_width: int
    word_outputs: int
    arc_rows: int
    labels: int
    sample: Sequence[Doc]  # for a tok2vec to initialise itself on


class WordInput(NamedTuple):
    rows: Array  # (words, features) int32; row 0 stands for any unknown feature
    n_lexical: int  # how many leading features name the word
    vectors: Array  # (words, vector_width) int8
    lengths: Array  # (blocks,) int32
    docs: Sequence[Doc]  # those that the words are in
    tokens: Array  # (words,) each word's index among all tokens of `docs`


class ArcInput(NamedTuple):
    """All int32."""

    key_words: Array  # (bunsetsu, 3) the head word, the ending and the last word
    sizes: Array  # (bunsetsu,) in words
    conventions: Array  # (bunsetsu, 1) 0, or 1 to attach as a treebank of bare arcs would
    lengths: Array  # (sentences,) in bunsetsu
    dependents: Array  # (arcs,)
    heads: Array  # (arcs,)
    features: Array  # (arcs, features)


class Decisions(Protocol):
    words: WordInput

    def group(self, word_scores: Array) -> ArcInput | None:
        """The bunsetsu and their candidate arcs, or None to stop here."""

    def attach(self, arc_scores: Array) -> Array:
        """The head of each bunsetsu."""

    def label(self, label_scores: Array) -> None: ...


def Classifier(
    *,
    width: int,
    word_depth: int,
    bunsetsu_depth: int,
    hidden_width: int,
    word_dropout: float,
    tok2vec: Model | None = None,
) -> Model:
    """Its backward pass takes the gradients of the word, arc and label scores, as NumPy arrays."""
    layers = [
        WordEncoder(word_depth, word_dropout, tok2vec),
        Dense(),
        BunsetsuEncoder(bunsetsu_depth),
        ArcScorer(),
        Labeller(),
    ]
    return Model(
        "headfinal_classifier", _classify, init=_Initialiser(width, hidden_width), layers=layers
    )


class _Initialiser(NamedTuple):
    """Not a closure, so that the model can be pickled."""

    width: int
    hidden_width: int

    def __call__(self, model: Model, X: Any = None, Y: Any = None) -> None:
        words, word_output, bunsetsu, arcs, labels = model.layers
        words.initialize(Y, self.width)
        word_output.initialize(self.width, Y.word_outputs)
        bunsetsu.initialize(self.width)
        arcs.initialize((self.width, Y.arc_rows), self.hidden_width)
        labels.initialize(self.width, Y.labels)


def _classify(model: Model, decisions: Decisions, is_train: bool) -> tuple[None, Backprop]:
    encode_words, score_words, encode_bunsetsu, score_arcs, score_labels = model.layers
    ops: Any = model.ops
    words, back_words = encode_words(decisions.words, is_train)
    word_scores, back_word_scores = score_words(words, is_train)
    arcs = decisions.group(ops.to_numpy(word_scores))
    if arcs is not None:
        arcs = ArcInput(*map(ops.asarray, arcs))
        bunsetsu, back_bunsetsu = encode_bunsetsu((words, arcs), is_train)
        arc_scores, back_arcs = score_arcs((bunsetsu, arcs), is_train)
        heads = ops.asarray(decisions.attach(ops.to_numpy(arc_scores)), dtype="int32")
        label_scores, back_labels = score_labels((bunsetsu, heads), is_train)
        decisions.label(ops.to_numpy(label_scores))

    def backprop(gradients: tuple[Array, Array, Array]) -> None:
        d_word_scores, d_arcs, d_labels = (ops.asarray(d, dtype="float32") for d in gradients)
        d_words = back_word_scores(d_word_scores)
        d_words += back_bunsetsu(back_arcs(d_arcs) + back_labels(d_labels))
        back_words(d_words)

    return None, backprop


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
    embed, project, context, *extras = model.layers
    embed.initialize(X.word_rows, Y)
    project.initialize(X.vector_width, Y)
    context.initialize(Y)
    for extra in extras:
        extra.initialize(X.sample, Y)


def _encode_words(model: Model, words: WordInput, is_train: bool) -> tuple[Tensor, Backprop]:
    embed, project, context, *extras = model.layers
    ops: Any = model.ops
    rows = ops.asarray(words.rows)
    vectors = ops.asarray(words.vectors).astype("float32")
    vectors *= 1 / 127
    if is_train and model.attrs["dropout_rate"]:
        # Hiding a word's identity teaches the model to cope with unknown words.
        kept = ops.xp.random.random((len(rows), words.n_lexical + 1)) >= model.attrs["word_dropout"]
        rows = rows.copy()
        rows[:, : words.n_lexical] *= kept[:, 1:]
        vectors *= kept[:, :1]
    X, back_embed = embed(rows, is_train)
    projected, back_project = project(vectors, is_train)
    X += projected
    callbacks = [back_embed, back_project]
    for extra in extras:
        added, callback = extra(words, is_train)
        X += added
        callbacks.append(callback)
    X, back_normalise = normalise(model, X)
    mask = dropout_mask(model, X.shape, is_train)
    Y, back_context = context(
        (X if mask is None else X * mask, ops.asarray(words.lengths)), is_train
    )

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
    width = words.shape[1]
    keys = words.take(arcs.key_words.ravel(), axis=0).reshape(-1, 3 * width)
    X, back_mix = mix(ops.xp.hstack((keys, ops.reduce_mean(words, arcs.sizes))), is_train)
    shift, back_convention = convention(arcs.conventions, is_train)
    X += shift
    Y, back_context = context((X, arcs.lengths), is_train)

    def backprop(dY: Tensor) -> Tensor:
        dX = back_context(dY)
        back_convention(dX)
        d_parts = back_mix(dX)
        d_words = ops.backprop_reduce_mean(ops.as_contig(d_parts[:, 3 * width :]), arcs.sizes)
        add_rows(model, d_words, arcs.key_words.ravel(), d_parts[:, : 3 * width].reshape(-1, width))
        return d_words

    return Y, backprop


def ArcScorer() -> Model:
    """(bunsetsu vectors, ArcInput) to (arcs,).

    The hidden layer adds the two ends, their product (which can see that two conjuncts are
    alike), and what lies between them.
    """
    layers = [Dense(), Dense(), Embeddings(), Dense()]
    return Model("arc_scorer", _score_arcs, init=_init_arc_scorer, layers=layers)


def _init_arc_scorer(model: Model, X: Any = None, Y: Any = None) -> None:
    (width, rows), (as_dependent, as_head, between, output) = X, model.layers
    as_dependent.initialize(width, 2 * Y)
    as_head.initialize(width, 2 * Y)
    between.initialize(rows, Y)
    output.initialize(Y, 1)


def _score_arcs(
    model: Model, inputs: tuple[Tensor, ArcInput], is_train: bool
) -> tuple[Tensor, Backprop]:
    (bunsetsu, arcs), (as_dependent, as_head, between, output) = inputs, model.layers
    xp: Any = model.ops.xp
    dependents, back_dependents = as_dependent(bunsetsu, is_train)
    heads, back_heads = as_head(bunsetsu, is_train)
    hidden, back_between = between(arcs.features, is_train)
    half = hidden.shape[1]
    left, right = dependents[:, half:][arcs.dependents], heads[:, half:][arcs.heads]
    hidden += left * right
    hidden += dependents[:, :half][arcs.dependents]
    hidden += heads[:, :half][arcs.heads]
    xp.maximum(hidden, 0, out=hidden)
    scores, back_output = output(hidden, is_train)

    def backprop(d_scores: Tensor) -> Tensor:
        d_hidden = back_output(d_scores[:, None]) * (hidden > 0)
        back_between(d_hidden)
        d_dependents, d_heads = xp.zeros_like(dependents), xp.zeros_like(heads)
        add_rows(model, d_dependents, arcs.dependents, xp.hstack((d_hidden, d_hidden * right)))
        add_rows(model, d_heads, arcs.heads, xp.hstack((d_hidden, d_hidden * left)))
        return back_dependents(d_dependents) + back_heads(d_heads)

    return scores[:, 0], backprop


def Labeller() -> Model:
    """(bunsetsu vectors, heads) to (bunsetsu, labels)."""
    layers = [Dense(relu=True, dropout=True), Dense()]
    return Model("labeller", _score_labels, init=_init_labeller, layers=layers)


def _init_labeller(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(2 * X, X)
    model.layers[1].initialize(X, Y)


def _score_labels(
    model: Model, inputs: tuple[Tensor, Tensor], is_train: bool
) -> tuple[Tensor, Backprop]:
    (bunsetsu, heads), (mix, output) = inputs, model.layers
    hidden, back_mix = mix(model.ops.xp.hstack((bunsetsu, bunsetsu[heads])), is_train)
    scores, back_output = output(hidden, is_train)

    def backprop(d_scores: Tensor) -> Tensor:
        d_own, d_head = model.ops.xp.hsplit(back_mix(back_output(d_scores)), 2)
        d_bunsetsu = d_own.copy()
        add_rows(model, d_bunsetsu, heads, d_head)
        return d_bunsetsu

    return scores, backprop
