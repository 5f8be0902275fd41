"""`headfinal parse`."""

import argparse
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

from ..files import DECOMPRESSORS, STANDARD_INPUT, encode, file_type
from ..processes import map_in_processes
from .cluster import run_on_ray
from .common import (
    Commands,
    add_encoding,
    add_model_options,
    add_rules_option,
    note,
    open_bytes,
    positive,
)
from .inputs import Text, in_chunks, input_format, read_texts
from .worker import Result, Worker, choose_output

FORMATS = ("tree", "conllu", "cabocha", "jsonl", "csv", "html", "parquet")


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
        choices=["text", "jsonl", "conllu", "parquet"],
        help="by default the file's ending, else text",
    )
    add("--field", help="the JSON field or Parquet column that holds the text (text)")
    add_encoding(parser)
    lines = parser.add_mutually_exclusive_group().add_argument
    lines("--one-sentence-per-line", action="store_true", help="never split a line")
    lines(
        "--hard-wrapped",
        action="store_true",
        help="only a blank line ends a sentence, not every line end",
    )
    add(
        "-j", "--jobs", type=positive, help="the number of processes (1, or with --ray a core each)"
    )
    add(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on a Ray cluster, or on this machine, and write shards into the folder --output",
    )
    add_rules_option(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    if arguments.ray:
        run_on_ray(arguments)
        return
    arguments.format = arguments.format or _default_format(arguments.output)
    if arguments.format == "parquet":
        raise ValueError("Parquet is written only with --ray")
    # Its own lock would settle how processes start, and its thread would rule out a fork.
    tqdm.set_lock(threading.RLock())
    tqdm.monitor_interval = 0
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
        open_bytes(arguments.output) as stream,
        closing(_results(chunks, arguments, columns)) as results,
        tqdm(
            total=total,
            unit="B",
            unit_scale=True,
            miniters=1,
            delay=2,
            leave=False,
            disable=is_on_screen or None,
        ) as progress,
    ):
        stream.write(encode(output.start))
        for result in results:
            stream.write(result.output)
            stream.flush()
            progress.update(result.size)
            for warning in result.warnings:
                note(warning)
            if result.error:
                raise result.error
            del result  # or its megabytes would stay while the next is made
        stream.write(encode(output.end))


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


def _work(
    arguments: argparse.Namespace, columns: list[str] | None, chunk: list[Text]
) -> list[Result]:
    global _worker
    _worker = _worker or Worker(arguments, columns)
    return list(_worker(chunk))


def _results(
    chunks: Iterator[list[Text]], arguments: argparse.Namespace, columns: list[str] | None
) -> Any:
    if arguments.jobs in (None, 1):
        yield from chain.from_iterable(map(Worker(arguments, columns), chunks))
        return
    work = partial(_work, arguments, columns)
    with closing(map_in_processes(work, (c or None for c in chunks), arguments.jobs)) as results:
        yield from chain.from_iterable(results)
