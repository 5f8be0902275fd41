"""Reading and writing treebanks."""

import contextlib
import csv
import io
import json
import lzma
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SAMPLES, arcs, texts
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab
from test_properties import any_text

from spacy_headfinal.cli.parse import FORMATS
from spacy_headfinal.cli.worker import choose_output
from spacy_headfinal.files import InputError
from spacy_headfinal.formats.readers import read_treebank
from spacy_headfinal.formats.treebank import make_doc
from spacy_headfinal.formats.view import Record, View

SAMPLE_NAMES = ["tiny.conllu", "tiny.cabocha", "tiny.knp"]
TRICKY = [
    '彼は"最高"と言った。',
    "#新商品 が届いた",
    "音が\t良い",
    "EOS",
    "* 0 1D",
    "<b>太字</b>",
    "  a|b=c, _ \\ を\u3000見た\u2028次の行  ",
    "子と\u3099もがｶﾞｽを（たぶん）使った👍🏽 m(_ _)m",
    "\ufeff鳥\0が飛ぶ。1,000円だ。",
]


def read(path):
    return make_doc(Vocab(), list(read_treebank([str(path)])))


def write(name, docs):
    output = choose_output(name, None)
    records = [Record(str(number)) for number in range(len(docs))]
    return output.start + output.write(records, View.of_docs(docs)).decode() + output.end


def assert_valid_conllu(path):
    validator = Path(sys.executable).with_name("udvalidate")
    result = subprocess.run(
        [validator, "--lang", "ja", "--level", "2", path], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr + result.stdout


def test_knp_with_its_parenthetical_restored():
    doc = read(SAMPLES / "tiny.knp")
    assert texts(doc.sents) == ["画家（がか）は絵を描いた。", "犬と猫が走る。"]
    assert texts(doc.spans["bunsetsu"]) == texts(doc._.bunsetsu)
    assert arcs(doc) == [
        ("画家（がか）は", "描いた。"),
        ("絵を", "描いた。"),
        ("犬と", "猫が"),
        ("猫が", "走る。"),
    ]


def test_cabocha():
    doc = read(SAMPLES / "tiny.cabocha")
    assert arcs(doc) == [("猫が", "食べた。"), ("冷凍魚を", "食べた。")]
    assert (doc._.bunsetsu[1]._.head_word.text, doc[5].lemma_) == ("魚", "食べる")


@pytest.mark.parametrize("name", SAMPLE_NAMES)
@pytest.mark.parametrize("target", ["conllu", "cabocha", "spacy"])
def test_conversion_keeps_the_bunsetsu_tree(headfinal, name, target):
    assert headfinal("convert", SAMPLES / name, "--output", f"out.{target}").returncode == 0
    converted, original = read(f"out.{target}"), read(SAMPLES / name)
    assert texts(converted) == texts(original)
    assert texts(converted.spans["bunsetsu"]) == texts(original.spans["bunsetsu"])
    assert arcs(converted) == arcs(original)
    if target == "conllu":
        assert_valid_conllu("out.conllu")


def test_conllu_round_trip_is_exact(headfinal):
    assert headfinal("convert", SAMPLES / "tiny.conllu").stdout == (
        SAMPLES / "tiny.conllu"
    ).read_text("utf-8")


SAVED_AS = {
    "byte-order mark": lambda text: ("\ufeff" + text).encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank lines": lambda text: (
        "\n\n" + text.replace("\n\n", "\n\n\n").replace("EOS\n", "EOS\n\n")
    ).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("name", SAMPLE_NAMES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(headfinal, name, way):
    Path(name).write_bytes(SAVED_AS[way]((SAMPLES / name).read_text("utf-8")))
    assert headfinal("convert", name).stdout == headfinal("convert", SAMPLES / name).stdout != ""


def test_compressed_files(headfinal):
    data = lzma.compress((SAMPLES / "tiny.knp").read_bytes())
    Path("a.knp.xz").write_bytes(data)
    assert (
        headfinal("convert", "a.knp.xz").stdout == headfinal("convert", SAMPLES / "tiny.knp").stdout
    )
    Path("a.knp.xz").write_bytes(data[:50])
    assert "a.knp.xz: cannot be decompressed" in headfinal("convert", "a.knp.xz").stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("tiny.conllu", "\tNOUN\t", " NOUN\t", "tiny.conllu:3: expected 10 columns"),
        ("tiny.conllu", "\tNOUN\t", "\tNN\t", "tiny.conllu:3: 'NN' is not a universal"),
        ("tiny.conllu", "\t10\t", "\tx\t", "tiny.conllu:3: the head 'x'"),
        ("tiny.conllu", "\n\n", "\n", "is a blank line missing?"),
        ("tiny.cabocha", "* 1 2D", "* 5 2D", "tiny.cabocha:4: expected bunsetsu 1"),
        ("tiny.cabocha", "EOS", "", "ends before its last sentence's EOS"),
        ("tiny.knp", " 普通名詞 1 * 0 * 0 NIL", "", "tiny.knp:4: expected"),
        ("tiny.knp", "EOS\n", "", "is an EOS missing?"),
    ],
)
def test_malformed_files(headfinal, name, old, new, message):
    Path(name).write_text((SAMPLES / name).read_text("utf-8").replace(old, new, 1), "utf-8")
    result = headfinal("convert", name, "--output", "out.spacy")
    assert result.returncode == 1 and message in result.stderr
    assert not Path("out.spacy").exists()


def test_unusable_sentences_are_counted(headfinal):
    Path("a.knp").write_text(
        (SAMPLES / "tiny.knp").read_text("utf-8").replace("* 1P", "* 7P"), "utf-8"
    )
    result = headfinal("convert", "a.knp", "--output", "out.spacy")
    assert "a.knp:20: sentence left out" in result.stderr
    assert "1 of 2 sentences left out for a head that does not exist" in result.stderr
    assert len(list(read("out.spacy").sents)) == 1


edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 40),
        st.sampled_from(["", *'\t\n *#_-=|,"/0197²', "EOS\n", "* 0D\n", "\0"]),
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", SAMPLE_NAMES)
@given(changes=edits)
def test_damage_gives_a_result_or_a_clear_error(tmp_path_factory, name, changes):
    text = (SAMPLES / name).read_text("utf-8")[:1500].rpartition("\n")[0] + "\n"
    for place, length, new in changes:
        start = int(place * len(text))
        text = text[:start] + new + text[start + length % 3 * length // 2 :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(text, "utf-8")
    with contextlib.suppress(InputError):
        for sentence in read_treebank([str(path)]):
            if not sentence.find_flaw():
                doc = make_doc(Vocab(), [sentence])
                assert texts(doc) == sentence.words
                for target in ("conllu", "cabocha"):
                    choose_output(target, None).write(
                        [Record("1")], View.of_docs([doc], marked=True)
                    )


def test_text_that_looks_like_a_format(either, tmp_path):
    docs = list(either.pipe(TRICKY))
    visible = "".join("".join(TRICKY).replace("と\u3099", "ど").split())
    for name in ("conllu", "cabocha"):
        (tmp_path / f"out.{name}").write_text(write(name, docs), "utf-8")
        assert "".join(read(tmp_path / f"out.{name}").text.split()) == visible
    assert_valid_conllu(tmp_path / "out.conllu")
    assert [json.loads(line)["text"] for line in write("jsonl", docs).splitlines()] == TRICKY
    assert len({len(row) for row in csv.reader(io.StringIO(write("csv", docs)))}) == 1
    assert "<b>" not in write("html", docs)


@given(st.lists(any_text, min_size=1, max_size=3))
def test_any_text_can_be_written(nlp, batch):
    docs = list(nlp.pipe(batch))
    outputs = {name: write(name, docs) for name in FORMATS}
    assert outputs["conllu"].count("\t0\troot\t") == sum(
        bool(s.text.strip()) for d in docs for s in d.sents
    )
    for doc, line in zip(docs, outputs["jsonl"].split("\n")):
        found = [
            b["text"] for sentence in json.loads(line)["sentences"] for b in sentence["bunsetsu"]
        ]
        assert found == texts(doc._.bunsetsu)
