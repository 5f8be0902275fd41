"""The `relabel` step: a costly teacher parses only the sentences that a student disputes.

Where a student and its first teacher agree they are seldom wrong, so this is nearly a vote of three.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import InputError, write_bytes
from .common import Commands, add_model_options, load_pipeline, note
from .distil import add_shard_folder, pack_shard

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_TREE = ["HEAD", "DEP", "POS"]


def add_step(steps: Commands) -> None:
    parser = steps.add_parser(
        "relabel", help="parse again what a student disputes in `label`'s work"
    )
    parser.set_defaults(run=run)
    parser.add_argument("shards", type=Path, metavar="FOLDER")
    parser.add_argument("--student", required=True, metavar="MODEL")
    add_shard_folder(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    import spacy
    from spacy.tokens import DocBin

    from ..models.encoders import economise

    paths = sorted(arguments.shards.glob("*.spacy"))
    if not paths:
        raise InputError(arguments.shards, None, "holds no .spacy files; run the label step")
    teacher, student = load_pipeline(arguments), spacy.load(arguments.student)
    economise(teacher)
    for path in paths:
        if not (arguments.output / path.name).exists():
            docs = list(DocBin().from_disk(path).get_docs(teacher.vocab))
            count = _settle_disputes(docs, student, teacher, path)
            write_bytes(arguments.output / path.name, pack_shard(docs))
            note(f"Parsed {count:,} sentences of {path.name} again")


def _settle_disputes(docs: list[Doc], student: Language, teacher: Language, path: Path) -> int:
    from ..pipeline.given import make_one_sentence

    disputed = []
    for doc, rival in zip(docs, student.pipe(doc.text for doc in docs)):
        unparsed = teacher.make_doc(doc.text)
        if len({parse.to_array("ORTH").tobytes() for parse in (doc, rival, unparsed)}) > 1:
            raise InputError(path, None, "its words are not those of both pipelines' tokenizers")
        differs = doc.to_array("HEAD") != rival.to_array("HEAD")
        for sentence in doc.sents:
            words = slice(sentence.start, sentence.end)
            if differs[words].any():
                disputed.append((make_one_sentence(unparsed[words].as_doc()), (doc, words)))
    disputed.sort(key=lambda item: len(item[0].text))  # like lengths waste the least padding
    for parsed, (doc, words) in teacher.pipe(disputed, as_tuples=True, batch_size=32):
        tree = doc.to_array(_TREE)
        tree[words] = parsed.to_array(_TREE)
        doc.from_array(_TREE, tree)
    return len(disputed)
