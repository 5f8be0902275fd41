"""Saving, sending and sharing a pipeline."""

import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
from helpers import BOY, SAMPLES, sample_examples, tree

import spacy_headfinal

TEXTS = [BOY, "", "雪舟（画家）は来た。\n・軽い", "３．５倍になった。"]


def trees(nlp, **options):
    return [tree(doc) for doc in nlp.pipe(TEXTS, **options)]


def test_disk_bytes_and_pickle(either, tmp_path):
    either.to_disk(tmp_path)
    rebuilt = spacy.util.load_model_from_config(either.config).from_bytes(either.to_bytes())
    for copy in (spacy.load(tmp_path), rebuilt, pickle.loads(pickle.dumps(either))):
        assert trees(copy) == trees(either)


def test_saved_weights_replace_loaded_ones_of_another_size(tmp_path):
    small = spacy.blank("ja")
    small.add_pipe("headfinal_parser", config={"model": {"width": 16}})
    small.initialize(lambda: sample_examples(small))
    small.to_disk(tmp_path)
    other = spacy.blank("ja")
    other.add_pipe("headfinal_parser")
    other(BOY)
    assert trees(other.from_disk(tmp_path)) == trees(spacy.load(tmp_path)) == trees(small)


def test_a_pipeline_saved_by_0_1_0_parses_as_it_did(tmp_path):
    """That release trained it on tiny.conllu, gave it a word and a rule, and noted its parses."""
    shutil.unpack_archive(SAMPLES / "pipeline-0.1.0.zip", tmp_path / "old")
    expected = json.loads((tmp_path / "old/parses.json").read_text("utf-8"))
    old = spacy.load(tmp_path / "old")
    old.to_disk(tmp_path / "new")
    for nlp in (old, spacy.load(tmp_path / "new")):
        assert len(nlp.get_pipe("headfinal_parser").grammar.additions) == 1
        for text, words in expected.items():
            doc = nlp(text)
            assert [[t.text, t.head.i, t.dep_, t.pos_] for t in doc] == [w[:4] for w in words]
            probabilities = [token._.head_probability for token in doc]
            assert probabilities == pytest.approx([word[4] for word in words], abs=1e-4)
    assert old.update(sample_examples(old), sgd=old.resume_training())["headfinal_parser"] > 0


def test_source(stock):
    nlp = spacy.blank("ja")
    nlp.add_pipe("headfinal_parser", source=spacy_headfinal.load())
    assert trees(nlp) == trees(stock)


@pytest.mark.parametrize(
    "file", ["tokenizer/segmenter", "headfinal_parser/classifier", "headfinal_parser/vectors"]
)
def test_damaged_and_newer_files_are_named(nlp, tmp_path, file):
    nlp.to_disk(tmp_path)
    data = (tmp_path / file).read_bytes()
    (tmp_path / file).write_bytes(data[:1000])
    with pytest.raises(ValueError, match=f"{file[-7:]}: damaged"):
        spacy.load(tmp_path)
    srsly.write_msgpack(tmp_path / file, {**srsly.msgpack_loads(data), "version": 99})
    with pytest.raises(ValueError, match="format 99"):
        spacy.load(tmp_path)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_processes(method, tmp_path):
    script = tmp_path / "run.py"
    script.write_text(
        f"""
import multiprocessing, spacy_headfinal
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy_headfinal.load()
    def parses(**options):
        docs = nlp.pipe({TEXTS!r} * 3, batch_size=2, **options)
        return [(d.to_json(), str(d._.bunsetsu), str(list(d.noun_chunks))) for d in docs]
    print(parses(n_process=2) == parses())
""",
        "utf-8",
    )
    assert subprocess.check_output([sys.executable, script], text=True).strip() == "True"


def test_threads(nlp):
    texts = [
        f"{number}匹の猫が{word}を見た。" for number in range(60) for word in ("魚", "鳥", "空")
    ]
    shared = spacy_headfinal.load()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: shared(text).to_json(), texts))
    assert found == [nlp(text).to_json() for text in texts]
