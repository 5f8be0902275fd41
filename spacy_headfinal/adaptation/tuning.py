"""Teaches a trained parser new arcs without its old training data, and without forgetting."""

import os
import random
from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, minibatch_by_words
from spacy.util import fix_random_seed
from thinc.api import Adam, set_dropout_rate

from ..pipeline.explain import find_parser
from ..pipeline.given import make_one_sentence
from ..pipeline.gold import has_bare_arcs

G = lambda k, d: float(os.environ.get(k, d))
_EPOCHS = int(G("EP", 8))
_FEWEST_STEPS = 40
_WORDS_IN_BATCH = 400
_RATE = G("LR", 0.001)
_DROPOUT = G("DR", 0.2)
# After each step, every weight moves this share of the way back to where it started.
_PULL_BACK = G("PB", 0.003)


def tune_parser(nlp: Language, golds: Sequence[Doc]) -> None:
    """Each Doc is one sentence, whose tree may be partial or have bare arcs."""
    name, parser = find_parser(nlp)
    parser.loaded  # noqa: B018  (the weights are read at first need)
    inputs = (make_one_sentence(nlp.make_doc(gold.text)) for gold in golds)
    docs = nlp.pipe(inputs, disable=nlp.pipe_names[nlp.pipe_names.index(name) :])
    examples = list(map(Example, docs, golds))
    # With arcs alone to go by, any other layer would drift away from what nothing now teaches it.
    layers = (
        [parser.model.layers[int(i)] for i in os.environ.get("LY", "3")]
        if all(map(has_bare_arcs, golds))
        else [parser.model]
    )
    nodes = [node for layer in layers for node in layer.walk()]
    weights = [
        (node, key, node.get_param(key).copy()) for node in nodes for key in node.param_names
    ]
    fix_random_seed(0)
    set_dropout_rate(parser.model, _DROPOUT)
    batches = []
    while len(batches) < _FEWEST_STEPS or sum(map(len, batches)) < _EPOCHS * len(examples):
        batches += minibatch_by_words(random.sample(examples, len(examples)), _WORDS_IN_BATCH)
    optimizer = Adam(_RATE, L2=0.0, use_averages=False)
    for step, batch in enumerate(batches):
        lesson = parser.make_lesson(batch)
        if lesson is None:
            continue
        # These arcs are how the user wants the pipeline to attach, whatever their convention.
        lesson.targets = lesson.targets._replace(is_bare=np.zeros_like(lesson.targets.is_bare))
        parser.model.begin_update(lesson)[1](lesson.gradients)
        optimizer.learn_rate = _RATE * (1 - step / len(batches))
        for layer in layers:
            layer.finish_update(optimizer)
        for node, key, original in weights:
            current = node.get_param(key)
            current += _PULL_BACK * (1 - step / len(batches)) * (original - current)
    for node in parser.model.walk():
        for key in node.grad_names:
            node.get_grad(key).fill(0)
