"""What the classifier is given."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from spacy.tokens import Doc

from ..arrays import Array


class Sizes(NamedTuple):
    """What `initialize` takes as Y."""

    word_rows: int
    further_rows: tuple[range, ...]  # of each further feature; they follow the usual ones
    vector_width: int
    word_outputs: int
    arc_rows: int
    labels: int
    sample: Sequence[Doc]  # for a tok2vec to initialise itself on


class WordInput(NamedTuple):
    types: Array  # (words,) rows of the next three
    rows: Array  # (types, features) int32; row 0 stands for any unknown feature
    further_rows: Array  # (types, 2) the surface and the tag, for an arc scorer that reads them
    vector_rows: Array  # (types,)
    vectors: Array  # (rows, vector_width) int8
    kinds: Array  # (words,)
    n_lexical: int  # how many leading features name the word
    bounds: Array  # (blocks + 1,) word offsets
    docs: Sequence[Doc]  # those that the words are in
    tokens: Array  # (words,) each word's index among all tokens of `docs`


class ArcInput(NamedTuple):
    bounds: Array  # (bunsetsu + 1,) word offsets
    piece_bounds: Array  # (sentences + 1,) bunsetsu offsets
    conventions: Array  # (bunsetsu, 1) 0, or 1 to attach as a treebank of bare arcs would
    key_words: Array  # (bunsetsu, 3) the head word, the ending and the last word
    dependents: Array  # (arcs,)
    heads: Array  # (arcs,)
    features: Array  # (arcs, features)
    kinds: Array  # (bunsetsu,) those of all its words together


class Decisions(Protocol):
    words: WordInput

    def group(self, word_scores: Array) -> ArcInput | None:
        """The bunsetsu and their candidate arcs, or None to stop here."""

    def attach(self, arc_scores: Array) -> Array:
        """The head of each bunsetsu."""

    def label(self, label_scores: Array) -> None: ...
