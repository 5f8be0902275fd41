"""Where a Doc keeps the probability of each arc: the Token extension `head_probability`."""

from spacy.attrs import IDX
from spacy.tokens import Doc

from ..arrays import Array

EXTENSION = "head_probability"


def write_probabilities(doc: Doc, probabilities: Array) -> None:
    """One value for each token, negative where there is none."""
    has_one = probabilities >= 0
    keys = [("._.", EXTENSION, offset, None) for offset in doc.to_array(IDX)[has_one].tolist()]
    doc.user_data.update(zip(keys, probabilities[has_one].tolist()))


def read_probabilities(doc: Doc, offsets: list[int]) -> list[float | None]:
    if not doc.user_data:
        return [None] * len(offsets)
    return [doc.user_data.get(("._.", EXTENSION, offset, None)) for offset in offsets]


def clear_probabilities(doc: Doc) -> None:
    for key in [k for k in doc.user_data if isinstance(k, tuple) and k[:2] == ("._.", EXTENSION)]:
        del doc.user_data[key]
