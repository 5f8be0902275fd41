"""The kinds of text that treebanks lack. The expected results are model-labelled."""

import unicodedata

import pytest
from helpers import arcs, assert_well_formed, texts, tree
from spacy.tokens import Doc

import spacy_headfinal
from spacy_headfinal import cache
from spacy_headfinal.pipeline.given import make_one_sentence
from spacy_headfinal.trees.grouping import MAX_BUNSETSU


def sentences(doc):
    return [sentence.text.strip() for sentence in doc.sents]


@pytest.mark.parametrize("text", ["", "   ", "\n\n"])
def test_nothing_to_parse(either, text):
    doc = either(text)
    assert (doc.text, doc._.bunsetsu, spacy_headfinal.arcs(doc)) == (text, [], [])


@pytest.mark.parametrize(
    "expected",
    [
        ["音が  良い"],
        ["音が良い\n", "電池が弱い\r\n", "値段は安い"],
        ["・軽い\n", "・安い"],
        ["店員は「在庫がありません。明日届きます。」と言った。"],
        ["「届いた。", "箱は潰れていた。", "「良品」と書いてある。"],
        ["「おはよう。」", "「もう昼だよ。」", "母は笑った。"],
        ["３．５倍になった。"],
        ["１，０００円だ。"],
        ["モーニング娘。が来た。"],
        ["藤岡弘、とほっともっと。を見た。"],
        ["\ufeff猫が鳴く。"],
        ["詳細はhttps://example.com/a?b=1&c=2を見てください。"],
        ["雨が降った．", "試合は中止された．"],
        ["Mr.Childrenの曲を聴いた。", "でも、眠れなかった。"],
        ["面白かった。（笑）", "また行きたい。"],
        ["おいしかった！", "また来ます！"],
        ["本当ですか？", "信じられません。"],
        ["楽しかったです😊", "また行きます。"],
        ["軽い。", "※電池は別売りです。"],
    ],
    ids="".join,
)
def test_sentences(either, expected):
    doc = either("".join(expected))
    assert sentences(doc) == [sentence.strip() for sentence in expected]
    assert_well_formed(doc)


def test_spaces_inside_a_sentence(either):
    assert arcs(either("音が  良い")) == [("音が", "良い")]


@pytest.mark.parametrize("marker", ["・", "- ", "* ", "■", "1. ", "2) ", "（3）", "①", "★"])
def test_list_markers_change_no_arc(either, marker):
    doc = either(f"{marker}軽い\n{marker}値段が安い")
    assert [sentence.root.text for sentence in doc.sents] == ["軽い", "安い"]
    assert arcs(doc) == [(f"{marker}値段が", "安い")]


def test_quoted_sentences_are_subtrees(either):
    assert arcs(either("店員は「在庫がありません。明日届きます。」と言った。")) == [
        ("店員は", "言った。"),
        ("「在庫が", "ありません。"),
        ("ありません。", "届きます。」と"),
        ("明日", "届きます。」と"),
        ("届きます。」と", "言った。"),
    ]


@pytest.mark.parametrize(
    "aside", ["（1420年 - 1506年）", "(せつ)", "（備中の生まれ（諸説ある）。禅僧。）"]
)
def test_an_aside_hangs_from_its_bunsetsu(nlp, aside):
    doc, plain = nlp(f"雪舟{aside}は山口で絵を描いた。"), nlp("雪舟は山口で絵を描いた。")
    inside = doc.char_span(2, 2 + len(aside))
    outside = [t for t in doc if t not in inside]
    assert [(t.text, t.head.text, t.dep_) for t in outside] == [
        (t.text, t.head.text, t.dep_) for t in plain
    ]
    assert (inside.root.head.text, inside.root.dep_) == ("雪舟", "appos")
    assert doc._.bunsetsu[0].text == f"雪舟{aside}は"


@pytest.mark.parametrize(
    ("variant", "usual"),
    [
        ("２０２４年にＰＣを３台買った！", "2024年にPCを3台買った!"),
        ("ｶﾒﾗを買った｡", "カメラを買った。"),
        ("雨が降ったので，試合は中止された．", "雨が降ったので、試合は中止された。"),
        (
            unicodedata.normalize("NFD", "子どもがバッグを学校で投げた。"),
            "子どもがバッグを学校で投げた。",
        ),
        ('彼は"最高"と言った。', "彼は「最高」と言った。"),
    ],
)
def test_spelling_variants_get_the_same_tree(either, variant, usual):
    doc = either(variant)
    assert doc.text == variant
    assert tree(doc) == tree(either(usual))


@pytest.mark.parametrize(
    ("before", "word", "after"),
    [
        ("", "３．５", "倍になった。"),
        ("", "１，０００", "円だ。"),
        ("最高です", "👍🏽", "❤️"),
        ("最高です👍🏽", "❤️", ""),
        ("", "👨‍👩‍👧", "で行った。"),
        ("🇫🇷", "🇯🇵", ""),
        ("詳細は", "https://example.com/a?b=1&c=2", "を見てください。"),
        ("詳細（", "https://example.com/a", "）を見た。"),
        ("連絡は", "taro.y@example.co.jp", "まで。"),
        ("楽しかった", "(^_^)", "また行く。"),
        ("残念", "（´・ω・｀）", ""),
        ("お願いします", "m(_ _)m", ""),
    ],
)
def test_one_token(nlp, before, word, after):
    assert word in texts(nlp(before + word + after))


@pytest.mark.parametrize("tail", ["👍🏽❤️", "(^_^)", "！！", "…", "。😊"])
def test_decoration_is_never_the_root(nlp, tail):
    doc = nlp("最高です" + tail)
    assert [sentence.root.text for sentence in doc.sents] == ["最高"]
    assert len(doc._.bunsetsu) == 1


def test_broken_text_loses_no_other_text(nlp):
    docs = list(nlp.pipe(["猫が鳴く。", "犬\ud800が走る。", "鳥\0が飛ぶ。"]))
    assert texts(docs) == ["猫が鳴く。", "犬\ufffdが走る。", "鳥\0が飛ぶ。"]
    for doc in docs:
        assert_well_formed(doc)


def test_no_word_is_cut_at_a_seam(nlp):
    doc = nlp("猫が魚を食べた。" * 2500)
    assert texts(doc) == ["猫", "が", "魚", "を", "食べ", "た", "。"] * 2500
    assert len(list(doc.sents)) == 2500


@pytest.mark.parametrize(
    "piece", ["㍿", "ﷺ", "ア", "a", "9", "（", "「あ", "。", "\u3099", "（あ）", "猫の"]
)
def test_long_repeats(nlp, piece):
    doc = nlp(piece * 6000)
    assert doc.text == piece * 6000
    assert sum(map(len, doc._.bunsetsu)) == len(doc)


def test_run_on_text_is_broken(either):
    doc = either("猫が庭で魚を食べて犬が公園で走り" * 200)
    assert_well_formed(doc)
    assert max(len(sentence._.bunsetsu) for sentence in doc.sents) <= MAX_BUNSETSU


def test_a_given_sentence_stays_whole_however_long(nlp):
    doc = nlp(make_one_sentence(nlp.make_doc("猫が庭で魚を食べた。" * 400)))
    assert len(list(doc.sents)) == 1
    assert texts(doc._.bunsetsu) == ["猫が", "庭で", "魚を", "食べた。"] * 400


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n　"])
def test_hard_wrapped_text(nlp, line_end):
    text = "男の子は赤いボー|ルを買って|学校で遊んでいる。\n\n題名\n\n猫が|鳴く。".replace(
        "|", line_end
    )
    doc = spacy_headfinal.load(hard_wrapped=True)(text)
    assert doc.text == text
    assert tree(doc) == tree(nlp("男の子は赤いボールを買って学校で遊んでいる。\n題名\n猫が鳴く。"))


def test_caches_stay_bounded(monkeypatch):
    monkeypatch.setattr(cache, "MAX_WORD_TYPES", 50)
    nlp = spacy_headfinal.load()
    for number in range(300):
        assert nlp(f"型番{number + 1000}を買った。")[-3].lemma_ == "買う"
    assert nlp.tokenizer._tagger._analyser.words.size < 70
    assert nlp.tokenizer._hashes.size < 70
    assert nlp.get_pipe("headfinal_parser").loaded.lexicon._types.size < 70


def test_a_memory_zone_keeps_labels_that_it_met_as_words(nlp):
    fresh = spacy_headfinal.load()
    with fresh.memory_zone():
        fresh(" ".join(nlp.get_pipe("headfinal_parser").labels) + "を読む。")
    assert tree(fresh("国立図書館について話している。")) == tree(
        nlp("国立図書館について話している。")
    )


def test_memory_zone_frees_new_words():
    nlp = spacy_headfinal.load()
    sizes = []
    for zone in range(3):
        with nlp.memory_zone():
            for number in range(200):
                doc = nlp(f"型番{zone + 1}{number:04}を買った。")
                assert [t.lemma_ for t in doc] == [
                    "型番",
                    f"{zone + 1}{number:04}",
                    "を",
                    "買う",
                    "た",
                    "。",
                ]
                assert doc[1].dep_ == "obj"
            assert nlp(Doc(nlp.vocab, words=["走っ", "た"]))[0].lemma_ == "走る"
        sizes.append(len(nlp.vocab.strings))
    assert sizes[0] == sizes[2]


@pytest.mark.parametrize(
    "phrases",
    [
        "昨日 会社に 行った。",
        "今日 友達に 会う。",
        "今朝 電車が 遅れた。",
        "今日中に 返事を 書く。",
    ],
)
def test_a_word_of_time_stands_apart_from_the_next_noun(nlp, phrases):
    assert texts(nlp(phrases.replace(" ", ""))._.bunsetsu) == phrases.split()


@pytest.mark.parametrize("number", ["1 , 000", "１２ ， ５００", "1 , 234 , 567", "3 . 5"])
def test_a_number_that_was_given_in_parts_is_one_phrase(nlp, number):
    words = ["店", "で", *number.split(), "円", "を", "払っ", "た"]
    doc = nlp(Doc(nlp.vocab, words, [False] * len(words)))
    assert texts(doc._.bunsetsu) == ["店で", number.replace(" ", "") + "円を", "払った"]
    assert {token.head.text for token in doc[2:-4]} == {"円"}
