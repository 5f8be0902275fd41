"""Options and plumbing that several subcommands share."""

import argparse
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ..files import InputError, file_type, read_lines, replacing

if TYPE_CHECKING:
    from spacy.language import Language

    from ..formats.treebank import Sentence

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]
TREEBANK_FORMATS = ("conllu", "spacy", "cabocha", "knp")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"'{name}' is not a known text encoding") from None
    return name


def add_command(
    commands: Commands, name: str, about: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    return parser


def is_treebank(path: str) -> bool:
    return file_type(path) in TREEBANK_FORMATS or Path(path).is_dir()


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, default="utf-8", help="of the input, such as cp932 (utf-8)"
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="a spaCy pipeline's name or folder (the bundled one)")
    parser.add_argument("--gpu-id", type=int, default=-1, help="run the classifier on this GPU")


def add_rules_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules", action="append", metavar="FILE", help="your own rules; may be repeated"
    )


def add_treebank_options(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("treebank", nargs="+", metavar=name, help="treebank files or folders")
    parser.add_argument(
        "--input-format",
        choices=TREEBANK_FORMATS,
        help="by default each file's ending tells it",
    )
    parser.add_argument(
        "--ids", action="append", metavar="FILE", help="use only the documents listed, one a line"
    )
    add_encoding(parser)


def load_pipeline(arguments: argparse.Namespace) -> Language:
    import spacy

    from .. import load

    if arguments.gpu_id >= 0:
        try:
            spacy.require_gpu(arguments.gpu_id)
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"cannot use GPU {arguments.gpu_id}: {error}") from None
    nlp = load() if arguments.model is None else spacy.load(arguments.model)
    for path in getattr(arguments, "rules", None) or ():
        from ..pipeline.explain import find_parser

        find_parser(nlp)[1].add_rules(Path(path))
    return nlp


def read_usable(arguments: argparse.Namespace, paths: list[str] | None = None) -> list[Sentence]:
    """The sentences of the treebank options whose trees are sound. The others are reported."""
    from ..formats.readers import read_treebank
    from ..formats.treebank import sound_sentences

    paths = paths or arguments.treebank
    sentences: Iterable[Sentence] = read_treebank(
        paths, kind=arguments.input_format, encoding=arguments.encoding
    )
    if arguments.ids:
        wanted = {line.strip() for path in arguments.ids for line in read_lines(path)}
        sentences = (s for s in sentences if s.document in wanted or s.name in wanted)
    usable = sound_sentences(sentences, note)
    if not usable:
        raise InputError((arguments.ids or paths)[0], None, "no usable sentence is left")
    return usable


def note(message: object) -> None:
    print(message, file=sys.stderr)


def open_bytes(path: str | None) -> AbstractContextManager[IO[bytes]]:
    """The file, or standard output if there is none."""
    return nullcontext(sys.stdout.buffer) if path in (None, "-") else replacing(path or "")


@contextmanager
def open_output(path: str | None) -> Iterator[Any]:
    """The same as a UTF-8 text stream."""
    with open_bytes(path) as binary:
        stream = io.TextIOWrapper(
            binary, "utf-8", "backslashreplace", newline="", write_through=True
        )
        try:
            yield stream
        finally:
            stream.detach()
