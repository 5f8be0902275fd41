"""Parsers that are combined into one."""

import pickle

import numpy as np
import pytest
import spacy
from helpers import BOY, SAMPLES, assert_well_formed, sample_examples, tree

import spacy_headfinal
from spacy_headfinal.models.classifier import select_word_rows
from spacy_headfinal.pipeline.combine import combine
from spacy_headfinal.pipeline.weights import Inventory

TEXT = BOY + "昨日駅前で友人と撮った写真を母に送ったが、まだ返事がない。"


def probabilities(nlp):
    nlp.get_pipe("headfinal_parser").settings.probabilities = True
    return [token._.head_probability or 0 for token in nlp(TEXT)]


def test_features_are_matched_by_name(nlp):
    """A copy that lists its features backwards must agree with the original."""
    both, copy = spacy_headfinal.load(), spacy_headfinal.load()
    parser = copy.get_pipe("headfinal_parser")
    old, grammar, _ = parser.loaded
    select_word_rows(parser.model.layers[0], np.array([0, *range(len(old.features), 0, -1)]))
    parser.adopt(Inventory(old.features[::-1], old.labels, old.vectors), grammar)
    combine(both, copy)
    assert probabilities(both) == pytest.approx(probabilities(spacy_headfinal.load()), abs=1e-4)
    assert tree(pickle.loads(pickle.dumps(both))(TEXT)) == tree(nlp(TEXT))


def test_combine_calibrate_and_adapt(headfinal, nlp):
    sample = SAMPLES / "tiny.conllu"
    nlp.to_disk("one")
    assert headfinal("project", "combine", "one", "-o", "new/both").returncode == 0
    assert (
        headfinal("project", "calibrate", sample, "--model", "new/both", "-o", "fit").returncode
        == 0
    )
    both = spacy.load("fit")
    assert tree(both(TEXT)) == tree(nlp(TEXT))
    assert probabilities(both) != pytest.approx(probabilities(spacy.load("new/both")), abs=1e-3)
    assert_well_formed(spacy_headfinal.adapt(model=both, trees=sample)(TEXT))


def test_other_labels_are_refused():
    own = spacy_headfinal.load()
    own.initialize(lambda: sample_examples(own))
    with pytest.raises(ValueError, match="labels and vectors"):
        combine(own, spacy_headfinal.load())
