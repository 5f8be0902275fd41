"""What the parser notes about an arc, as Token extensions on the dependent's head word."""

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


def read_probabilities(doc: Doc, offsets: list[int]) -> list[float | None]:
    if not doc.user_data:
        return [None] * len(offsets)
    return [doc.user_data.get((*PROBABILITY, offset, None)) for offset in offsets]


def read_overruled(doc: Doc) -> dict[int, str]:
    """The names of the rules that gave way, by character offset."""
    return {key[2]: name for key, name in doc.user_data.items() if key[:2] == OVERRULED and name}


def clear_notes(doc: Doc) -> None:
    """They describe an earlier parse."""
    kinds = PROBABILITY, OVERRULED
    for key in [key for key in doc.user_data if isinstance(key, tuple) and key[:2] in kinds]:
        del doc.user_data[key]
