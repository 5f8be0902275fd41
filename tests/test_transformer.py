"""configs/transformer.cfg, with a tiny random encoder."""

import pytest
import spacy
from helpers import BOY, ROOT, SAMPLES, assert_well_formed, sample_examples
from spacy.training import Corpus
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Adam

import spacy_headfinal
from spacy_headfinal.pipeline.augment import EverydayText
from spacy_headfinal.pipeline.combine import combine

pytest.importorskip("spacy_transformers", reason="needs the transformers extra")


def test_training_with_an_encoder(headfinal, tmp_path):
    import transformers

    characters = sorted(set((SAMPLES / "tiny.conllu").read_text("utf-8")) - set("\t\n "))
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *characters,
        *(f"##{c}" for c in characters),
    ]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(
        vocab=vocabulary, do_lower_case=False, model_max_length=512
    ).save_pretrained("encoder")
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    transformers.BertModel(
        transformers.BertConfig(vocab_size=len(pieces), **sizes)
    ).save_pretrained("encoder")
    headfinal("convert", SAMPLES / "tiny.conllu", "--output", "train.spacy")
    overrides = {
        "vars.encoder": "encoder",
        "paths.train": "train.spacy",
        "paths.dev": "train.spacy",
    }
    overrides |= {"training.max_steps": 100, "training.eval_frequency": 100}
    overrides["components.transformer.model.transformer_config.num_hidden_layers"] = 2
    overrides["training.before_update.frozen_layers"] = 1
    nlp = init_nlp(spacy.util.load_config(ROOT / "configs/transformer.cfg", overrides))
    encoder = nlp.get_pipe("transformer").model.transformer
    weights = [layer.output.dense.weight for layer in encoder.encoder.layer]
    before = [matrix.clone() for matrix in weights]
    train(nlp, tmp_path)
    assert [old.equal(new) for old, new in zip(before, weights)] == [True, False]
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"]["ud_las"] > 0.9
    for doc in nlp.pipe([BOY, "", "雪舟（画家）は来た。\n・軽い"]):
        assert_well_formed(doc)
    assert len(spacy_headfinal.explain(nlp, BOY)[0].bunsetsu) == 6

    small = spacy_headfinal.load()
    examples = list(Corpus("train.spacy", augmenter=EverydayText(1, 0))(small))
    optimizer = small.initialize(lambda: examples, sgd=Adam(0.01))
    for _ in range(30):
        small.update(examples, sgd=optimizer)
    combine(nlp, small)
    nlp.to_disk(tmp_path / "both")
    nlp = spacy.load(tmp_path / "both")
    assert nlp.get_pipe("transformer").listening_components == ["headfinal_parser"]
    assert nlp.evaluate(sample_examples(nlp))["ud_las"] > 0.9
