"""The classifier on CupyOps and on a stand-in. The words come tagged, so they need no dictionary."""

from contextlib import contextmanager

import numpy as np
import pytest
import spacy
from helpers import SAMPLES, tree
from pretend_gpu import PretendOps
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, CupyOps, get_current_ops, set_current_ops
from thinc.compat import has_cupy_gpu

import spacy_headfinal.registry  # noqa: F401
from spacy_headfinal.formats.conllu import read_conllu
from spacy_headfinal.formats.treebank import make_doc

needs_a_gpu = pytest.mark.skipif(not has_cupy_gpu, reason="needs a GPU and CuPy")


@pytest.fixture(params=[pytest.param(CupyOps, marks=needs_a_gpu), PretendOps])
def ops(request, monkeypatch):
    if request.param is PretendOps:  # the optimizer tells a backend by the type of its arrays
        monkeypatch.setattr("thinc.optimizers.get_array_ops", lambda _: PretendOps())
    return request.param()


@contextmanager
def using(ops):
    before = get_current_ops()
    set_current_ops(ops)
    try:
        yield
    finally:
        set_current_ops(before)


def pipeline(**config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("headfinal_parser", config=config)
    return nlp


def examples(nlp):
    for sentence in read_conllu(str(SAMPLES / "tiny.conllu")):
        tags = [
            tag.removesuffix("-" + morph.partition("Inflection=")[2].partition(";")[0])
            for tag, morph in zip(sentence.tags, sentence.morphs)
        ]
        spaces = [False] * len(tags)
        doc = Doc(
            nlp.vocab,
            sentence.words,
            spaces,
            tags=tags,
            lemmas=sentence.lemmas,
            morphs=sentence.morphs,
        )
        yield Example(doc, make_doc(nlp.vocab, [sentence]))


def parse_and_differentiate():
    nlp = pipeline()
    trees = [tree(doc) for doc in nlp.pipe(example.predicted for example in examples(nlp))]
    nlp.update(list(examples(nlp)), sgd=False)
    model = nlp.get_pipe("headfinal_parser").model
    gradients = [
        node.ops.to_numpy(node.get_grad(name)) for node in model.walk() for name in node.grad_names
    ]
    return model.ops.name, trees, gradients


def test_the_gpu_gives_the_trees_and_gradients_of_the_cpu(ops):
    _, trees, gradients = parse_and_differentiate()
    with using(ops):
        name, gpu_trees, gpu_gradients = parse_and_differentiate()
    assert (name, gpu_trees) == (ops.name, trees)
    for found, expected in zip(gpu_gradients, gradients, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-2)


@pytest.mark.parametrize("scorer", [None, "TripletQuadruplet", "LogisticRegression"])
def test_weights_trained_on_the_gpu_work_on_the_cpu(ops, scorer):
    model = {"arc_scorer": {"@architectures": f"headfinal.{scorer}.v1"}} if scorer else {}
    config = {"weights": None, "three_candidates": bool(scorer), "model": model}
    with using(ops):
        nlp = pipeline(**config)
        optimizer = nlp.initialize(lambda: examples(nlp), sgd=Adam(0.005))
        for _ in range(80):
            nlp.update(list(examples(nlp)), sgd=optimizer, drop=0.1)
        data = nlp.to_bytes()
    on_cpu = pipeline(**config).from_bytes(data)
    assert on_cpu.evaluate(list(examples(on_cpu)))["ud_las"] > 0.97


def test_a_batch_of_any_size_takes_the_same_few_transfers():
    ops, counts = PretendOps(), []
    with using(ops):
        nlp = pipeline()
        docs = [example.predicted for example in examples(nlp)]
        list(nlp.pipe(docs))  # which loads the weights
        for times in (2, 100):
            ops.transfers = 0
            list(nlp.pipe([doc.copy() for doc in docs * times], batch_size=10_000))
            counts.append(ops.transfers)
    assert 0 < counts[0] == counts[1] <= 16
