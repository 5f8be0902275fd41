"""`headfinal convert`."""

import argparse
from typing import TYPE_CHECKING

from ..files import file_type, write_bytes
from .common import (
    Commands,
    add_command,
    add_treebank_options,
    note,
    open_bytes,
    positive,
    read_usable,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..formats.treebank import Sentence

FORMATS = ("spacy", "conllu", "cabocha")

_SENTENCES_AT_ONCE = 500


def add_commands(commands: Commands) -> None:
    about = "convert a treebank to training data or to another format"
    parser = add_command(commands, "convert", about, run)
    add_treebank_options(parser, "FILE")
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="by default, standard output")
    add("-f", "--format", choices=FORMATS, help="by default the ending of --output, else conllu")
    add(
        "--sentences-per-doc",
        type=positive,
        default=3,
        metavar="N",
        help="in .spacy output; joined sentences teach where sentences end (3)",
    )


def run(arguments: argparse.Namespace) -> None:
    from spacy.tokens import DocBin
    from spacy.util import minibatch
    from spacy.vocab import Vocab

    from ..formats.treebank import make_doc

    ending = file_type(arguments.output or "")
    kind = arguments.format or (ending if ending in FORMATS else "conllu")
    if kind == "spacy" and not arguments.output:
        raise ValueError("the spacy format needs --output")
    sentences = read_usable(arguments)
    vocab = Vocab()
    size = arguments.sentences_per_doc if kind == "spacy" else 1
    docs = [make_doc(vocab, group) for group in minibatch(sentences, size)]
    if kind == "spacy":
        write_bytes(arguments.output, DocBin(docs=docs).to_bytes())
    else:
        _write_text(docs, sentences, kind, arguments.output)
    marked = sum(bool(sentence.bunsetsu_starts) for sentence in sentences)
    note(f"Converted {len(sentences):,} sentences, {marked:,} of them with bunsetsu marks")
    if kind == "spacy":
        _report_unlearnable(docs)


def _write_text(docs: list[Doc], sentences: list[Sentence], kind: str, path: str | None) -> None:
    from ..formats.cabocha import write_cabocha
    from ..formats.conllu import write_conllu
    from ..formats.view import Record, View

    write = write_conllu if kind == "conllu" else write_cabocha
    records, used = [], set()
    for number, sentence in enumerate(sentences, 1):
        name = "_".join((sentence.name or str(number)).split())
        name = f"{name}-{number}" if name in used else name
        used.add(name)
        records.append(Record(name))
    with open_bytes(path) as stream:
        for start in range(0, len(docs), _SENTENCES_AT_ONCE):
            some = slice(start, start + _SENTENCES_AT_ONCE)
            stream.write(write(records[some], View.of_docs(docs[some], marked=True)))


def _report_unlearnable(docs: list[Doc]) -> None:
    from ..pipeline.bunsetsu import gold_rows

    leftward = crossing = 0
    for doc in docs:
        heads = gold_rows(doc)[:, 3].tolist()
        for number, head in enumerate(heads):
            leftward += head < number
            crossing += max(heads[number + 1 : head], default=head) > head
    note(f"Bunsetsu arcs that the parser cannot learn: {leftward:,} leftward, {crossing:,} crossed")
