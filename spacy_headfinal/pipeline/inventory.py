"""Finds, in training examples, the labels and features that a new classifier needs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from spacy.attrs import ORTH
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.tokens import Doc

from ..ja import words as japanese
from ..models.inputs import Sizes
from ..trees.arcs import N_ARC_VALUES
from .gold import read_gold
from .labels import Labels
from .lexicon import read_words
from .tagger import TAGGED_ATTRS, Tagger
from .weights import Inventory


def collect_labels(references: Sequence[Doc]) -> Labels | None:
    """None if no Doc has a tree."""
    gold = read_gold(references)
    kept = gold.is_bare if gold.is_bare.all() else ~gold.is_bare
    roles, pos, arcs = (set(ids[kept].tolist()) for ids in (gold.roles, gold.pos, gold.labels))
    if not (roles | arcs) - {0}:
        return None
    strings = references[0].vocab.strings
    return Labels.from_sets(
        {strings[role] for role in roles if role},
        {POS_NAMES[tag] for tag in pos if tag},
        {strings[arc] for arc in arcs if arc},
    )


def collect_features(docs: Sequence[Doc], min_count: int, *, further: bool) -> list[list[str]]:
    """For each column, the features that occur `min_count` times."""
    tagger = Tagger()
    types: Counter[tuple[int, ...]] = Counter()
    for doc in docs:
        attrs = doc.to_array([ORTH, *TAGGED_ATTRS])
        if not attrs[:, 1].all():
            attrs[:, 1:] = tagger.tag_words([doc])
        types.update(map(tuple, attrs.tolist()))
    words = read_words(np.array(list(types), np.uint64), [docs[0].vocab.strings] * len(types))
    columns: list[Counter[str]] = [Counter() for _ in japanese.FEATURE_LETTERS]
    used = columns if further else columns[: japanese.N_FEATURES]
    features = japanese.features(*japanese.describe_all(words))
    for column, letter, names in zip(used, japanese.FEATURE_LETTERS, features):
        for name, count in zip(names, types.values()):
            column[letter + name] += count
    return [
        sorted(name for name, count in column.items() if count >= min_count) for column in columns
    ]


def layer_sizes(inventory: Inventory, columns: list[list[str]], sample: Sequence[Doc]) -> Sizes:
    first_rows = [1 + sum(map(len, columns[:number])) for number in range(len(columns) + 1)]
    further = first_rows[japanese.N_FEATURES :]
    return Sizes(
        word_rows=further[0],
        further_rows=tuple(map(range, further, further[1:])),
        vector_width=inventory.vectors.table.shape[1],
        word_outputs=inventory.labels.pos_columns.stop,
        arc_rows=N_ARC_VALUES,
        labels=len(inventory.labels.arcs),
        sample=sample,
    )
