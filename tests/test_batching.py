"""`BatchingJapanese` gives what spaCy's own class gives."""

import multiprocessing
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import BOY
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import ignore_error

import spacy_headfinal
from spacy_headfinal.pipeline.front import front_of
from spacy_headfinal.pipeline.language import BatchingJapanese
from spacy_headfinal.pipeline.parser import HeadFinalParser
from spacy_headfinal.pipeline.pointwise_tagger import PointwiseTagger

PIECES = [
    BOY,
    "雪舟（画家）は",
    "来た",
    "「行こう」と",
    '"',
    "\n",
    " ",
    "ｶﾞｽ",
    "3.5",
    "😀",
    "・",
    "ぐぬぬっ",
]
ATTRS = ["ORTH", "SPACY", "TAG", "LEMMA", "NORM", "MORPH", "POS", "HEAD", "DEP", "SENT_START"]


def content(doc):
    return doc.to_array(ATTRS).tolist(), doc.user_data


@pytest.fixture(scope="module")
def steered():
    nlp = spacy_headfinal.load(probabilities=True)
    nlp.get_pipe("headfinal_parser").add_rules("forbid all:\n    from: any\n    to: any\n")
    return nlp


def with_tagger(*tags, over_sudachi=True, **options):
    """Its weights are random, so it changes many tags."""
    nlp = spacy_headfinal.load(**options)
    tagger = nlp.add_pipe("headfinal_tagger", first=True, config={"over_sudachi": over_sudachi})
    words = {token.text for piece in PIECES for token in nlp.make_doc(piece)}
    tagger.add_entries((word, tag) for word in sorted(words) for tag in tags)
    tagger.open_tags = [0]
    tagger.ranker.weights[:] = np.random.default_rng(0).normal(size=len(tagger.ranker.weights))
    return nlp


@pytest.fixture(scope="module")
def retagging():
    return with_tagger("名詞-固有名詞", "動詞-一般", "助詞-格助詞", "補助記号-一般", "空白")


@pytest.fixture(scope="module")
def taggers(retagging):
    return [
        retagging,
        with_tagger("名詞", "形容詞-一般", hard_wrapped=True),
        with_tagger("名詞", "PRODUCT"),
        with_tagger("名詞", "動詞", over_sudachi=False),
    ]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=5))
def test_the_docs_are_the_same(nlp, steered, taggers, texts):
    for pipeline in (nlp, steered, *taggers):
        wanted = [content(Language.__call__(pipeline, text)) for text in texts]
        assert list(map(content, pipeline.pipe(texts))) == wanted
        assert [content(pipeline(text)) for text in texts] == wanted


def test_a_tagger_that_corrects_sudachi_needs_no_docs(nlp, taggers):
    assert [front_of(pipeline) is not None for pipeline in taggers] == [True, True, False, False]
    assert content(taggers[0](BOY)) != content(nlp(BOY))


@pytest.mark.parametrize("disable", [[], ["headfinal_tagger"], ["headfinal_parser"]])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_tagger_runs_once_on_texts_and_docs_unless_it_is_disabled(retagging, disable, jobs):
    wanted = [content(Language.__call__(retagging, text, disable=disable)) for text in PIECES]
    items = [*PIECES[:6], retagging.make_doc(PIECES[6]), *PIECES[7:]]
    docs = retagging.pipe(items, disable=disable, n_process=jobs, batch_size=2)
    assert list(map(content, docs)) == wanted


def test_the_command_writes_a_taggers_words_as_it_does_from_docs(retagging, headfinal, monkeypatch):
    retagging.to_disk("saved")
    Path("in.txt").write_text("".join(PIECES * 2), "utf-8")
    command = "parse", "in.txt", "--model", "saved", "-f", "jsonl"
    result = headfinal(*command)
    monkeypatch.setattr(PointwiseTagger, "reads_docs", True)
    assert (result.returncode, result.stdout) == (0, headfinal(*command).stdout)


def test_docs_and_contexts_keep_their_places(nlp):
    items = [(BOY, 0), (nlp.make_doc("猫が鳴く"), 1), ("犬も", 2), ("", 3)]
    results = [(content(doc), context) for doc, context in nlp.pipe(items, as_tuples=True)]
    assert results == [(content(nlp(str(text))), context) for text, context in items]


def test_other_components_and_disabling():
    @Language.component("count_roots")
    def count_roots(doc):
        doc.user_data["roots"] = sum(token.dep_ == "ROOT" for token in doc)
        return doc

    for place, roots in (({"last": True}, 1), ({"first": True}, 0)):
        nlp = spacy_headfinal.load()
        nlp.add_pipe("count_roots", **place)
        for disable, wanted in (([], roots), (["headfinal_parser"], 0)):
            docs = nlp(BOY, disable=disable), *nlp.pipe([BOY], disable=disable)
            assert [doc.user_data["roots"] for doc in docs] == [wanted] * 2
        assert not nlp(BOY, disable="count_roots").user_data


@pytest.fixture
def fragile(monkeypatch):
    analyse = HeadFinalParser.analyse

    def fail_on_many_words(parser, batch):
        if len(batch.words.kinds) > 5:
            raise RuntimeError("too many")
        return analyse(parser, batch)

    monkeypatch.setattr(HeadFinalParser, "analyse", fail_on_many_words)
    return spacy_headfinal.load()


def test_an_error_reaches_the_handler_and_costs_one_doc(fragile):
    nlp = fragile
    with pytest.raises(RuntimeError, match="too many"):
        nlp(BOY)
    nlp.set_error_handler(ignore_error)
    assert [doc.text for doc in nlp.pipe(["猫が", BOY, "犬も"])] == ["猫が", "犬も"]
    pairs = nlp.pipe([(BOY, 1), ("犬も", 2)], as_tuples=True)
    assert [(doc.text, context) for doc, context in pairs] == [("犬も", 2)]


def test_a_saved_pipeline_batches_too(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert type(spacy.load(tmp_path)) is BatchingJapanese


@pytest.mark.parametrize("place", [0, 3, 7, None])
def test_processes_give_the_same_docs_whatever_comes_among_the_texts(steered, place):
    items = [("".join(PIECES[number:]), number) for number in range(len(PIECES) + 1)]
    wanted = [(content(steered(text)), number) for text, number in items]
    if place is not None:
        items[place] = steered.make_doc(items[place][0]), place
    pairs = steered.pipe(iter(items), as_tuples=True, n_process=2, batch_size=2)
    assert [(content(doc), number) for doc, number in pairs] == wanted


def test_processes_join_wrapped_words():
    nlp, texts = spacy_headfinal.load(hard_wrapped=True), ["赤いボー\nルを買う。\n\n猫が", "犬も"]
    docs = nlp.pipe(texts * 2, n_process=2, batch_size=2)
    assert list(map(content, docs)) == list(map(content, nlp.pipe(texts * 2)))
    assert list(nlp.pipe([], n_process=-1)) == []


def test_workers_start_only_for_a_second_batch(nlp):
    docs = nlp.pipe([BOY] * 3, n_process=2, batch_size=2)
    assert [len(multiprocessing.active_children()) for _ in docs] == [0, 0, 1]


def test_a_long_first_text_does_not_hold_up_the_workers(nlp):
    docs = nlp.pipe([BOY * 10_000, BOY], n_process=2)
    assert [len(multiprocessing.active_children()) for _ in docs] == [2, 2]


@pytest.fixture
def forking():
    """So that workers inherit a patch."""
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs fork")
    usual = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method("fork", force=True)
    yield
    multiprocessing.set_start_method(usual, force=True)


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_an_error_in_a_process_reaches_the_handler(fragile, forking):
    texts = ["猫が", BOY, "犬も"]
    with pytest.raises(ValueError, match="too many"):
        list(fragile.pipe(texts, n_process=2, batch_size=1))
    fragile.set_error_handler(ignore_error)
    assert [doc.text for doc in fragile.pipe(texts, n_process=2, batch_size=1)] == ["猫が", "犬も"]


@given(st.lists(st.tuples(st.lists(st.sampled_from(PIECES), max_size=5), st.integers(0, 4))))
def test_given_words_are_tagged_in_a_batch_as_they_are_alone(nlp, recipes):
    def make(words, kind):
        vocab = spacy.vocab.Vocab() if kind == 4 else nlp.vocab
        spaces = [None, [False] * len(words), [True] * len(words)][kind % 3]
        doc = Doc(vocab, words, spaces)
        if kind == 3 and words:
            doc[0].tag_, doc[-1].lemma_ = "名詞-普通名詞-一般", "given"
        return doc

    docs = list(nlp.pipe(make(*recipe) for recipe in recipes))
    assert list(map(content, docs)) == [content(nlp(make(*recipe))) for recipe in recipes]
    assert all(token.tag_ and token.lemma_ for doc in docs for token in doc)


def test_more_texts_than_are_made_into_docs_at_once_keep_their_own_words(nlp):
    texts = ["".join(PIECES[number % 13 :][:3]) for number in range(100)]
    assert list(map(content, nlp.pipe(texts))) == [content(nlp(text)) for text in texts]
