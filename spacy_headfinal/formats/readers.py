"""Finds treebank files and the reader for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..files import STANDARD_INPUT, InputError, file_type
from .cabocha import read_cabocha
from .conllu import read_conllu
from .docbin import read_docbin
from .knp import read_knp
from .treebank import Sentence

READERS = {"conllu": read_conllu, "spacy": read_docbin, "cabocha": read_cabocha, "knp": read_knp}


def read_treebank(
    paths: Sequence[str], *, kind: str | None = None, encoding: str = "utf-8"
) -> Iterator[Sentence]:
    """The sentences of files and of folders of them. A file's ending tells its `kind` by default."""
    for path in paths:
        files = [path]
        if path != STANDARD_INPUT and Path(path).is_dir():
            found = (p for p in Path(path).rglob("[!.]*") if p.is_file())
            files = sorted(str(p) for p in found if file_type(p) in ([kind] if kind else READERS))
        count = 0
        for file in files:
            reader = READERS.get(kind or file_type(file))
            if reader is None:
                known = ", ".join(READERS)
                raise InputError(file, None, f"its ending is none of {known}; use --input-format")
            for sentence in reader(file, encoding):
                count += 1
                yield sentence
        if not count:
            raise InputError(path, None, "holds no sentences of a treebank")
