"""The parser as a trainable pipe."""

import random
from itertools import islice

import numpy as np
import pytest
import spacy
from helpers import BOY, ROOT, SAMPLES, arcs, sample_examples, texts, tree
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

import spacy_headfinal
from spacy_headfinal.formats.knp import read_knp
from spacy_headfinal.formats.treebank import make_doc
from spacy_headfinal.pipeline.given import make_one_sentence


def untrained(*before, **model):
    fix_random_seed(0)
    nlp = spacy.blank("ja")
    for name in before:
        nlp.add_pipe(name)
    nlp.add_pipe("headfinal_parser", config={"weights": None, "model": {"width": 32, **model}})
    return nlp


def train(nlp, examples, steps=60):
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01))
    return [nlp.update(examples, sgd=optimizer)["headfinal_parser"] for _ in range(steps)]


def test_overfit_save_and_reload(tmp_path):
    nlp = untrained()
    examples = sample_examples(nlp)
    losses = train(nlp, examples)
    assert losses[-1] < losses[0] / 50
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        scores = pipeline.evaluate(sample_examples(pipeline))
        assert (
            scores["ud_las"] == scores["dep_las"] == scores["bunsetsu_f"] == scores["pos_acc"] == 1
        )


def untrained_ensemble():
    nlp = untrained()
    member = nlp.get_pipe_config("headfinal_parser")["model"]
    members = {"a": member, "b": {**member, "width": 24}}
    model = {"@architectures": "headfinal.Ensemble.v1", "*": members}
    nlp.replace_pipe(
        "headfinal_parser", "headfinal_parser", config={"weights": None, "model": model}
    )
    return nlp


@pytest.mark.parametrize("make", [untrained, untrained_ensemble])
def test_gradients_match_finite_differences(make):
    nlp = make()
    examples = sample_examples(nlp)
    nlp.initialize(lambda: examples)
    parser = nlp.get_pipe("headfinal_parser")
    words = sum(len(example.predicted) for example in examples)
    parser.update(examples)
    checked = 0
    for node in parser.model.walk():
        for name in node.param_names:
            weights, gradient = node.get_param(name), node.get_grad(name).copy()
            length = np.linalg.norm(gradient)
            if length < 1e-4:
                continue
            losses = []
            for step in (2e-4, -2e-4):
                node.set_param(name, (weights + step * gradient / length).astype("float32"))
                losses.append(parser.update(examples)["headfinal_parser"] / words)
            node.set_param(name, weights)
            checked += 1
            assert (losses[0] - losses[1]) / 4e-4 == pytest.approx(length, rel=0.1, abs=5e-3), (
                node.name,
                name,
            )
            for other in parser.model.walk():
                for key in other.param_names:
                    other.set_grad(key, np.zeros_like(other.get_param(key)))
            parser.update(examples)
    assert checked > 20


def test_gold_words_may_differ():
    nlp = untrained()
    gold = {
        "words": ["黒猫", "が", "魚", "を", "食", "べた"],
        "spaces": [False] * 6,
        "heads": [4, 0, 4, 2, 4, 4],
        "deps": ["agent", "case", "theme", "case", "ROOT", "aux"],
    }
    words = ["黒", "猫", "が", "魚", "を", "食べ", "た"]
    train(nlp, [Example.from_dict(Doc(nlp.vocab, words=words, spaces=[False] * 7), gold)])
    doc = nlp(Doc(nlp.vocab, words=words, spaces=[False] * 7))
    assert [t.dep_ for t in doc] == ["compound", "agent", "case", "theme", "case", "ROOT", "aux"]


def lesson_for(nlp, examples):
    parser = nlp.get_pipe("headfinal_parser")
    lesson = parser.make_lesson(examples)
    parser.model.predict(lesson)
    return lesson


def test_what_is_not_annotated_teaches_nothing(nlp):
    bare = Example.from_dict(nlp.make_doc(BOY), {})
    assert not any(gradient.any() for gradient in lesson_for(nlp, [bare]).gradients)
    heads, deps = [None] * 13, [None] * 13
    heads[0:2], deps[0:2] = [5, 0], ["nsubj", "case"]
    partial = Example.from_dict(nlp.make_doc(BOY), {"heads": heads, "deps": deps})
    d_words, d_arcs, d_labels = lesson_for(nlp, [partial]).gradients
    assert d_words.any(axis=1).nonzero()[0].tolist() == [0, 1]
    assert d_labels.any(axis=1).nonzero()[0].tolist() == [0]
    assert d_arcs.min() < 0


def test_bare_arcs_teach_a_labelled_model_only_arcs(nlp):
    gold = make_doc(nlp.vocab, list(read_knp(str(SAMPLES / "tiny.knp"))))
    d_words, d_arcs, d_labels = lesson_for(nlp, [Example(nlp.make_doc(gold.text), gold)]).gradients
    assert (
        d_arcs.any() and not d_labels.any() and not d_words[:, 2:].any() and not d_words[:, 0].any()
    )


@pytest.mark.parametrize("seed", range(5))
def test_an_example_teaches_the_same_in_any_batch(nlp, seed):
    bare = make_doc(nlp.vocab, list(read_knp(str(SAMPLES / "tiny.knp"))))
    partial = {"heads": [5, 0, *[None] * 11], "deps": ["nsubj", "case", *[None] * 11]}
    examples = [
        *sample_examples(nlp),
        Example(nlp.make_doc(bare.text), bare),
        Example.from_dict(nlp.make_doc(BOY), partial),
        Example.from_dict(nlp.make_doc(BOY), {}),
    ]
    random.Random(seed).shuffle(examples)

    def targets(batch):
        found = lesson_for(nlp, batch).targets
        distances = np.where(found.heads < 0, 0, found.heads - np.arange(len(found.heads)))
        return list(zip(*(column.tolist() for column in found._replace(heads=distances))))

    together = iter(targets(examples))
    for example in examples:
        first, *others = targets([example])
        assert next(together)[2:] == first[2:]  # no boundary is learnt before a Doc's first word
        assert list(islice(together, len(others))) == others


def test_fine_tuning_the_bundled_weights():
    nlp = spacy_headfinal.load()
    doc = nlp(BOY)
    heads = [5, *[token.head.i for token in doc[1:]]]
    example = Example.from_dict(nlp.make_doc(BOY), {"heads": heads, "deps": [t.dep_ for t in doc]})
    optimizer = nlp.resume_training()
    for _ in range(15):
        nlp.update([example], sgd=optimizer)
    assert arcs(nlp(BOY))[:2] == [("男の子は", "買って"), ("赤い", "ボールを")]


def test_a_new_label_is_not_dropped_in_silence(nlp):
    gold = {"heads": [2, 0, 2], "deps": ["agent", "case", "ROOT"]}
    with pytest.raises(ValueError, match="'agent'"):
        spacy_headfinal.load().update([Example.from_dict(nlp.make_doc("猫が鳴く"), gold)])


def test_initialising_another_component_keeps_the_weights(nlp):
    pipeline = spacy_headfinal.load()
    pipeline.add_pipe("ner").add_label("X")
    pipeline.initialize()
    assert tree(pipeline(BOY)) == tree(nlp(BOY))


def test_no_weights_is_a_clear_error():
    with pytest.raises(ValueError, match="no weights"):
        untrained()(BOY)
    with pytest.raises(ValueError, match="needs examples"):
        untrained().initialize()


def test_a_shared_tok2vec_learns_from_the_parser(tmp_path):
    nlp = untrained("tok2vec", tok2vec={"@architectures": "spacy.Tok2VecListener.v1", "width": 96})
    examples = sample_examples(nlp)
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.005))
    assert nlp.get_pipe("tok2vec").listening_components == ["headfinal_parser"]
    assert [nlp.update(examples, sgd=optimizer)["tok2vec"] for _ in range(50)][0] > 0
    nlp.to_disk(tmp_path)
    reloaded = spacy.load(tmp_path)
    assert reloaded.evaluate(sample_examples(reloaded))["ud_las"] == 1


def test_the_tokenizer_learns_a_word_standard(tmp_path):
    nlp = spacy_headfinal.load()
    lines = [
        "猫 が 食べた 。",
        "犬 が 走った 。",
        "鳥 が 飛んだ 。",
        "私 は 見た 。",
        "彼 は 寝た 。",
    ] * 4
    nlp.tokenizer.train(Doc(nlp.vocab, words=line.split()) for line in lines)
    nlp.to_disk(tmp_path)
    assert texts(spacy.load(tmp_path)("馬が歩いた。")) == ["馬", "が", "歩いた", "。"]


@pytest.mark.parametrize("scorer", ["TripletQuadruplet", "LogisticRegression"])
def test_the_published_scorers_learn(scorer, tmp_path):
    overrides = {
        "components.headfinal_parser.model.arc_scorer.@architectures": f"headfinal.{scorer}.v1"
    }
    config = spacy.util.load_config(ROOT / "configs/kanayama2018.cfg", overrides)
    config["initialize"]["components"]["headfinal_parser"]["min_count"] = 1
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    fix_random_seed(0)
    train(nlp, sample_examples(nlp), steps=100)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(sample_examples(nlp))["ud_las"] == 1
    doc = make_one_sentence(nlp.make_doc("猫が見て聞いて走って跳んで寝た"))
    doc.spans["bunsetsu"] = [doc[start : start + 2] for start in range(0, 12, 2)]
    options = spacy_headfinal.explain(nlp, doc)[0].bunsetsu[0].options
    assert [option.ruled_out is None for option in options] == [True, True, False, False, True]
    if scorer == "TripletQuadruplet":
        weights = [
            n.get_param("W")
            for n in nlp.get_pipe("headfinal_parser").model.walk()
            if n.name == "dense"
        ]
        assert {(990, 200), (200, 2), (1320, 200), (200, 3)} <= {matrix.shape for matrix in weights}
