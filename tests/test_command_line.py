"""`headfinal parse` and `headfinal evaluate`."""

import gc
import json
import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest
from helpers import BOY, SAMPLES

TEXT = f"{BOY}\n\n猫が鳴く。犬も鳴く。\n"


def sentences(conllu):
    return [line[9:] for line in conllu.splitlines() if line.startswith("# text = ")]


@pytest.fixture
def plain(headfinal):
    Path("in.txt").write_text(TEXT, "utf-8")
    return headfinal("parse", "in.txt").stdout


def test_conllu_is_the_default(plain):
    assert sentences(plain) == [BOY, "猫が鳴く。", "犬も鳴く。"]
    assert "# sent_id = 3-2\n" in plain


def test_tree(headfinal, plain):
    assert headfinal("parse", "in.txt", "--format", "tree").stdout.split("\n\n")[
        0
    ].splitlines() == [
        "男の子は--------+  nsubj",
        "    赤い--+     |  acl",
        "   ボールを--+  |  obj",
        "        買って--+  advcl",
        "        学校で--+  obl",
        "     遊んでいる。  root",
    ]


def test_cabocha_has_probabilities(headfinal, plain):
    lines = headfinal("parse", "in.txt", "--format", "cabocha").stdout.splitlines()
    assert lines[0].startswith("* 0 5D 0/1 ") and 0.3 < float(lines[0].split()[-1]) < 1
    assert lines[1] == "男の子\t名詞,普通名詞,一般,*,*,*,男の子,オトコノコ,オトコノコ"
    assert lines.count("EOS") == 3


def test_windows_files(headfinal, plain):
    Path("bom.txt").write_bytes(TEXT.rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    Path("sjis.txt").write_bytes(TEXT.encode("cp932"))
    assert headfinal("parse", "bom.txt").stdout == plain
    assert headfinal("parse", "sjis.txt", "--encoding", "cp932").stdout == plain
    result = headfinal("parse", "sjis.txt")
    assert (
        result.returncode == 1 and "sjis.txt:1" in result.stderr and "--encoding" in result.stderr
    )


def test_line_settings(headfinal, plain):
    assert (
        sentences(headfinal("parse", "in.txt", "--one-sentence-per-line").stdout)[1]
        == "猫が鳴く。犬も鳴く。"
    )
    Path("mail.txt").write_text("猫が魚を食\nべた。\n\n題名\n", "utf-8")
    assert sentences(headfinal("parse", "mail.txt", "--hard-wrapped").stdout) == [
        "猫が魚を食べた。",
        "題名",
    ]


def test_json_lines_carry_other_fields(headfinal):
    Path("in.jsonl").write_text(
        '{"id": 7, "body": "猫が鳴く。"}\n\n{"id": "\\ud800", "body": null}', "utf-8"
    )
    first, second = map(
        json.loads,
        headfinal("parse", "in.jsonl", "--field", "body", "-f", "jsonl").stdout.splitlines(),
    )
    assert (first["id"], first["sentences"][0]["bunsetsu"][0]["text"]) == (7, "猫が")
    assert second == {"id": "\ud800", "body": None, "sentences": []}
    assert "in.jsonl:1: no field 'text' (it has: id, body)" in headfinal("parse", "in.jsonl").stderr


def test_tokenised_input(headfinal):
    rows = [
        f"{n}\t{word}" + "\t_" * 7 + "\tSpaceAfter=No"
        for n, word in enumerate(["黒猫が", "鳴く", "。"], 1)
    ]
    Path("in.conllu").write_text("\n".join(["# sent_id = a", *rows]), "utf-8")
    lines = headfinal("parse", "in.conllu").stdout.splitlines()
    assert lines[0] == "# sent_id = a"
    assert [line.split("\t")[1] for line in lines[2:5]] == ["黒猫が", "鳴く", "。"]


def test_tokenised_input_across_memory_zones(headfinal, monkeypatch):
    from spacy_headfinal.cli import inputs, worker

    Path("in.txt").write_text(
        "compound fixed を読む。\n" + "国立図書館について話している。\n" * 3, "utf-8"
    )
    headfinal("parse", "in.txt", "--output", "in.conllu")
    expected = headfinal("parse", "in.conllu").stdout
    monkeypatch.setattr(inputs, "_CHUNK_CHARACTERS", 1)
    monkeypatch.setattr(worker, "_CHARACTERS_IN_ZONE", 1)
    assert headfinal("parse", "in.conllu").stdout == expected != ""


@pytest.mark.parametrize("source", ["in.txt", "in.conllu"])
@pytest.mark.parametrize("name", ["conllu", "cabocha", "jsonl"])
def test_a_chunk_in_parts_gives_the_same_output(headfinal, monkeypatch, source, name):
    from spacy_headfinal.pipeline.language import CHARACTERS_TO_PARSE

    Path("in.txt").write_text("猫だ。\n犬が 走る。鳥も飛ぶ。\n本\n学校で遊ぶ。\n" * 2, "utf-8")
    Path("my.rules").write_text("forbid mine:\n    from: ends[で]\n    to: any\n", "utf-8")
    headfinal("parse", "in.txt", "--output", "in.conllu")
    arguments = "parse", source, "--format", name, "--rules", "my.rules"
    whole = headfinal(*arguments)
    monkeypatch.setitem(CHARACTERS_TO_PARSE, "cpu", 6)
    in_parts = headfinal(*arguments)
    assert (in_parts.stdout, in_parts.stderr) == (whole.stdout, whole.stderr)
    assert whole.stderr.count("gave way") == 2


def test_large_fields_make_chunks_shorter(tmp_path):
    from spacy_headfinal.cli.inputs import in_chunks, read_texts

    record = json.dumps({"text": "猫", "page": "x" * 600_000})
    (path := tmp_path / "in.jsonl").write_text(f"{record}\n" * 5)
    options = {"input_format": None, "field": None, "format": "jsonl", "encoding": "utf-8"}
    chunks = in_chunks(read_texts(Namespace(files=[str(path)], **options)))
    assert [len(chunk) for chunk in chunks] == [2, 2, 1]


def test_parquet_needs_ray(headfinal, plain):
    Path("in.parquet").touch()
    for arguments in (["in.parquet"], ["in.txt", "--output", "out.parquet"]):
        result = headfinal("parse", *arguments)
        assert result.returncode == 1 and "only with --ray" in result.stderr


@pytest.mark.parametrize(
    "bad", [b"\xff", "あ".encode() * 1_000_001], ids=["undecodable", "too long"]
)
def test_a_failure_keeps_the_older_output(headfinal, plain, bad):
    Path("bad.txt").write_bytes(TEXT.encode() + bad)
    Path("out.conllu").write_text("older")
    result = headfinal("parse", "bad.txt", "--output", "out.conllu")
    assert result.returncode == 1 and "bad.txt:4" in result.stderr
    assert Path("out.conllu").read_text() == "older"
    assert sorted(os.listdir()) == ["bad.txt", "in.txt", "out.conllu"]
    assert headfinal("parse", "bad.txt").stdout == plain


def test_missing_things(headfinal, plain):
    assert "nowhere.txt: No such file" in headfinal("parse", "nowhere.txt").stderr
    assert "nowhere" in headfinal("parse", "in.txt", "--model", "nowhere").stderr
    assert "cannot use GPU 99" in headfinal("parse", "in.txt", "--gpu-id", 99).stderr


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--model", "missing"), 1)])
def test_garbage_is_collected_again_after_loading(headfinal, plain, options, status):
    assert headfinal("parse", "in.txt", *options).returncode == status
    assert gc.isenabled() and gc.get_threshold()[0] > 0


def test_a_saved_model(headfinal, plain, nlp):
    nlp.to_disk("saved")
    assert headfinal("parse", "in.txt", "--model", "saved").stdout == plain


def test_jobs_keep_the_order(headfinal, command):
    Path("many.txt").write_text("".join(f"{n}匹の猫が鳴く。\n" for n in range(5000)), "utf-8")
    output = subprocess.check_output([*command, "parse", "many.txt", "--jobs", "2"])
    assert output.decode() == headfinal("parse", "many.txt").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_it_answers_line_by_line_and_draws_a_tree_on_a_terminal(command):
    screen, terminal = os.openpty()
    with subprocess.Popen([*command, "parse"], stdin=subprocess.PIPE, stdout=terminal) as process:
        os.close(terminal)
        process.stdin.write("猫が鳴く。\n".encode())
        process.stdin.flush()
        assert os.read(screen, 1000).decode().startswith("猫が--+  nsubj")
    os.close(screen)
    assert process.returncode == 0


def test_a_closed_pipe_ends_it_quietly(command, tmp_path):
    (tmp_path / "many.txt").write_text(TEXT * 3000, "utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "parse", tmp_path / "many.txt"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize("name", ["tiny.conllu", "tiny.knp", "tiny.cabocha"])
@pytest.mark.parametrize("options", [[], ["--gold-words"], ["--join", "documents"]], ids=str)
def test_evaluate(headfinal, name, options):
    scores = json.loads(headfinal("evaluate", SAMPLES / name, "--json", *options).stdout)
    assert scores["Attachment"] > 90 and scores["Sentences"] == 100
    assert ("LAS" in scores) == (name == "tiny.conllu")


def test_evaluate_any_pipeline(headfinal):
    scores = json.loads(
        headfinal("evaluate", SAMPLES / "tiny.conllu", "--model", "blank:ja", "--json").stdout
    )
    assert scores["Words"] > 95 and scores["LAS"] == 0


def test_spacy_s_own_commands_are_imported_only_when_they_are_used():
    script = """
import os, sys
from spacy_headfinal import cli
cli.main(["parse", os.devnull])
import spacy
print("spacy.cli" in sys.modules, spacy.cli.download.__name__, spacy.info.__name__)
"""
    found = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert found == [str(sys.version_info < (3, 15)), "download", "info"]
