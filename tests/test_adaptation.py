"""`headfinal adapt`, `advise` and `suggest`. The resources are model-labelled."""

import contextlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import BOY, SAMPLES, arcs, texts, tree
from hypothesis import given
from hypothesis import strategies as st

import spacy_headfinal
from spacy_headfinal.adaptation import suggestions
from spacy_headfinal.files import InputError
from spacy_headfinal.formats.conllu import read_conllu
from spacy_headfinal.formats.kytea import read_kytea, write_partial

OTHER = "雨が降ったので、試合は中止された。"


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def test_words(headfinal):
    assert (
        headfinal("adapt", "--words", write("w.txt", "ふわとろ君\n"), "--output", "out").returncode
        == 0
    )
    assert texts(spacy.load("out")("ふわとろ君が来た"))[0] == "ふわとろ君"
    headfinal("adapt", "--model", "out", "--words", write("w.txt", "ZetaPod\n"), "--output", "out")
    assert texts(spacy.load("out")("ふわとろ君のZetaPod")) == ["ふわとろ君", "の", "ZetaPod"]


@pytest.mark.parametrize(
    "annotation",
    [
        "液晶画面 が 割れ た\n新しい 液晶画面 を 買う\n",
        "液-晶-画-面|が 割 れ た\n新 し い|液-晶-画-面|を?買?う\n",
    ],
    ids=["full", "partial"],
)
def test_segmented(headfinal, nlp, annotation):
    headfinal("adapt", "--segmented", write("s.txt", annotation), "--output", "out")
    adapted = spacy.load("out")
    assert texts(adapted("その液晶画面は暗い")) == ["その", "液晶画面", "は", "暗い"]
    assert tree(adapted(OTHER)) == tree(nlp(OTHER))


def test_tagged(headfinal, nlp):
    lines = "ポチ/名詞-固有名詞 が 走る\n林檎/名詞-固有名詞-一般 が 新曲/名詞 を 出す\n"
    lines += "昨日 林檎/名詞-固有名詞-一般 に 会う\n"
    headfinal("adapt", "--tagged", write("t.txt", lines), "--output", "out")
    adapted = spacy.load("out")
    assert adapted.pipe_names == ["headfinal_tagger", "headfinal_parser"]
    tags = [pipeline("林檎が歌う")[0].tag_ for pipeline in (nlp, adapted)]
    assert tags == ["名詞-普通名詞-一般", "名詞-固有名詞-一般"]
    assert adapted("林檎が歌う")[0].pos_ == "PROPN"
    assert [t.tag_ for t in adapted(OTHER)] == [t.tag_ for t in nlp(OTHER)]


def test_a_word_with_a_placeholder_for_a_tag_teaches_none(headfinal, nlp):
    lines = "Peuple/外国語 と 林檎/名詞-固有名詞-一般 が 歌う ^^/絵文字・記号等\n"
    headfinal("adapt", "--tagged", write("t.txt", lines), "--output", "out")
    taught, usual = (pipeline("Peupleと林檎が歌う") for pipeline in (spacy.load("out"), nlp))
    assert (taught[0].tag_, taught[2].tag_) == (usual[0].tag_, "名詞-固有名詞-一般")


def test_a_few_corrected_arcs_are_learnt_and_the_rest_holds(headfinal, nlp):
    rows = [
        f"{t.i + 1}\t{t}\t_\t_\t_\t_\t{6 if t.i == 0 else '_'}\t_\t_\tSpaceAfter=No\n"
        for t in nlp(BOY)
    ]
    result = headfinal(
        "adapt",
        "--trees",
        write("t.conllu", "".join(rows)),
        "--dev",
        SAMPLES / "tiny.conllu",
        "-o",
        "out",
    )
    adapted = spacy.load("out")
    assert arcs(adapted(BOY)) == [("男の子は", "買って"), *arcs(nlp(BOY))[1:]]
    assert tree(adapted(OTHER)) == tree(nlp(OTHER))
    assert (
        "segmenter Words      100.00 -> 100.00" in result.stdout
        and "parser    Attachment" in result.stdout
    )


def test_trees_in_another_standard_leave_the_words_alone(nlp):
    adapted = spacy_headfinal.adapt(trees=SAMPLES / "tiny.knp", report=str)
    assert adapted("絵を描いた。").to_json() == nlp("絵を描いた。").to_json()


@pytest.mark.parametrize(
    ("option", "name", "content", "message"),
    [
        ("--segmented", "a.txt", "", "a.txt: holds no annotated text"),
        ("--segmented", "a.txt", "猫|が\n猫|が走る", "a.txt:2: partial annotation has one mark"),
        (
            "--segmented",
            "a.txt",
            "猫 が 走った\n犬 が 食べた\n鳥 が 飛んで 来た",
            "a.txt:1: the words follow another standard",
        ),
        (
            "--segmented",
            "a.txt",
            "猫 が 走 る\n犬 が 食べ る\n鳥 が 飛 ぶ",
            "cuts the ending off a verb",
        ),
        ("--tagged", "a.txt", "猫 が 走る", "a.txt: holds no tags"),
        ("--tagged", "a.txt", "猫/名詞\n犬/NOUN", "a.txt:2: the tag 'NOUN' is not in"),
        ("--tagged", "a.txt", "猫/名詞 だ/判定詞", "another standard"),
        (
            "--trees",
            "a.conllu",
            "# text = 犬\n1\t猫" + "\t_" * 4 + "\t0\troot\t_\t_",
            "a.conllu:1: the words spell '猫'",
        ),
        ("--trees", "a.conllu", "1\t猫" + "\t_" * 8, "no usable sentence with a head"),
        ("--trees", "a.conllu", "", "holds no sentences"),
    ],
)
def test_a_bad_resource_leaves_the_earlier_model(headfinal, option, name, content, message):
    os.mkdir("out")
    write("out/config.cfg", "earlier")
    result = headfinal("adapt", option, write(name, content), "--output", "out")
    assert result.returncode == 1 and message in result.stderr
    assert os.listdir("out") == ["config.cfg"] and Path("out/config.cfg").read_text() == "earlier"


def test_an_interrupted_save_leaves_the_earlier_model(headfinal, monkeypatch):
    headfinal("adapt", "--words", write("w.txt", "ふわとろ君\n"), "--output", "out")
    write("out/notes.txt", "mine")
    headfinal("adapt", "--model", "out", "--words", "w.txt", "--output", "out")

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("spacy_headfinal.pipeline.parser.write_bytes", interrupt)
    assert (
        headfinal("adapt", "--words", write("w.txt", "ZetaPod\n"), "--output", "out").returncode
        == 130
    )
    assert texts(spacy.load("out")("ふわとろ君")) == ["ふわとろ君"]
    assert sorted(os.listdir()) == ["out", "w.txt"] and Path("out/notes.txt").read_text() == "mine"


def test_a_folder_that_is_no_pipeline_is_not_replaced(headfinal):
    assert (
        "is not a pipeline"
        in headfinal("adapt", "--words", write("w.txt", "猫"), "--output", ".").stderr
    )


def test_advise(headfinal):
    def advice(name, text):
        return json.loads(headfinal("advise", write(name, text), "--json").stdout)

    jargon = advice("a.txt", "ゼタポッド/名詞 が/助詞 来る/動詞\nゼタポッド/名詞 だ/助動詞\n")
    assert (jargon["word_coverage"], jargon["pair_coverage"], jargon["is_estimate"]) == (
        0.6,
        0.6,
        False,
    )
    assert (jargon["unknown"], jargon["resource"]) == ([["ゼタポッド", 2]], "segmented")
    assert advice("b.txt", "猫/動詞 が/助詞 来る/動詞")["resource"] == "tagged"
    raw = advice("c.txt", BOY)
    assert (raw["word_coverage"], raw["is_estimate"], raw["resource"]) == (1, True, "trees")
    assert "Annotate: trees" in headfinal("advise", "c.txt").stdout


def test_the_suggested_arcs_are_the_least_probable_of_all():
    nlp = spacy_headfinal.load()
    rated = suggestions.rate_sentences(
        nlp, [s.text for s in read_conllu(str(SAMPLES / "tiny.conllu"))]
    )
    docs = list(nlp.pipe(rated))
    least = [docs[number][word].text for number, word in suggestions.doubtful_arcs(docs)[:3]]
    asked = [
        word
        for sentence in suggestions.suggest_arcs(nlp, rated, 3)
        for word, head in zip(sentence.words, sentence.heads)
        if head is not None
    ]
    assert sorted(asked) == sorted(least) and len(asked) == 3


def test_sentences_are_rated_alike_with_and_without_docs():
    nlp, lines = spacy_headfinal.load(), [f" {BOY}{OTHER}\n", "\n", "。", f"猫\n{OTHER}", "犬 "]
    rated = suggestions.rate_sentences(nlp, lines)
    assert list(rated) == [BOY, OTHER, "。", "猫", "犬"] and rated[BOY] < rated["猫"] == 1
    nlp.add_pipe("merge_entities")
    assert suggestions.rate_sentences(nlp, lines) == pytest.approx(rated)


def test_suggestions_go_back_into_adapt(headfinal):
    write("in.txt", f"{BOY}\nゼタポッドミニケース/青-大と北東北方面隊長室の鍵を買った。{OTHER}\n")
    assert headfinal("suggest", "in.txt", "--boundaries", 2, "--arcs", 2).returncode == 0
    marked = read_kytea("suggestions/boundaries.txt")
    assert sum(np.count_nonzero(text.cuts[1:-1]) for text in marked) == 2
    heads = [
        line.split("\t")[6]
        for line in Path("suggestions/arcs.conllu").read_text("utf-8").splitlines()
        if "\t" in line
    ]
    assert len(heads) - heads.count("_") == 2
    result = headfinal(
        "adapt",
        "--segmented",
        "suggestions/boundaries.txt",
        "--trees",
        "suggestions/arcs.conllu",
        "-o",
        "out",
    )
    assert result.returncode == 0, result.stderr
    assert "may hold corrections" in headfinal("suggest", "in.txt").stderr


@given(
    st.lists(
        st.tuples(st.sampled_from("猫がa |-?/&\\"), st.sampled_from([1, 0, -1])),
        min_size=2,
        max_size=8,
    )
)
def test_partial_annotation_round_trip(tmp_path_factory, steps):
    text, cuts = "".join(c for c, _ in steps), np.array([1, *(cut for _, cut in steps[:-1]), 1])
    path = tmp_path_factory.getbasetemp() / "partial.txt"
    path.write_text(write_partial(text, cuts), "utf-8")
    if cuts[1:-1].any():
        (found,) = read_kytea(str(path))
        assert (found.text, found.cuts.tolist()) == (text, cuts.tolist())


@given(st.text("猫がa |-?/\\\n\t\u3000"))
def test_any_kytea_file_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(content, "utf-8")
    with contextlib.suppress(InputError):
        assert all(len(text.cuts) == len(text.text) + 1 for text in read_kytea(str(path)))
