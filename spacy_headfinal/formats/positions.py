"""The bunsetsu labels that UD Japanese and GiNZA give to each word."""

import numpy as np

from ..arrays import Array
from .view import View

_TYPES = ("CONT", "FUNC", "SYN_HEAD", "SEM_HEAD", "ROOT")
_CONT, _FUNC, _SYN_HEAD, _SEM_HEAD, _ROOT = range(len(_TYPES))
# The first is also that of a word in no bunsetsu.
LABELS = [(mark, name) for mark in "IB" for name in _TYPES]


def position_labels(view: View) -> Array:
    """Each word's index in LABELS."""
    starts, _, head_words, heads = view.rows.T
    labels = np.where(view.is_function_word, _FUNC, _CONT)
    labels[view.form_words] = _SYN_HEAD
    labels[head_words] = np.where(heads == np.arange(len(heads)), _ROOT, _SEM_HEAD)
    labels[starts] += len(_TYPES)
    return labels
