"""Lays gold annotation over the predicted words, which may be cut differently."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, POS, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import NO, UNDECIDED, YES, Array, bounds_of, offsets
from ..ja.characters import IS_SPACE
from ..texts import Texts
from ..trees.from_words import BOUND_RELATIONS, GLUED_RELATIONS, UNSPECIFIED_RELATION
from .batch import Window
from .bunsetsu import gold_rows
from .given import SPANS_KEY
from .labels import ROOT, string_ids

_ROOT, _FIXED, _COMPOUND = map(get_string_id, (ROOT, "fixed", "compound"))
_UNSPECIFIED = get_string_id(UNSPECIFIED_RELATION)
_ROOTS = string_ids([ROOT, "root"])
_GLUED = string_ids([*GLUED_RELATIONS, *BOUND_RELATIONS])
_BARE_LABELS = np.array([0, _ROOT, _UNSPECIFIED], np.uint64)
_NEVER_BY_RULE = string_ids(["mark", "cop", "fixed"])


class GoldWords(NamedTuple):
    """For each gold word. A 0 among the hashes, and a -1 among the positions, means unknown."""

    bunsetsu: Array  # the position of its bunsetsu's head word
    is_bounded: Array  # whether its bunsetsu's extent is annotated
    sentences: Array  # a number that is shared with its sentence's other words
    roles: Array
    pos: Array
    heads: Array  # for a head word: the head word of the head bunsetsu
    labels: Array  # for a head word: that arc's relation
    # Whether its Doc comes from a treebank of bunsetsu arcs with no labels, such as KNP's. Those
    # words and bunsetsu follow another standard, and the word-level tree was made by rule.
    is_bare: Array


class Targets(NamedTuple):
    """For each word of a window, with the same marks for unknown."""

    bunsetsu_starts: Array
    sentence_starts: Array
    roles: Array
    pos: Array
    heads: Array  # for a word that ends a gold head word: a word of the head bunsetsu
    labels: Array
    is_bare: Array  # whether its Doc teaches arcs alone


def read_gold(docs: Sequence[Doc]) -> GoldWords:
    """Positions count through all the Docs."""
    bounds = bounds_of(docs)
    own, doc_of = np.arange(bounds[-1]), np.arange(len(docs)).repeat(np.diff(bounds))

    def throughout_doc(holds: Array) -> Array:
        return (np.bincount(doc_of[~holds], minlength=len(docs)) == 0)[doc_of]

    attrs = np.concatenate([doc.to_array([HEAD, DEP, POS, SENT_START]) for doc in docs])
    heads, deps = attrs[:, 0].view(np.int64) + own, attrs[:, 1]
    # A word whose head is missing points at itself.
    is_attached = (deps != 0) & ((heads != own) | _is_among(deps, _ROOTS))
    rows = _all_rows(docs, bounds)
    bunsetsu, arcs = np.full(len(own), -1), np.full(len(own), -1)
    for start, end, head_word, _ in rows.tolist():
        bunsetsu[start:end] = head_word
    is_marked = np.array([bool(doc.spans.get(SPANS_KEY)) for doc in docs])[doc_of]
    is_whole = is_attached & is_attached[bunsetsu] & (bunsetsu >= 0)
    is_expressible = np.where(
        own < bunsetsu,
        (heads == bunsetsu) & _is_among(deps, _GLUED),
        (heads == bunsetsu) | (deps == _FIXED),
    )
    roles = np.where(own == bunsetsu, np.uint64(_ROOT), deps * is_expressible) * is_whole
    arcs[rows[:, 2]] = rows[rows[:, 3], 2]
    has_arc = is_attached & (arcs > own)
    starts = attrs[:, 3].view(np.int64)
    # spaCy derives sentence starts from the heads, so a partial tree makes up false ones.
    has_sentences = throughout_doc(
        np.where(throughout_doc(deps == 0), starts != UNDECIDED, is_attached)
    )
    may_be_bare = np.where(
        arcs >= 0, _is_among(deps, _BARE_LABELS), ~_is_among(deps, _NEVER_BY_RULE)
    )
    return GoldWords(
        bunsetsu,
        np.where(is_marked, bunsetsu >= 0, is_whole),
        np.where(has_sentences, doc_of + (starts == YES).cumsum(), -1),
        roles,
        attrs[:, 2],
        np.where(has_arc, arcs, -1),
        deps * has_arc,
        is_marked & throughout_doc(may_be_bare),
    )


def _is_among(hashes: Array, wanted: Array) -> Array:
    return (hashes == wanted[:, None]).any(axis=0)


def _all_rows(docs: Sequence[Doc], bounds: Array) -> Array:
    """The Docs' bunsetsu, numbered as if they were one Doc's."""
    tables = list(map(gold_rows, docs))
    firsts = np.stack((bounds, bounds, bounds, bounds_of(tables)), axis=1)
    return np.concatenate(tables) + firsts[:-1].repeat([*map(len, tables)], axis=0)


def visible_spans(docs: Sequence[Doc]) -> tuple[Array, Array, list[int]]:
    """Where each word starts and ends, and each Doc's size, in characters other than whitespace."""
    words: list[str] = []
    for doc in docs:  # `doc.text` is several times slower, as it makes a Token of each word
        words += map(doc.vocab.strings.__getitem__, doc.to_array(ORTH).tolist())
    joined = Texts.join(words)
    before = offsets(~IS_SPACE.take(joined.characters, mode="clip"))[joined.bounds]
    return before[:-1], before[1:], np.diff(before[bounds_of(docs)]).tolist()


def align_gold(examples: Sequence[Example], window: Window, *, has_labels: bool) -> Targets:
    """A model that `has_labels` takes nothing but arcs from a treebank of bare arcs."""
    references = [example.reference for example in examples]
    gold = read_gold(references)
    _, gold_ends, gold_sizes = visible_spans(references)
    starts, ends, sizes = visible_spans(window.batch.docs)
    for example, size, gold_size in zip(examples, sizes, gold_sizes):
        if size != gold_size:
            raise ValueError(
                f"the text {example.predicted.text[:40]!r} differs from that of its annotation, "
                f"{example.reference.text[:40]!r}"
            )
    positions = window.positions
    first = gold_ends.searchsorted(starts[positions], "right")
    last = gold_ends.searchsorted(ends[positions])
    previous = np.roll(last, 1)
    # An aside is read apart from its sentence, which is not how treebanks annotate it.
    is_main = window.batch.layout.asides[positions] < 0

    def changes(values: Array, is_known: Array) -> Array:
        flags = np.where(values[first] != values[previous], YES, NO)
        return (flags * (is_known[first] & is_known[previous] & is_main)).astype(np.int8)

    # A gold word is represented by the predicted word that holds its last character.
    places = np.full(len(ends), -1)
    places[positions[is_main]] = is_main.nonzero()[0]
    holders = places[ends.searchsorted(gold_ends).clip(max=len(ends) - 1)]
    roles, pos = gold.roles[first], gold.pos[first]
    roles[roles == _ROOT] = _COMPOUND
    heads, labels = np.full(len(positions), -1), np.zeros(len(positions), np.uint64)
    head_words = ((gold.roles == _ROOT) & (holders >= 0)).nonzero()[0]
    roles[holders[head_words]], pos[holders[head_words]] = _ROOT, gold.pos[head_words]
    dependents = ((gold.heads >= 0) & (holders >= 0)).nonzero()[0]
    heads[holders[dependents]] = holders[gold.heads[dependents]]
    labels[holders[dependents]] = gold.labels[dependents]
    is_bare = gold.is_bare[first] & has_labels
    is_full = is_main & ~is_bare
    return Targets(
        changes(gold.bunsetsu, gold.is_bounded) * is_full,
        changes(gold.sentences, gold.sentences >= 0),
        roles * is_full,
        pos * is_full,
        heads,
        # The unspecified relation says nothing to a model that has better ones.
        labels * (is_full & ~(has_labels & (labels == _UNSPECIFIED))),
        is_bare,
    )
