"""What holds for any text."""

import contextlib
import unicodedata
from argparse import Namespace
from unittest.mock import patch

import numpy as np
import pytest
import spacy
from helpers import assert_well_formed, texts, tree
from hypothesis import given
from hypothesis import strategies as st

import spacy_headfinal
from spacy_headfinal import cache
from spacy_headfinal.cli.inputs import Text
from spacy_headfinal.cli.worker import Worker
from spacy_headfinal.formats.view import Record, View
from spacy_headfinal.ja.characters import fold, fold_texts, join_encodable
from spacy_headfinal.pipeline import trees
from spacy_headfinal.pipeline.given import make_one_sentence
from spacy_headfinal.pipeline.language import CHARACTERS_TO_PARSE

PIECES = [
    *"猫 が は を の と に で も 魚 食べ た ている 赤い 静か な".split(),
    *"私 たち 性 しかし とても について 東京 ガス パン".split(),
    *'。 、 ! ? . , 「 」 ( ) 『 』 " ・ - … ♪ 😊 (^_^) 1 3.5 2) PC http://a.jp/b é'.split(),
    *[" ", "  ", "\n", "\n\n", "\t", "\ufeff", "\u3099", "\0"],
]
japanese = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
any_text = st.one_of(
    japanese, st.text(), st.lists(japanese | st.text(max_size=3), max_size=5).map("".join)
)

WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
NARROW = {ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(0xFF61, 0xFFA0)}
RESPELLINGS = {
    "wide": lambda text: text.translate(WIDE),
    "narrow": lambda text: unicodedata.normalize("NFD", text).translate(NARROW),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "crlf": lambda text: text.replace("\r", "").replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\r", "").replace("\n", "\r"),
}


@given(any_text)
def test_any_text_gives_trees(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert_well_formed(doc)


@given(japanese)
def test_the_stock_tokenizer_gives_trees(stock, text):
    assert_well_formed(stock(text))


@pytest.fixture(scope="module")
def wrapped():
    return spacy_headfinal.load(hard_wrapped=True)


@given(any_text)
def test_hard_wrapped_text_gives_trees(wrapped, text):
    doc = wrapped(text)
    assert doc.text == text
    assert_well_formed(doc)


@pytest.mark.parametrize("name", RESPELLINGS)
@given(text=any_text)
def test_spelling_does_not_change_the_tree(nlp, name, text):
    text = text.replace("\r", "")
    assert tree(nlp(RESPELLINGS[name](text))) == tree(nlp(text))


part_sizes = st.integers(1, 200).map(lambda size: patch.dict(CHARACTERS_TO_PARSE, cpu=size))


@given(st.lists(any_text, max_size=6), part_sizes)
def test_the_batch_does_not_change_the_tree(nlp, batch, in_parts):
    with in_parts:
        docs = list(nlp.pipe(batch))
    assert [doc.text for doc in docs] == batch
    assert [tree(doc) for doc in docs] == [tree(nlp(text)) for text in batch]


@given(any_text, st.booleans())
def test_the_tree_gives_back_the_chosen_bunsetsu(nlp, text, as_one_sentence):
    parser = nlp.get_pipe("headfinal_parser")
    doc = make_one_sentence(nlp.make_doc(text)) if as_one_sentence else nlp.make_doc(text)
    batch = parser.read([doc])
    chosen = []
    for analysis in parser.analyse(batch):
        bunsetsu = np.split(analysis.window.positions, analysis.window.groups.bounds[1:-1])
        head_words = analysis.window.positions[analysis.head_words]
        chosen += [
            (w.tolist(), h) for w, h in zip(bunsetsu, head_words) if batch.layout.asides[h] < 0
        ]
    is_main = batch.layout.is_read & (batch.layout.asides < 0)
    found = [([t.i for t in b if is_main[t.i]], b._.head_word.i) for b in parser(doc)._.bunsetsu]
    assert [item for item in found if item[0]] == chosen


@pytest.fixture(scope="module")
def in_steps():
    pipeline = spacy.blank(
        "ja", config={"nlp": {"tokenizer": {"@tokenizers": "headfinal.Tokenizer.v1"}}}
    )
    for name in ("headfinal_bunsetsu", "headfinal_candidates", "headfinal_parser"):
        pipeline.add_pipe(name)
    return pipeline


@given(any_text)
def test_the_components_agree_with_the_parser(nlp, in_steps, text):
    doc, alone = in_steps(text), nlp(text)
    assert texts(doc.spans["bunsetsu"]) == texts(doc._.bunsetsu) == texts(alone._.bunsetsu)
    assert texts(doc.sents) == texts(alone.sents)


def words(doc):
    return [(t.text, t.whitespace_, t.tag_, t.lemma_, t.norm_, str(t.morph)) for t in doc]


@pytest.fixture(scope="module")
def listed():
    pipeline = spacy_headfinal.load(hard_wrapped=True)
    pipeline.tokenizer.add_words(["猫が魚", ("東京ガス", "名詞-固有名詞-一般"), "パンパン"])
    return pipeline


@given(st.lists(any_text, max_size=6))
def test_the_batch_does_not_change_the_words(listed, batch):
    found = listed.pipe(zip(batch, range(6)), as_tuples=True)
    expected = [(words(listed(text)), number) for number, text in enumerate(batch)]
    assert [(words(doc), number) for doc, number in found] == expected


def test_pipe_takes_docs_among_texts_and_refuses_what_spacy_does(nlp):
    doc = nlp.make_doc("猫")
    assert list(nlp.pipe(["犬", doc]))[1] is doc
    for bad, code in ((7, "E1041"), ("あ" * (nlp.max_length + 1), "E088")):
        with pytest.raises(ValueError, match=code):
            list(nlp.pipe(["犬", bad]))


def test_pipe_reads_no_further_than_a_batch(nlp):
    stream = iter(["猫"] * 10)
    next(nlp.pipe(stream, batch_size=2))
    assert len(list(stream)) == 8


@pytest.fixture(scope="module", params=["conllu", "cabocha", "jsonl", "csv"])
def worker(request):
    options = {"model": None, "gpu_id": -1, "encoding": "utf-8", "hard_wrapped": False}
    return Worker(Namespace(format=request.param, **options), None)


@given(batch=st.lists(any_text, min_size=1, max_size=4), as_sentences=st.booleans())
def test_the_command_writes_what_the_docs_hold(worker, batch, as_sentences):
    worker.arguments.one_sentence_per_line = as_sentences
    docs = map(worker.nlp.make_doc, batch)
    docs = list(worker.nlp.pipe(map(make_one_sentence, docs) if as_sentences else docs))
    expected = worker.write([Record("1")] * len(batch), View.of_docs(docs))
    (result,) = worker([Text("a.txt", 1, "1", text) for text in batch])
    assert result.output == expected


@given(st.lists(st.tuples(st.lists(st.integers(0, 40)), st.booleans()), max_size=12))
def test_a_cache_gives_each_key_its_own_value(calls):
    """Through trimming, and through a failure in the middle of a call."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "MAX_WORD_TYPES", 10)
        squares = cache.TypeCache(np.int64)
        for numbers, fails in calls:
            numbers = np.array(numbers, np.int64)
            keys = numbers.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
            if fails:
                with contextlib.suppress(ZeroDivisionError):
                    squares.values(keys, lambda _: 1 / 0)
            (found,) = squares.values(keys, lambda new, numbers=numbers: [numbers[new] ** 2])
            assert found.tolist() == (numbers**2).tolist()
            assert squares.size <= 10 + len(set(numbers))


@given(st.lists(any_text | st.sampled_from(["\r", "\n", "\u3099", "か", "ｶ", "ﾞ"]), max_size=5))
def test_texts_are_folded_together_as_they_are_alone(parts):
    folded, origins = fold_texts(joined := join_encodable(parts))
    alone = [fold(part) for part in joined.parts]
    assert list(folded.parts) == [text for text, _ in alone]
    assert folded.whole == "".join(map(chr, folded.characters)) == "".join(folded.parts)
    assert (origins is None) == all(offsets is None for _, offsets in alone)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8), st.integers(8, 30))
def test_windows_hold_whole_blocks_or_one_part_of_a_long_one(sizes, room):
    bounds, start = np.cumsum([0, *sizes]), 0
    with patch.object(trees, "LONGEST_BLOCK", 8):
        while start < bounds[-1]:
            end, is_cut = trees._window_end(bounds, start, room)
            lengths = np.diff([start, *bounds[bounds > start]])
            fitting = np.logical_and.accumulate((lengths <= 8) & (lengths.cumsum() <= room))
            assert is_cut == (lengths[0] > 8)
            assert end - start == (8 if is_cut else lengths[fitting].sum())
            start = end
