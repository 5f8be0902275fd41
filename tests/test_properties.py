"""What holds for any text."""

import unicodedata

import numpy as np
import pytest
import spacy
from helpers import assert_well_formed, texts, tree
from hypothesis import given
from hypothesis import strategies as st

import spacy_headfinal
from spacy_headfinal.pipeline.given import make_one_sentence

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


@given(st.lists(any_text, max_size=6))
def test_the_batch_does_not_change_the_tree(nlp, batch):
    assert [tree(doc) for doc in nlp.pipe(batch)] == [tree(nlp(text)) for text in batch]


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
