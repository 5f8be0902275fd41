"""`headfinal project label`: a teacher parses raw text, for a smaller model to learn from."""

import argparse
import html
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..files import file_type, read_lines, write_bytes
from .common import Commands, add_encoding, add_model_options, load_pipeline, note, positive

_DOCS_IN_SHARD = 2000
_SENTENCES_IN_DOC = 2
# Training passes over asides, so labelling them would be wasted.
_ASIDE = re.compile(r" ?\([^()]*\)")
_JAPANESE_SIDE = re.compile(r"<j>(.*?)</j>")
_LONGEST_PARAGRAPH = 2000
_SENTENCE = re.compile(r"(?:[^。「」]|「[^「」]*」)+。")
_PROSE = re.compile(r"(?=(?:.*?[ぁ-ん]){5})[^\s()]{12,120}")


def add_step(steps: Commands) -> None:
    parser = steps.add_parser("label", help="parse a sample of raw text into training data")
    parser.set_defaults(run=run)
    parser.add_argument(
        "files",
        nargs="+",
        metavar="TEXT",
        help="a paragraph on each line; or a treebank, or a folder of XML with <j> elements",
    )
    parser.add_argument(
        "--exclude", nargs="+", default=[], metavar="GOLD", help="held-out sentences"
    )
    parser.add_argument(
        "--sentences",
        type=positive,
        required=True,
        metavar="N",
        help="the earlier files are used up first",
    )
    add_shard_folder(parser)
    add_encoding(parser)
    add_model_options(parser)


def add_shard_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="shards that are there already are kept, so a run resumes",
    )


def _paragraphs(path: str, encoding: str) -> Iterator[str]:
    from ..formats.readers import READERS, read_treebank

    if file_type(path) in READERS:
        yield from (
            "".join(sentence.words) for sentence in read_treebank([path], encoding=encoding)
        )
    elif Path(path).is_dir():
        # NICT's bilingual corpus of Kyoto articles. Not all of its files are well-formed XML.
        for file in sorted(Path(path).rglob("*.xml")):
            yield from map(
                html.unescape, _JAPANESE_SIDE.findall("".join(read_lines(file, encoding)))
            )
    else:
        yield from read_lines(path, encoding)


def prose_sentences(path: str, encoding: str) -> Iterator[str]:
    """Whole sentences, without the headings, lists and tables around them."""
    from ..ja.characters import fold

    for paragraph in _paragraphs(path, encoding):
        plain = _ASIDE.sub("", _ASIDE.sub("", fold(paragraph)[0]))
        yield from filter(_PROSE.fullmatch, _SENTENCE.findall(plain[:_LONGEST_PARAGRAPH]))


def pack_shard(docs: Iterable[Any]) -> bytes:
    from spacy.tokens import DocBin

    return DocBin(["ORTH", "POS", "HEAD", "DEP", "TAG"], docs=docs).to_bytes()


def run(arguments: argparse.Namespace) -> None:
    from spacy.util import minibatch

    from ..models.encoders import economise

    held_out = {s for path in arguments.exclude for s in prose_sentences(path, arguments.encoding)}
    sentences = []
    for path in arguments.files:
        found = sorted(set(prose_sentences(path, arguments.encoding)) - held_out)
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
            write_bytes(path, pack_shard(docs))
        note(f"Labelled shard {number} of {len(shards)}")
