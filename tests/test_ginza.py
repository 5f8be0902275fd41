"""GiNZA's own helper functions, on our Docs."""

import pytest
import spacy
from helpers import BOY, arcs, texts

import spacy_headfinal

ginza = pytest.importorskip("ginza", reason="needs the ginza extra")

TEXT = "雨が降ったので、試合は中止になり、観客は帰った。しかし、山田さんは東京駅の前で待った。"


@pytest.fixture(scope="module")
def bridged():
    nlp = spacy_headfinal.load()
    nlp.add_pipe("headfinal_ginza")
    return nlp


def test_helpers(bridged):
    doc = bridged(BOY)
    assert texts(ginza.bunsetu_spans(doc)) == texts(doc._.bunsetsu)
    assert list(ginza.bunsetu_head_list(doc)) == [0, 2, 3, 5, 7, 9]
    assert texts(ginza.bunsetu_phrase_spans(doc)) == [
        "男の子",
        "赤い",
        "ボール",
        "買っ",
        "学校",
        "遊ん",
    ]
    assert ginza.sub_phrases(doc[9], ginza.phrase(ginza.lemma_)) == [
        ("nsubj", "男の子"),
        ("advcl", "買う"),
        ("obl", "学校"),
    ]
    assert ginza.bunsetu_position_types(doc)[:3] == ["SEM_HEAD", "SYN_HEAD", "SEM_HEAD"]
    assert (ginza.reading_form(doc[5], False), ginza.inflection(doc[2])) == (
        "カッ",
        "形容詞,連体形-一般",
    )


def test_it_matches_the_recognizer_of_ginza(bridged):
    doc, theirs = bridged(TEXT), bridged(TEXT)
    for token in ginza.bunsetu_head_tokens(theirs):
        token.dep_ += "" if token.dep_ == "ROOT" else "_bunsetu"
    ginza.BunsetuRecognizer(bridged)(theirs)
    for key in ("bunsetu_heads", "bunsetu_bi_labels", "clauses", "clause_heads"):
        assert doc.user_data[key] == theirs.user_data[key]
    assert len(ginza.clauses(doc)) == 4


def test_whitespace_and_other_processes(bridged):
    for doc in bridged.pipe(["猫が  鳴く\n犬（柴）も鳴く"], n_process=2):
        assert [span.text.strip() for span in ginza.bunsetu_spans(doc)] == texts(doc._.bunsetsu)
        assert [ginza.clause_head(token).text for token in doc] == ["鳴く"] * len(doc)
    assert [ginza.bunsetu_spans(bridged(text)) for text in ("", "\n")] == [[], []]


def test_our_parse_with_the_entities_of_ginza():
    nlp = spacy.load("ja_ginza", exclude=["parser", "morphologizer", "bunsetu_recognizer"])
    nlp.add_pipe("headfinal_parser", before="ner")
    nlp.add_pipe("headfinal_ginza")
    doc = nlp("山田太郎は国立国会図書館で本を読んだ。")
    assert texts(doc.ents) == ["山田太郎", "国立国会図書館"]
    assert arcs(doc) == [(text, "読んだ。") for text in ("山田太郎は", "国立国会図書館で", "本を")]
    assert texts(ginza.bunsetu_spans(doc)) == texts(doc._.bunsetsu)
