"""The network: word scores, then a score for each candidate arc, then a label for each chosen one.

Each stage needs decisions that are made from the last stage's scores, so the model's input is an
object that makes them. Training and parsing then run the same forward pass.
"""

from functools import partial
from typing import Any

from thinc.api import Model

from ..arrays import Array
from .bunsetsu_layers import ArcScorer, BunsetsuEncoder, Labeller
from .inputs import ArcInput, Decisions
from .layers import Backprop, Dense
from .products import aligned
from .word_encoder import WordEncoder

_ARC_SCORER, _LABELLER = 3, 4  # their places among the layers


def Classifier(
    *,
    width: int,
    word_depth: int,
    bunsetsu_depth: int,
    hidden_width: int,
    word_dropout: float,
    tok2vec: Model | None = None,
    arc_scorer: Model | None = None,
) -> Model:
    """Its backward pass takes the gradients of the word, arc and label scores, as NumPy arrays."""
    layers = [
        WordEncoder(word_depth, word_dropout, tok2vec),
        Dense(),
        BunsetsuEncoder(bunsetsu_depth),
        arc_scorer or ArcScorer(),
        Labeller(),
    ]
    return Model(
        "headfinal_classifier",
        classify,
        init=partial(_initialise, width, hidden_width),
        layers=layers,
        attrs={"width": width},
    )


def _initialise(width: int, hidden_width: int, model: Model, X: Any = None, Y: Any = None) -> None:
    words, word_output, bunsetsu, arcs, labels = model.layers
    words.initialize(Y, width)
    word_output.initialize(width, Y.word_outputs)
    bunsetsu.initialize(width)
    arcs.initialize((width, Y), hidden_width)
    labels.initialize(width, Y.labels)


def classify(model: Model, decisions: Decisions, is_train: bool) -> tuple[None, Backprop]:
    encode_words, score_words, encode_bunsetsu, score_arcs, score_labels = model.layers
    ops: Any = model.ops
    words, back_words = encode_words(decisions.words, is_train)
    word_scores, back_word_scores = score_words(words, is_train)
    arcs = decisions.group(ops.to_numpy(word_scores))
    if arcs is not None:
        arcs = arcs if ops.device_type == "cpu" else ArcInput(*map(ops.asarray, arcs))
        bunsetsu, back_bunsetsu = encode_bunsetsu((words, arcs), is_train)
        arc_scores, back_arcs = score_arcs((bunsetsu, arcs, decisions.words), is_train)
        heads = ops.asarray(decisions.attach(ops.to_numpy(arc_scores)))
        label_scores, back_labels = score_labels((bunsetsu, heads), is_train)
        decisions.label(ops.to_numpy(label_scores))

    def backprop(gradients: tuple[Array, Array, Array]) -> None:
        d_word_scores, d_arcs, d_labels = (ops.asarray(d, dtype="float32") for d in gradients)
        d_words = back_word_scores(d_word_scores)
        d_words += back_bunsetsu(back_arcs(d_arcs) + back_labels(d_labels))
        back_words(d_words)

    return None, backprop


def scale_arc_scores(model: Model, factor: float) -> None:
    """Sharpen or soften the probabilities of arcs. The best tree stays the same."""
    scorer = model.layers[_ARC_SCORER]
    if is_local(model):
        raise ValueError("a locally normalised arc scorer cannot be rescaled")
    for member in scorer.layers if scorer.name == "members" else [scorer]:
        output = member.layers[-1]
        for name in output.param_names:
            output.set_param(name, output.get_param(name) * factor)


def select_word_rows(word_encoder: Model, rows: Array) -> None:
    """Rearrange its embeddings for another list of features."""
    embeddings: Any = word_encoder.layers[0]
    embeddings.set_param("E", embeddings.get_param("E")[embeddings.ops.asarray(rows)])


def widen(model: Model, arc_rows: int) -> None:
    """Give a model that reads neither coordination nor siblings zero weights for them."""
    xp: Any = model.ops.xp

    def pad(layer: Model, name: str, rows: int) -> None:
        weights = layer.get_param(name)
        layer.set_param(name, xp.pad(weights, ((0, rows - len(weights)), (0, 0))))

    mix: Any = model.layers[_LABELLER].layers[0]
    pad(mix, "W", 3 * mix.get_param("W").shape[1])
    if not is_local(model):
        pad(model.layers[_ARC_SCORER].layers[2], "E", arc_rows)


def align_weights(model: Model) -> None:
    for layer in model.walk():
        if layer.name in ("dense", "embeddings") and layer.ops.device_type == "cpu":
            for name in layer.param_names:
                layer.set_param(name, aligned(layer.get_param(name)))


def is_local(model: Model) -> bool:
    """Whether the arc scorer is a published one.

    Those read the further word features, and give each bunsetsu's candidates log probabilities.
    """
    return model.layers[_ARC_SCORER].attrs.get("is_local", False)


def reads_docs(model: Model) -> bool:
    """Whether it has a tok2vec, which takes Docs."""
    return any(node.name == "token_vectors" for node in model.walk())
