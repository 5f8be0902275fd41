"""What the parser notes about an arc, as Token extensions on the dependent's head word."""

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc

from ..arrays import Array

PROBABILITY = ("._.", "head_probability")
OVERRULED = ("._.", "overruled_rule")


def write_probabilities(doc: Doc, probabilities: Array) -> None:
    """One value for each token, negative where there is none."""
    has_one = probabilities >= 0
    keys = [(*PROBABILITY, offset, None) for offset in doc.to_array(IDX)[has_one].tolist()]
    doc.user_data.update(zip(keys, probabilities[has_one].tolist()))


def read_probabilities(doc: Doc) -> Array:
    """The reverse of `write_probabilities`."""
    if not doc.user_data:
        return np.full(len(doc), -1.0)
    found = [doc.user_data.get((*PROBABILITY, start, None)) for start in doc.to_array(IDX).tolist()]
    return np.array([-1 if value is None else value for value in found], np.float64)


def read_overruled(doc: Doc) -> dict[int, str]:
    """The names of the rules that gave way, by character offset."""
    return {key[2]: name for key, name in doc.user_data.items() if key[:2] == OVERRULED and name}


def clear_notes(doc: Doc) -> None:
    """They describe an earlier parse."""
    kinds = PROBABILITY, OVERRULED
    for key in [key for key in doc.user_data if isinstance(key, tuple) and key[:2] in kinds]:
        del doc.user_data[key]
