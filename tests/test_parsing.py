"""What a parsed Doc holds."""

import gc
import inspect
import subprocess
import sys

import pytest
import spacy
from helpers import BOY, arcs, assert_well_formed, texts, tree
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, DocBin

import spacy_headfinal
from spacy_headfinal.garbage import collection_paused


def test_bunsetsu_tree(either):
    doc = either(BOY)
    assert arcs(doc) == [
        ("男の子は", "遊んでいる。"),
        ("赤い", "ボールを"),
        ("ボールを", "買って"),
        ("買って", "遊んでいる。"),
        ("学校で", "遊んでいる。"),
    ]
    bunsetsu = doc._.bunsetsu
    assert texts(b._.head_word for b in bunsetsu) == [
        "男の子",
        "赤い",
        "ボール",
        "買っ",
        "学校",
        "遊ん",
    ]
    assert texts(b._.form_word for b in bunsetsu) == ["は", "赤い", "を", "て", "で", "いる"]
    assert [t.dep_ for t in doc[:5]] == ["nsubj", "case", "acl", "obj", "case"]
    assert [t.pos_ for t in doc[:5]] == ["NOUN", "ADP", "ADJ", "NOUN", "ADP"]
    assert (doc[11].dep_, doc[11].head.i) == ("fixed", 10)
    assert doc[4]._.bunsetsu.text == "ボールを"
    assert texts(doc[4:6]._.bunsetsu) == ["ボールを", "買って"]


def test_word_attributes_follow_spacy(nlp):
    def attributes(doc):
        return [(t.text, t.tag_, t.lemma_, t.norm_, str(t.morph), t.whitespace_) for t in doc]

    text = "附属の ケーブルは、すぐ使えなかった。"
    assert attributes(nlp(text)) == attributes(spacy.blank("ja")(text))


def test_spacy_tools_work(nlp):
    doc = nlp(BOY)
    matcher = Matcher(nlp.vocab)
    matcher.add("buy", [[{"LEMMA": "買う", "MORPH": {"IS_SUPERSET": ["Reading=カッ"]}}]])
    assert texts(matcher(doc, as_spans=True)) == ["買っ"]
    by_tree = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "v", "RIGHT_ATTRS": {"POS": "VERB"}}
    by_tree.add(
        "vo",
        [[verb, {"LEFT_ID": "v", "REL_OP": ">", "RIGHT_ID": "o", "RIGHT_ATTRS": {"DEP": "obj"}}]],
    )
    assert [ids for _, ids in by_tree(doc)] == [[5, 3]]
    assert "nsubj" in displacy.render(doc, jupyter=False)


def test_spacy_load_by_name():
    assert spacy.load("spacy_headfinal").pipe_names == ["headfinal_parser"]
    assert spacy.load("spacy_headfinal", exclude=["headfinal_parser"]).pipe_names == []
    changed = spacy.load(
        "spacy_headfinal", config={"components.headfinal_parser.probabilities": True}
    )
    assert 0.5 < changed("猫が鳴く。")[0]._.head_probability <= 1


def test_the_pipe_keeps_the_tokenizer(stock):
    assert type(stock.tokenizer).__name__ == "JapaneseTokenizer"


def test_other_pipelines_pay_nothing():
    heavy = {"numba", "spacy_headfinal.ja.sudachi", "spacy_headfinal.pipeline"}
    script = f"import spacy, sys; spacy.blank('en'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_bare_words_are_tagged_and_kept(either):
    words = ["国立国会図書館", "で", "本", "を", "読ん", "だ"]
    doc = either(Doc(either.vocab, words=words))
    assert texts(doc) == words
    assert (doc[4].lemma_, doc[4].tag_, doc[4].dep_) == ("読む", "動詞-一般", "ROOT")
    assert doc[4].morph.get("Inflection") == ["五段-マ行;連用形-撥音便"]
    assert doc[0].tag_.startswith("名詞")
    assert [t.head.i for t in doc] == [4, 0, 4, 2, 4, 4]


def test_given_lemmas_are_kept(nlp):
    doc = nlp(Doc(nlp.vocab, words=["猫", "が", "鳴く"], lemmas=["cat", "", ""]))
    assert [t.lemma_ for t in doc] == ["cat", "が", "鳴く"]


@pytest.mark.parametrize(
    ("starts", "expected"),
    [
        ([True, False, False, False, False, False, False], [7]),
        ([True, False, True, False, False, False, False], [2, 5]),
        ([True, None, None, None, None, True, None], [4, 1, 2]),
    ],
)
def test_given_sentences_are_kept(either, starts, expected):
    doc = either(
        Doc(either.vocab, words=["猫", "が", "鳴く", "。", "犬", "も", "鳴く"], sent_starts=starts)
    )
    assert [len(sentence) for sentence in doc.sents] == expected
    assert_well_formed(doc)


def test_parsing_again_changes_nothing(nlp):
    doc = nlp("雪舟（画家）は来た。\n・軽い")
    before = tree(doc)
    assert tree(nlp(doc)) == before


def test_bunsetsu_survive_editing(either):
    doc = either("山田太郎は赤い本を買った。猫が鳴く。")
    expected = ["山田太郎は", "赤い", "本を", "買った。", "猫が", "鳴く。"]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert texts(doc._.bunsetsu) == expected
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("xx").vocab)
    assert arcs(stored) == arcs(doc)
    assert texts(Doc.from_docs([doc, doc])._.bunsetsu) == expected * 2
    assert arcs(list(doc.sents)[1].as_doc()) == [("猫が", "鳴く。")]


def test_any_run_of_bunsetsu_survives_as_doc(nlp):
    bunsetsu = nlp(BOY + "とても安い、小さな店だ。")._.bunsetsu
    for first in range(len(bunsetsu)):
        for last in range(first, len(bunsetsu)):
            part = bunsetsu[0].doc[bunsetsu[first].start : bunsetsu[last].end].as_doc()
            assert texts(part._.bunsetsu) == texts(bunsetsu[first : last + 1])


def test_an_unparsed_doc_says_so(nlp):
    with pytest.raises(ValueError, match="run headfinal_parser"):
        _ = nlp.make_doc("猫が鳴く")._.bunsetsu


@pytest.mark.parametrize(
    ("text", "chunks"),
    [
        ("「銀河」を買った。", ["銀河"]),
        (BOY, ["男の子", "ボール", "学校"]),
        ("私たちは東京駅の売店で弁当を買った。", ["私たち", "東京駅", "売店", "弁当"]),
        ("雪舟（画家）は来た。", ["雪舟"]),
    ],
)
def test_noun_chunks(either, text, chunks):
    assert texts(either(text).noun_chunks) == chunks


def test_picture_escapes_text(nlp):
    from xml.etree import ElementTree

    picture = spacy_headfinal.render(nlp("<b>太字</b>と&を\0書いた。"))
    shown = "".join(ElementTree.fromstring(picture).itertext())
    assert "<b>" in shown and "<b>" not in picture
    assert picture in picture._repr_html_()


def test_the_bunsetsu_follow_an_edit_of_the_tree(nlp):
    doc = nlp(BOY)
    ball = doc._.bunsetsu[2]
    assert ball._.head_bunsetsu.text == "買って"
    ball._.head_word.head = doc[:].root
    assert ball._.head_bunsetsu.text == "遊んでいる。"


def test_a_sentence_has_the_same_bunsetsu_in_a_long_doc(nlp):
    def describe(words):
        return [str((b, b._.head_word, b._.head_bunsetsu)) for b in words._.bunsetsu]

    doc = nlp(BOY * 40)
    assert describe(doc) == describe(doc[1:-1]) == describe(nlp(BOY)) * 40


@pytest.mark.parametrize("thresholds", [(123, 7, 8), (0, 7, 8)])
def test_loading_leaves_the_garbage_collector_as_it_was(thresholds):
    usual = gc.get_threshold()
    gc.set_threshold(*thresholds)
    try:
        chosen = gc.get_threshold()  # some versions of Python keep only two
        spacy_headfinal.load()
        assert gc.get_threshold() == chosen
        with pytest.raises(TypeError):
            spacy_headfinal.load(no_such_option=True)
        assert gc.get_threshold() == chosen and gc.isenabled()
    finally:
        gc.set_threshold(*usual)


def test_overlapping_loads_do_not_leave_the_collector_paused():
    usual, first, second = gc.get_threshold(), collection_paused(), collection_paused()
    first.__enter__()
    with second:
        assert gc.get_threshold()[0] == 0
        first.__exit__(None, None, None)
    assert gc.get_threshold() == usual


@pytest.mark.parametrize("name", ["load", "arcs", "render", "explain", "adapt"])
def test_editors_can_read_the_signatures(name):
    assert inspect.signature(getattr(spacy_headfinal, name)).parameters
