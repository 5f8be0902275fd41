"""The three steps of Ushiku et al., each trained alone, and their study."""

import json
import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import SAMPLES, sample_examples, texts
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

import spacy_headfinal
from spacy_headfinal.arrays import offsets
from spacy_headfinal.trees.spanning import candidate_arcs, spanning_tree
from spacy_headfinal.words.ranker import best_options


def trained(name, examples_for, tmp_path, **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe(name, config=config)
    examples = examples_for(nlp)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(8):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    return spacy.load(tmp_path)


def test_the_segmenter_alone_uses_its_dictionary():
    nlp = spacy_headfinal.load()
    nouns = ["甲乙", "丙丁戊", "己庚", "辛壬癸", "子丑", "寅卯辰", "巳午", "未申酉"]
    docs = [Doc(nlp.vocab, words=[a, b, "だ"]) for a, b in product(nouns, nouns)]
    nlp.tokenizer.train(docs, dictionary=["東西南", "北春", "夏秋冬"], stacked=False)
    assert texts(nlp.make_doc("北春夏秋冬だ")) == ["北春", "夏秋冬", "だ"]
    assert texts(nlp.make_doc("東西南北春だ")) == ["東西南", "北春", "だ"]


def test_the_tagger_takes_any_tag_set(tmp_path):
    lines = [
        "they/P can/M fish/V",
        "a/D can/N of/I fish/N",
        "we/P can/M go/V",
        "the/D can/N fell/V",
    ]

    def examples(nlp):
        pairs = [zip(*(item.split("/") for item in line.split())) for line in lines]
        return [
            Example.from_dict(Doc(nlp.vocab, list(words)), {"tags": list(tags)})
            for words, tags in pairs
        ]

    nlp = trained("headfinal_tagger", examples, tmp_path)
    nlp.get_pipe("headfinal_tagger").add_entries([("soup", "N")])
    assert [t.tag_ for t in nlp("a can of soup")] == ["D", "N", "I", "N"]
    assert [t.tag_ for t in nlp("they can fish")] == ["P", "M", "V"]

    words, shuffler = ["a", "can", "fish", "they", "zzz"], random.Random(0)
    batch = [" ".join(shuffler.choices(words, k=shuffler.randrange(4))) for _ in range(200)]
    alone = [[t.tag_ for t in nlp(text)] for text in batch]
    assert [[t.tag_ for t in doc] for doc in nlp.pipe(batch)] == alone

    tagger, golds = nlp.get_pipe("headfinal_tagger"), list(nlp.pipe(batch))
    exercises = tagger.make_exercises(golds)
    assert any(len(exercise.right) for exercise in exercises)
    for gold, exercise in zip(golds, exercises, strict=True):
        np.testing.assert_equal(exercise, tagger.make_exercises([gold])[0])


@pytest.mark.parametrize(
    ("rightward", "heads"),
    [
        (False, [9, 0, 3, 5, 3, 9, 5, 9, 7, 9, 9, 10, 9]),
        (True, [1, 9, 3, 4, 5, 6, 9, 8, 9, 10, 11, 12, 12]),
    ],
)
def test_the_spanning_tree_parser(tmp_path, nlp, rightward, heads):
    def examples(_):
        return [
            Example(example.reference.copy(), example.reference) for example in sample_examples(nlp)
        ]

    parser = trained("headfinal_mst_parser", examples, tmp_path, rightward=rightward)
    gold = sample_examples(nlp)[0].reference
    doc = parser(Doc(parser.vocab, words=texts(gold), tags=[t.tag_ for t in gold]))
    assert [token.head.i for token in doc] == heads


def test_the_spanning_tree_parser_learns_from_a_partial_tree(tmp_path):
    def examples(nlp):
        gold = {"heads": [3, None, None, None], "deps": ["dep", None, None, None]}
        return [Example.from_dict(Doc(nlp.vocab, list("abcd")), gold)]

    assert trained("headfinal_mst_parser", examples, tmp_path)("a b c d")[0].head.text == "d"


@given(st.integers(1, 4), st.integers(0, 999))
def test_the_spanning_tree_is_the_best(size, seed):
    def is_tree(heads):
        tops = np.array(heads)
        for _ in range(size):
            tops = np.array(heads)[tops]
        return len(set(tops)) == 1 and heads[tops[0]] == tops[0]

    dependents, heads = candidate_arcs(size, rightward=False)
    scores = np.random.default_rng(seed).normal(size=len(heads))
    greedy = heads[best_options(scores, offsets([size] * size))]
    trees = filter(is_tree, product(range(size), repeat=size))
    best = max(trees, key=lambda tree: scores.reshape(size, size)[range(size), tree].sum())
    assert tuple(spanning_tree(dependents, heads, scores, greedy)) == best


def test_the_studies(headfinal):
    corpora = SAMPLES / "tiny.cabocha", SAMPLES / "tiny.conllu", SAMPLES / "tiny.conllu"
    assert (
        "| `Wf/Pf/Df` | 100.00" in headfinal("study", "ushiku", *corpora, "--output", "out").stdout
    )
    rows = json.loads(Path("out/scores.json").read_text())["strategies"]
    assert (
        len(rows) == 7
        and rows["--/--/--"]["word_coverage"] < rows["Wd/--/--"]["word_coverage"] == 100
    )
    assert rows["Wd/--/--"]["pair_coverage"] == rows["--/--/--"]["pair_coverage"]
    assert rows["Wf/--/Df"]["tagging"] == rows["Wf/--/--"]["tagging"]
    assert rows["Wf/Pf/Df"]["dependency"]["gain_interval"][0] > 0
    assert headfinal("study", "suggest", *corpora, "--sizes", 2, "--output", "out").returncode == 0
    curves = json.loads(Path("out/curves.json").read_text())
    assert [size for size, _ in curves["boundaries"]["random"]] == [0, 2]
