"""project.yml, on a few sentences."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy
from helpers import BOY, ROOT, SAMPLES, assert_well_formed, tree
from spacy.tokens import DocBin


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")

    def run(name, **variables):
        options = [f"--vars.{key}={value}" for key, value in variables.items()]
        command = [sys.executable, "-m", "spacy", "project", "run", name, tmp_path, *options]
        return subprocess.run(command, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("sample", ["tiny.conllu", "tiny.knp"])
def test_train_and_evaluate(project, tmp_path, sample):
    shutil.copy(SAMPLES / sample, tmp_path)
    variables = {"train": sample, "dev": sample, "test": sample, "steps": 120}
    for name in ("train", "evaluate") if sample == "tiny.conllu" else ("train",):
        result = project(name, **variables)
        assert result.returncode == 0, result.stdout + result.stderr
    assert_well_formed(spacy.load(tmp_path / "training/model")(BOY))
    if sample == "tiny.conllu":
        assert json.loads((tmp_path / "metrics/raw.json").read_text())["LAS"] > 60


def test_a_wrong_checksum_stops_the_workflow(project, tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/ja_gsd-ud-train.ne.1.spacy").write_text("not the treebank")
    result = project("train")
    assert result.returncode != 0 and "wrong checksum" in result.stderr
    assert not (tmp_path / "corpus/train.spacy").exists()


def test_the_kanayama_study(headfinal, tmp_path):
    sample = SAMPLES / "tiny.conllu"
    headfinal("convert", sample, "--output", "train.spacy")
    options = ["--configs", ROOT / "configs", "--steps", 2, "--models", "models", "--output", "out"]
    assert headfinal("study", "kanayama", "train.spacy", sample, sample, *options).returncode == 0
    tables = json.loads((tmp_path / "out/tables.json").read_text("utf-8"))
    assert [size for size, _ in tables["curves"]["published"]] == [3, 6, 6, 8]
    assert len(tables["ablation"]) == 4 and tables["positions"]["licensed"] == 100
    assert "training sentences" in (tmp_path / "out/learning-curve.svg").read_text()


def test_relabelling_changes_only_what_the_student_disputes(headfinal, nlp, tmp_path):
    def docs(folder):
        return list(DocBin().from_disk(f"{folder}/0001.spacy").get_docs(nlp.vocab))

    other = "友人が駅前で撮った写真を母に送った。"
    (tmp_path / "raw.txt").write_text(f"{BOY}\n{other}\n", "utf-8")
    assert headfinal("project", "label", "raw.txt", "--sentences", 2, "-o", "first").returncode == 0
    (doc,) = docs("first")
    right = tree(doc)
    boy, friend = (next(t for t in doc if t.text == text) for text in ("男の子", "友人"))
    boy.head = next(t for t in doc if t.text == "買っ")
    friend.dep_ = "dislocated"  # a label alone is no dispute
    DocBin(docs=[doc]).to_disk("first/0001.spacy")
    nlp.to_disk("student")
    result = headfinal("project", "relabel", "first", "--student", "student", "-o", "second")
    assert "Parsed 1 sentences" in result.stderr
    right[friend.i] = tree(doc)[friend.i]
    assert tree(docs("second")[0]) == right != tree(doc)
