"""The table of arcs. The expected rows are model-labelled."""

import csv
import io

import pytest

import spacy_headfinal


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("音が悪くありません", ("音", "が", "悪い", True)),
        ("音が悪くない", ("音", "が", "悪い", True)),
        ("音は悪くはなかった。", ("音", "は", "悪い", True)),
        ("音が悪い", ("音", "が", "悪い", False)),
        ("部屋は静かではありません。", ("部屋", "は", "静か", True)),
        ("彼は学生じゃない。", ("彼", "は", "学生", True)),
        ("雨が降るかもしれない。", ("雨", "が", "降る", False)),
        ("雨が降らないかもしれない。", ("雨", "が", "降る", True)),
        ("宿題をしなければならない。", ("宿題", "を", "する", False)),
        ("問題がありません。", ("問題", "が", "ある", True)),
        ("液晶画面が使いやすかった。", ("液晶画面", "が", "使いやすい", False)),
        ("日本語を勉強していない。", ("日本語", "を", "勉強する", True)),
        ("「銀河」（新型）には乗らず", ("銀河", "には", "乗る", True)),
        ("環境について話した。", ("環境", "について", "話す", False)),
        ("安いので買った。", ("安い", "ので", "買う", False)),
        ("雨なら行かない。", ("雨", "なら", "行く", True)),
        ("遊んでいる子供", ("遊ぶ", "", "子供", False)),
        ("待っていたが、来なかった。", ("待つ", "が", "来る", True)),
        ("重さが気になる", ("重さ", "が", "なる", False)),
    ],
)
def test_first_row(either, text, row):
    arc = spacy_headfinal.arcs(either(text))[0]
    assert (arc.term, arc.particle, arc.head_term, arc.negated) == row


def test_offsets(nlp):
    text = "晴れた。 音が悪くありません"
    (arc,) = spacy_headfinal.arcs(nlp(text))
    assert (text[arc.start : arc.end], text[arc.head_start : arc.head_end]) == (
        "音が",
        "悪くありません",
    )
    assert (arc.sentence, arc.label) == (1, "nsubj")


def test_csv_keeps_text_as_text(headfinal, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"id": "=1+1", "text": "007が来た。"}\n{"id": "1-2", "text": "猫が鳴く。", "extra": 1}\n',
        "utf-8",
    )
    output = headfinal("parse", "in.jsonl", "--format", "csv").stdout
    assert output.startswith("\ufeffrecord,")
    rows = list(csv.DictReader(io.StringIO(output[1:])))
    assert [(r["id"], r["term"], r["other_fields"]) for r in rows] == [
        ("'=1+1", "'007", ""),
        ("'1-2", "猫", '{"extra": 1}'),
    ]
