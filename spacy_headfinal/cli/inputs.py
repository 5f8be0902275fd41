"""What `headfinal parse` reads: texts with their place and their other fields."""

import argparse
import json
import os
import select
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..files import STANDARD_INPUT, InputError, Report, file_type, read_lines, refuse

_CHUNK_CHARACTERS = 100_000  # Sudachi is faster in long stretches
_FORMAT_BY_ENDING = {"jsonl": "jsonl", "ndjson": "jsonl", "conllu": "conllu", "parquet": "parquet"}


class Text(NamedTuple):
    path: str
    line: int
    name: str
    text: str
    words: list[str] | None = None  # when the input is tokenised
    spaces: list[bool] | None = None
    fields: dict[str, Any] | None = None
    json_length: int = 0


def input_format(path: str, arguments: argparse.Namespace) -> str:
    by_ending = _FORMAT_BY_ENDING.get(file_type(path))
    return arguments.input_format or by_ending or ("jsonl" if arguments.field else "text")


def read_texts(arguments: argparse.Namespace) -> Iterator[Text]:
    for number, path in enumerate(arguments.files, 1):
        for text in read_file(path, arguments, refuse):
            yield text._replace(name=f"f{number}-{text.name}") if len(arguments.files) > 1 else text


def read_file(path: str, arguments: argparse.Namespace, report: Report) -> Iterator[Text]:
    kind = input_format(path, arguments)
    if kind == "parquet":
        raise InputError(path, None, "Parquet is read only with --ray")
    if kind == "conllu":
        return _read_tokenised(path, arguments)
    return (_read_jsonl if kind == "jsonl" else _read_plain)(path, arguments, report)


def _read_plain(path: str, arguments: argparse.Namespace, report: Report) -> Iterator[Text]:
    """A text for each line that is not blank, or for each paragraph if the lines are wrapped."""
    paragraph: list[str] = []
    first = 0
    for number, line in enumerate(read_lines(path, arguments.encoding, report), 1):
        is_blank = line.isspace()
        if not is_blank:
            first = first if paragraph else number
            paragraph.append(line)
        if paragraph and (is_blank or not arguments.hard_wrapped):
            yield Text(path, first, str(first), "".join(paragraph).removesuffix("\n"))
            paragraph = []
    if paragraph:
        yield Text(path, first, str(first), "".join(paragraph).removesuffix("\n"))


def _read_jsonl(path: str, arguments: argparse.Namespace, report: Report) -> Iterator[Text]:
    from ..formats.jsonl import RESULT_FIELD

    field = arguments.field or "text"
    keeps_text = arguments.format in ("jsonl", "parquet")
    for number, line in enumerate(read_lines(path, arguments.encoding, report), 1):
        if line.isspace():
            continue
        try:
            fields = _json_object(line, field)
            if keeps_text and RESULT_FIELD in fields:
                raise ValueError(f"the parse would overwrite the field '{RESULT_FIELD}'")
        except ValueError as error:
            report(InputError(path, number, str(error)))
        else:
            text = fields[field] if keeps_text else fields.pop(field)
            yield Text(path, number, str(number), text or "", fields=fields, json_length=len(line))


def _json_object(line: str, field: str) -> dict[str, Any]:
    try:
        fields = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not one whole JSON object: {getattr(error, 'msg', error)}") from None
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object")
    if field not in fields:
        known = ", ".join(list(fields)[:10]) or "none"
        raise ValueError(f"no field '{field}' (it has: {known}); use --field")
    if not isinstance(fields[field], str | None):
        raise ValueError(f"the field '{field}' is not a string")
    return fields


def _read_tokenised(path: str, arguments: argparse.Namespace) -> Iterator[Text]:
    from ..formats.conllu import read_conllu

    for sentence in read_conllu(path, arguments.encoding):
        name = "_".join((sentence.name or str(sentence.line)).split())
        spaces = [*sentence.spaces[:-1], False]
        yield Text(path, sentence.line, name, "".join(sentence.words), sentence.words, spaces)


def in_chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    """Batches that never wait for a typist or a slow pipe. An empty one means "flush now".

    What was read before a bad line still goes out before the error does.
    """
    chunk: list[Text] = []
    size = 0
    try:
        for text in texts:
            chunk.append(text)
            size += len(text.text) + 10 + text.json_length // 10  # other fields take memory too
            must_wait = text.path == STANDARD_INPUT and not _has_input()
            if size >= _CHUNK_CHARACTERS or must_wait:
                yield chunk
                chunk, size = [], 0
            if must_wait:
                yield []
    except ValueError, OSError:
        yield from (chunk, [])
        raise
    yield chunk


def _has_input() -> bool:
    if os.name == "nt":  # where select() takes only sockets
        return not sys.stdin.isatty()
    return bool(select.select([sys.stdin], [], [], 0)[0])
