"""`headfinal parse`."""

import argparse
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ..files import DECOMPRESSORS, STANDARD_INPUT, InputError, file_type
from .common import (
    Commands,
    add_encoding,
    add_model_options,
    add_rules_option,
    load_pipeline,
    note,
    open_output,
    positive,
)
from .inputs import Text, in_chunks, input_format, read_texts

if TYPE_CHECKING:
    from spacy.tokens import Doc

FORMATS = ("tree", "conllu", "cabocha", "jsonl", "csv", "html")
_WITH_PROBABILITIES = ("cabocha", "jsonl", "csv")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("parse", help="parse text", description="Parse Japanese text.")
    parser.set_defaults(run=run)
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        default=[STANDARD_INPUT],
        help="by default, standard input",
    )
    add(
        "-f",
        "--format",
        choices=FORMATS,
        help="by default the ending of --output, else tree on a terminal, else conllu",
    )
    add("-o", "--output", metavar="FILE", help="replaced only once the new one is whole")
    add(
        "--input-format",
        choices=["text", "jsonl", "conllu"],
        help="by default the file's ending, else text",
    )
    add("--field", help="the JSON field that holds the text (text)")
    add_encoding(parser)
    lines = parser.add_mutually_exclusive_group().add_argument
    lines("--one-sentence-per-line", action="store_true", help="never split a line")
    lines(
        "--hard-wrapped",
        action="store_true",
        help="only a blank line ends a sentence, not every line end",
    )
    add("-j", "--jobs", type=positive, default=1, help="the number of processes (1)")
    add_rules_option(parser)
    add_model_options(parser)


class Output(NamedTuple):
    start: str
    write: Callable[..., str]
    end: str = ""


def choose_output(name: str, columns: list[str] | None) -> Output:
    from ..formats import cabocha, conllu, jsonl, picture, spreadsheet, tree

    table = spreadsheet.CsvWriter(columns)
    return {
        "tree": Output("", tree.write_tree),
        "conllu": Output("", conllu.write_conllu),
        "cabocha": Output("", cabocha.write_cabocha),
        "jsonl": Output("", jsonl.write_jsonl),
        "csv": Output(table.header(), table.write),
        "html": Output(picture.PAGE_START, picture.write_html, picture.PAGE_END),
    }[name]


class Result(NamedTuple):
    output: str
    size: int  # of the input, roughly, in bytes
    warnings: list[InputError]
    error: InputError | None


class Worker:
    """Turns a chunk of input into output text, which is cheap to send between processes."""

    def __init__(self, arguments: argparse.Namespace, columns: list[str] | None) -> None:
        from ..pipeline.settings import configure

        self.arguments = arguments
        self.write = choose_output(arguments.format, columns).write
        self.nlp = load_pipeline(arguments)
        wanted = {
            "hard_wrapped": arguments.hard_wrapped,
            "probabilities": arguments.format in _WITH_PROBABILITIES,
        }
        configure(self.nlp, **{name: True for name, value in wanted.items() if value})

    def __call__(self, chunk: list[Text]) -> Result:
        from ..formats.view import Record, view_sentences
        from ..pipeline.notes import read_overruled

        error = None
        for number, text in enumerate(chunk):
            if len(text.text) > self.nlp.max_length:
                cause = f"longer than {self.nlp.max_length:,} characters; add line breaks"
                chunk, error = chunk[:number], InputError(text.path, text.line, cause)
                break
        docs = list(self.nlp.pipe(map(self.make_doc, chunk)))
        if not all(doc.has_annotation("DEP") for doc in docs[:1]):
            raise ValueError(f"the pipeline {self.arguments.model} has no parser")
        records = [Record(doc, text.name, text.fields) for doc, text in zip(docs, chunk)]
        size = sum(len(text.text.encode(self.arguments.encoding, "replace")) + 1 for text in chunk)
        warnings = [
            InputError(
                text.path,
                text.line,
                f"the rule '{rule}' gave way at character {offset}: no tree obeys it",
            )
            for doc, text in zip(docs, chunk)
            for offset, rule in read_overruled(doc).items()
        ]
        return Result(
            "".join(map(self.write, records, view_sentences(docs))), size, warnings, error
        )

    def make_doc(self, text: Text) -> "Doc":
        from spacy.tokens import Doc

        from ..pipeline.given import make_one_sentence

        if text.words is not None:
            return make_one_sentence(Doc(self.nlp.vocab, words=text.words, spaces=text.spaces))
        doc = self.nlp.make_doc(text.text)
        return make_one_sentence(doc) if self.arguments.one_sentence_per_line else doc


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    arguments.format = arguments.format or _default_format(arguments.output)
    total = _input_size(arguments)
    chunks = in_chunks(read_texts(arguments))
    columns = None
    if arguments.format == "csv" and any(
        input_format(p, arguments) == "jsonl" for p in arguments.files
    ):
        first = next(chunks)
        columns = list(first[0].fields or ()) if first else []
        chunks = chain([first], chunks)
    output = choose_output(arguments.format, columns)
    is_on_screen = arguments.output is None and sys.stdout.isatty()
    with (
        open_output(arguments.output) as stream,
        closing(_results(chunks, arguments, columns)) as results,
        tqdm(
            total=total,
            unit="B",
            unit_scale=True,
            delay=2,
            leave=False,
            disable=is_on_screen or None,
        ) as progress,
    ):
        stream.write(output.start)
        for result in results:
            stream.write(result.output)
            stream.flush()
            progress.update(result.size)
            for warning in result.warnings:
                note(warning)
            if result.error:
                raise result.error
        stream.write(output.end)


def _default_format(path: str | None) -> str:
    if path in (None, "-"):
        return "tree" if sys.stdout.isatty() else "conllu"
    return file_type(path or "") if file_type(path or "") in FORMATS else "conllu"


def _input_size(arguments: argparse.Namespace) -> int | None:
    """In bytes, if it is all plain text files. Also finds a missing file before any work is done."""
    paths = arguments.files
    sizes = [0 if path == STANDARD_INPUT else os.stat(path).st_size for path in paths]
    is_plain = all(
        input_format(path, arguments) == "text" and not path.endswith(tuple(DECOMPRESSORS))
        for path in paths
    )
    return sum(sizes) if is_plain and all(sizes) else None


_worker: Worker | None = None


def _work(arguments: argparse.Namespace, columns: list[str] | None, chunk: list[Text]) -> Result:
    global _worker
    _worker = _worker or Worker(arguments, columns)
    return _worker(chunk)


def _results(
    chunks: Iterator[list[Text]], arguments: argparse.Namespace, columns: list[str] | None
) -> Any:
    if arguments.jobs == 1:
        yield from map(Worker(arguments, columns), filter(None, chunks))
        return
    pending: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(
        arguments.jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        for chunk in chain(chunks, [[]]):
            if chunk:
                pending.append(pool.submit(_work, arguments, columns, chunk))
            while len(pending) > (3 * arguments.jobs if chunk else 0):
                yield pending.popleft().result()
    except BrokenExecutor:
        raise OSError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
