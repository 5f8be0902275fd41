"""The steps of project.yml that spaCy has no command for."""

import argparse
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import InputError, write_bytes
from . import distil, relabel
from .common import (
    Commands,
    add_command,
    add_model_options,
    add_treebank_options,
    load_pipeline,
    note,
    positive,
    read_usable,
)

if TYPE_CHECKING:
    from spacy.language import Language


def add_commands(commands: Commands) -> None:
    about = "train the word segmenter on a treebank"
    parser = add_command(commands, "train-tokenizer", about, train_tokenizer)
    add_treebank_options(parser, "FILE")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER")
    parser.add_argument(
        "--dictionary", metavar="FILE", help="a word list, beside the treebank's own words"
    )
    parser.add_argument(
        "--no-sudachi",
        dest="stacked",
        action="store_false",
        help="use only the features of Ushiku et al.",
    )

    steps = commands.add_parser("project", help="steps that project.yml runs").add_subparsers(
        required=True, metavar="STEP"
    )
    parser = steps.add_parser("verify", help="check assets against the checksums in project.yml")
    parser.set_defaults(run=verify)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser = steps.add_parser("vectors", help="reduce a pipeline's word vectors for the classifier")
    parser.set_defaults(run=reduce_vectors)
    parser.add_argument("model")
    parser.add_argument("output")
    parser.add_argument("--width", type=positive, default=96)
    parser = steps.add_parser(
        "calibrate", help="make a pipeline's arc probabilities match its accuracy"
    )
    parser.set_defaults(run=calibrate)
    add_treebank_options(parser, "DEV")
    add_model_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER")
    parser = steps.add_parser("combine", help="join the parsers of two pipelines in an ensemble")
    parser.set_defaults(run=combine)
    parser.add_argument("first", metavar="MODEL")
    parser.add_argument("second", nargs="?", metavar="OTHER", help="default: the bundled one")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER")
    distil.add_step(steps)
    relabel.add_step(steps)
    parser = steps.add_parser("bundle", help="copy a trained pipeline's weights into the package")
    parser.set_defaults(run=bundle)
    parser.add_argument("model")
    parser.add_argument("folder")


def train_tokenizer(arguments: argparse.Namespace) -> None:
    from spacy.util import minibatch
    from spacy.vocab import Vocab

    from ..formats.treebank import make_doc
    from ..pipeline.tokenizer import HeadFinalTokenizer
    from ..pipeline.word_lists import read_word_list

    sentences = read_usable(arguments)
    listed = (
        read_word_list(arguments.dictionary, arguments.encoding) if arguments.dictionary else []
    )
    tokenizer = HeadFinalTokenizer(Vocab())
    # In threes, so that it sees sentences both start a text and follow another.
    docs = (make_doc(tokenizer.vocab, group) for group in minibatch(sentences, 3))
    tokenizer.train(docs, dictionary=[word.text for word, _ in listed], stacked=arguments.stacked)
    tokenizer.to_disk(arguments.output)
    note(f"Trained the segmenter on {len(sentences):,} sentences")


def verify(arguments: argparse.Namespace) -> None:
    """`spacy project assets` reports a wrong checksum but still succeeds, so this step fails."""
    from weasel.util import load_project_config

    assets = {Path(asset["dest"]): asset for asset in load_project_config(Path()).get("assets", [])}
    for path in map(Path, arguments.files):
        if not path.exists():
            advice = "; run 'spacy project assets'" if path in assets else ""
            raise InputError(path, None, f"not found{advice}")
        if not assets.get(path, {}).get("checksum"):
            note(f"{path}: project.yml has no checksum for it")
        elif (
            hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
            == assets[path]["checksum"]
        ):
            note(f"{path}: checksum verified")
        else:
            raise InputError(path, None, "wrong checksum; delete it and run 'spacy project assets'")


def reduce_vectors(arguments: argparse.Namespace) -> None:
    import spacy

    from ..models.vectors import WordVectors

    vectors = spacy.load(arguments.model).vocab.vectors
    if not vectors.key2row:
        raise ValueError(f"the pipeline {arguments.model} has no table of word vectors")
    write_bytes(arguments.output, WordVectors.reduce(vectors, arguments.width).to_bytes())


def calibrate(arguments: argparse.Namespace) -> None:
    from ..evaluate.calibration import calibrate
    from ..models.encoders import economise

    nlp = load_pipeline(arguments)
    economise(nlp)
    note(f"Scaled the arc scores by {calibrate(nlp, read_usable(arguments)):.2f}")
    _save(nlp, arguments.output)


def combine(arguments: argparse.Namespace) -> None:
    import spacy

    from .. import load
    from ..pipeline.combine import combine

    nlp = spacy.load(arguments.first)
    combine(nlp, spacy.load(arguments.second) if arguments.second else load())
    _save(nlp, arguments.output)


def _save(nlp: Language, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder)


def bundle(arguments: argparse.Namespace) -> None:
    import spacy

    from .. import load
    from ..adaptation.adapt import find_tokenizer
    from ..pipeline.explain import find_parser
    from ..pipeline.tokenizer import SEGMENTER_FILE
    from ..pipeline.weights import dump

    nlp, default = spacy.load(arguments.model), load()
    ours, theirs = (
        n.config.interpolate()["components"]["headfinal_parser"] for n in (default, nlp)
    )
    only_for_training = {"word_dropout": None}
    if ours["model"] | only_for_training != theirs["model"] | only_for_training:
        raise ValueError(
            f"{arguments.model} does not have the default architecture, {ours['model']}"
        )
    parser = find_parser(nlp)[1]
    write_bytes(Path(arguments.folder, SEGMENTER_FILE), find_tokenizer(nlp).segmenter.to_bytes())
    for name, data in dump(parser.model, parser.loaded.inventory).items():
        write_bytes(Path(arguments.folder, name), data)
