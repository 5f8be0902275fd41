"""A user's words, in the tokenizer."""

import pickle
from pathlib import Path

import pytest
import spacy
from helpers import assert_well_formed, texts
from hypothesis import given
from hypothesis import strategies as st
from test_properties import japanese

import spacy_headfinal
from spacy_headfinal.adaptation.resources import read_words
from spacy_headfinal.files import InputError

TEXT = "ふわとろ君がZetaPodを買った。"


@pytest.fixture(scope="module")
def listed():
    nlp = spacy_headfinal.load()
    nlp(TEXT)
    nlp.tokenizer.add_words(
        [
            "ふわとろ君",
            "ZetaPod",
            "京都",
            "パン",
            "AI",
            "ゼタポッド",
            "ロボ",
            "New York",
            "はぴはぴ",
        ]
    )
    nlp.tokenizer.add_words([("ぴえん", "感動詞", "ぴえん", "ピエン")])
    return nlp


@pytest.mark.parametrize(
    "words",
    [
        ["ふわとろ君", "が", "ZetaPod", "を", "買っ", "た"],
        ["新型", "ＺｅｔａＰｏｄ", "だ"],
        ["ゼタポッド", "ケース", "を", "買う"],
        ["New York", "へ", "行く"],
        ["今日", "も", "はぴはぴ", "です"],
        ["東京", "都", "の", "パンダ"],
        ["MAIL", "と", "ロボット"],
    ],
    ids="".join,
)
def test_listed_words_are_whole_and_tear_nothing(listed, words):
    assert texts(listed("".join(words))) == words


def test_attributes(listed):
    doc = listed("ZetaPodがない、ぴえん")
    assert (doc[0].lemma_, doc[0].tag_, doc[0].dep_) == ("ZetaPod", "名詞-固有名詞-一般", "nsubj")
    assert (doc[-1].tag_, doc[-1].morph.get("Reading")) == ("感動詞-一般", ["ピエン"])
    assert listed("京都")[0].tag_ == "名詞-固有名詞-地名-一般"


@pytest.mark.parametrize("tag", ["名詞-固有名詞", "名詞-固有名詞-人名-姓"])
def test_a_new_name_is_a_proper_noun(tag):
    names, nlp = ["ぴえん丸", "星乃珈琲店", "天気の子", "紅茶花伝"], spacy_headfinal.load()
    nlp.tokenizer.add_words([(name, tag) for name in names])
    docs = nlp.pipe(name + rest for name in names for rest in ("が好きだ。", "の話です。"))
    assert {doc[0].pos_ for doc in docs} == {"PROPN"}


def test_words_go_with_the_pipeline(listed, tmp_path):
    listed.to_disk(tmp_path)
    expected = texts(listed(TEXT))
    for copy in (
        spacy.load(tmp_path),
        pickle.loads(pickle.dumps(listed)),
        spacy_headfinal.load().from_bytes(listed.to_bytes()),
    ):
        assert texts(copy(TEXT)) == expected
    assert list(map(texts, listed.pipe([TEXT] * 2, n_process=2, batch_size=1))) == [expected] * 2


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("猫", TypeError),
        ([""], ValueError),
        (["a\nb"], ValueError),
        (["良い", ("猫", "名刺")], ValueError),
    ],
)
def test_bad_words_change_nothing(nlp, words, error):
    with pytest.raises(error):
        nlp.tokenizer.add_words(words)
    assert not nlp.tokenizer.word_list


@pytest.fixture(scope="module")
def scratch():
    nlp = spacy_headfinal.load()
    return nlp, nlp.tokenizer.word_list


@given(japanese, st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)), max_size=4))
def test_any_list_gives_trees(scratch, text, spans):
    nlp, nlp.tokenizer.word_list = scratch
    words = [text[start : start + length].strip() for start, length in spans]
    nlp.tokenizer.add_words(word for word in words if word and "\n" not in word)
    doc = nlp(text)
    assert doc.text == text
    assert_well_formed(doc)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.txt",
            "\ufeffゼタ \r\n\r\nAC/DC\r\nNew York",
            [("ゼタ", ""), ("AC/DC", ""), ("New York", "")],
        ),
        (
            "a.txt",
            "ゼタ\t名詞\tzeta\tゼタ\nぴえん 感動詞\n",
            [("ゼタ", "名詞"), ("ぴえん", "感動詞")],
        ),
        ("a.csv", '"1,2号",名詞\n,\nゼタ,\n', [("1,2号", "名詞"), ("ゼタ", "")]),
        ("a.csv", 'ゼタ;"名詞";zeta\nSteins;Gate\n', [("ゼタ", "名詞"), ("Steins;Gate", "")]),
        ("a.dic", "ゼタ/名詞/ぜた\nA\\/B/名詞\n", [("ゼタ", "名詞"), ("A/B", "名詞")]),
        (
            "user.txt",
            "zetapod,4786,4786,5000,ZetaPod,名詞,固有名詞,一般,*,*,*,ゼータポッド,ZetaPod,*,*,*,*,*\n",
            [("ZetaPod", "名詞-固有名詞-一般")],
        ),
    ],
)
def test_files(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content.encode())
    assert [word[:2] for word in read_words(str(tmp_path / name), "utf-8")] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "holds no words"),
        (
            "猫\nゼタ\t名詞-固有名刺",
            ":2: the tag '名詞-固有名刺' is not in the UniDic tag set; did you mean '名詞-固有名詞'",
        ),
        ("走/動詞\nる/語尾", ":2: the tag '語尾' is of another standard"),
    ],
)
def test_bad_files(tmp_path, content, message):
    Path(tmp_path, "a.txt").write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        read_words(str(tmp_path / "a.txt"), "utf-8")
