"""`headfinal project label`: a teacher parses raw text, for a smaller model to learn from."""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from ..files import read_lines, write_bytes
from .common import Commands, add_encoding, add_model_options, load_pipeline, note, positive

_DOCS_IN_SHARD = 2000
_SENTENCES_IN_DOC = 2
# Training passes over asides, so labelling them would be wasted.
_ASIDE = re.compile(r"[（(][^（）()]*[）)]")
_SENTENCE = re.compile(r"(?:[^。「」]|「[^「」]*」)+。")
_PROSE = re.compile(r"(?=(?:.*?[ぁ-ん]){5})[^\s（）()]{12,120}")


def add_step(steps: Commands) -> None:
    parser = steps.add_parser("label", help="parse a sample of raw text into training data")
    parser.set_defaults(run=run)
    parser.add_argument("files", nargs="+", metavar="TEXT", help="a paragraph on each line")
    parser.add_argument(
        "--sentences",
        type=positive,
        required=True,
        metavar="N",
        help="the earlier files are used up first",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="shards that are there already are kept, so a run resumes",
    )
    add_encoding(parser)
    add_model_options(parser)


def prose_sentences(path: str, encoding: str) -> Iterator[str]:
    """Whole sentences, without the headings, lists and tables around them."""
    for line in read_lines(path, encoding):
        line = _ASIDE.sub("", _ASIDE.sub("", line))
        yield from filter(_PROSE.fullmatch, _SENTENCE.findall(line))


def run(arguments: argparse.Namespace) -> None:
    from spacy.tokens import DocBin
    from spacy.util import minibatch

    from ..models.encoders import economise

    sentences = []
    for path in arguments.files:
        found = list(dict.fromkeys(prose_sentences(path, arguments.encoding)))
        random.Random(0).shuffle(found)
        sentences += found
    texts = map("".join, minibatch(sentences[: arguments.sentences], _SENTENCES_IN_DOC))
    shards = list(minibatch(texts, _DOCS_IN_SHARD))
    nlp = load_pipeline(arguments)
    economise(nlp)
    for number, shard in enumerate(shards, 1):
        path = arguments.output / f"{number:04}.spacy"
        if not path.exists():
            # Texts of like length waste the least padding.
            docs = nlp.pipe(sorted(shard, key=len), batch_size=32)
            write_bytes(path, DocBin(["ORTH", "POS", "HEAD", "DEP", "TAG"], docs=docs).to_bytes())
        note(f"Labelled shard {number} of {len(shards)}")
