"""Makes one ensemble of the trained parsers of two pipelines."""

from typing import Any

import numpy as np
from spacy.language import Language

from ..models.classifier import select_word_rows
from .explain import find_parser
from .weights import Inventory


def combine(nlp: Language, other: Language) -> None:
    """Change `nlp`, which keeps its tokenizer, settings and rules, to consult `other` as well."""
    (name, first), (other_name, second) = find_parser(nlp), find_parser(other)
    (own, grammar, _), theirs = first.loaded, second.loaded.inventory
    if own.labels != theirs.labels or own.vectors.to_bytes() != theirs.vectors.to_bytes():
        raise ValueError("parsers can be combined only if their labels and vectors are the same")
    if second.reads_docs:
        raise ValueError("only the first of the parsers to combine may have a tok2vec")
    config = nlp.config.interpolate()["components"][name]
    models = config["model"], other.config.interpolate()["components"][other_name]["model"]
    config["model"] = {"@architectures": "headfinal.Ensemble.v1", "*": dict(zip("ab", models))}
    config["weights"] = None
    both: Any = nlp.replace_pipe(name, config.pop("factory"), config=config)
    features = list(dict.fromkeys(own.features + theirs.features))
    for number, (parser, inventory) in enumerate(((first, own), (second, theirs))):
        layers = [stage.layers[number] for stage in both.model.layers]
        for layer, trained in zip(layers, parser.model.layers):
            layer.from_bytes(trained.to_bytes())
        # A member reads a feature that only the other one has as unknown, as it did alone.
        row_of = {feature: row for row, feature in enumerate(inventory.features, 1)}
        rows = [0, *(row_of.get(feature, 0) for feature in features)]
        select_word_rows(layers[0], np.array(rows))
    both.adopt(Inventory(features, own.labels, own.vectors), grammar)
