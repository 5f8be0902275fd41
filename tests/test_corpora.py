"""Checks on real treebanks. They use development sets only, and assert floors, not figures."""

import io
import json
import tarfile
from pathlib import Path

import pytest
from test_formats import assert_valid_conllu, write
from udtools import udeval

from spacy_headfinal.evaluate.runner import evaluate, parse_treebank
from spacy_headfinal.formats.readers import read_treebank


@pytest.fixture(scope="module")
def dev(corpora):
    return corpora / "ud-japanese-gsd/ja_gsd-ud-dev.conllu"


def as_json(headfinal, *arguments):
    return json.loads(headfinal(*arguments, "--json").stdout)


def test_accuracy_and_calibration(headfinal, dev):
    scores = as_json(headfinal, "evaluate", dev, "--calibration")
    assert scores["Words"] > 98.7 and scores["LAS"] > 91.7 and scores["Calibration error"] < 3
    assert as_json(headfinal, "evaluate", dev, "--split-mode", "A")["LAS"] > 89


@pytest.mark.parametrize("join", [1, 10])
def test_our_scores_are_the_official_ones(nlp, dev, join, tmp_path):
    sentences = list(read_treebank([str(dev)]))
    output = write("conllu", [doc for doc, _ in parse_treebank(nlp, sentences, join=join)])
    system = udeval.load_conllu(io.StringIO(output), "system", {})
    official = udeval.evaluate(udeval.load_conllu_file(str(dev)), system)
    ours = evaluate(nlp, sentences, join=join)
    for measure in ("Words", "Sentences", "UPOS", "XPOS", "Lemmas", "UAS", "LAS", "CLAS"):
        assert ours[measure] == pytest.approx(official[measure].f1), measure
    (tmp_path / "out.conllu").write_text(output, "utf-8")
    assert_valid_conllu(tmp_path / "out.conllu")


def test_grammar_coverage(headfinal, dev):
    found = as_json(headfinal, "rules", "coverage", dev)
    assert found["licensed"] >= 99 and found["candidates"] <= 4 and found["in_window"] >= 96
    assert max(found["by_rule"].values()) < found["arcs"] / 4


@pytest.mark.parametrize(
    ("language", "published"),
    [("ja", [0.45, 0.96, 1.00]), ("ko", [0.63, 0.70, 0.98]), ("ta", [0.71, 0.92, 0.97])],
)
def test_head_final_ratios(headfinal, corpora, language, published):
    found = as_json(
        headfinal, "stats", corpora / f"head-final-ratio/{language}-ud-dev-r2.0.conllu.xz"
    )
    assert [round(found[key], 2) for key in ("all", "content", "selected")] == published


@pytest.mark.parametrize("name", ["ja_gsd-ud-dev-r2.18.conllu.xz", "ud_gsd_dev.cabocha.xz"])
def test_other_releases(headfinal, corpora, name):
    assert (
        headfinal("convert", corpora / "format-samples" / name, "-o", "out.conllu").returncode == 0
    )
    assert as_json(headfinal, "evaluate", "out.conllu")["Attachment"] > 84


@pytest.mark.parametrize(
    ("archive", "ids", "floor"),
    [("kwdlc", "split_for_pas/dev.id", 83), ("wikipedia-annotated-corpus", "dev.id", 75)],
)
def test_kyoto_corpora(headfinal, corpora, archive, ids, floor):
    with tarfile.open(corpora / f"{archive}.tar.xz") as packed:
        wanted = set(packed.extractfile(f"id/{ids}").read().decode().split())
        members = [m for m in packed if Path(m.name).stem in wanted]
        Path("dev.knp").write_bytes(b"".join(packed.extractfile(m).read() for m in members))
    assert as_json(headfinal, "evaluate", "dev.knp")["Attachment"] > floor
