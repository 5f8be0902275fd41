"""Parts of the input that each become one output file, under a name that a retry will repeat."""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..files import InputError, replacing
from .inputs import Text, in_chunks, input_format, read_file
from .worker import Worker

_CHARACTERS_IN_SHARD = 500_000
_RECORDS_FOR_SCHEMA = 1000
_DEEPEST = 40  # of JSON; far deeper, and neither Ray nor Parquet could carry it


class Shard(NamedTuple):
    name: str
    texts: list[Text]
    errors: list[InputError]
    table: Any = None  # the rows of the texts, if they come from Parquet


class Outcome(NamedTuple):
    parsed: int
    errors: list[InputError]
    warnings: list[InputError]


def read_shards(number: int, arguments: argparse.Namespace) -> Iterator[Shard]:
    """Those of one input file. Their names sort in the order of the input."""
    path = arguments.files[number]
    read = _parquet_shards if input_format(path, arguments) == "parquet" else _line_shards
    for part, shard in enumerate(read(path, arguments)):
        yield shard._replace(name=f"part-{number:06}-{part:06}.{arguments.format}")


def _line_shards(path: str, arguments: argparse.Namespace) -> Iterator[Shard]:
    texts: list[Text] = []
    errors: list[InputError] = []
    size = 0
    try:
        for text in read_file(path, arguments, errors.append):
            if _is_nested(text.fields, _DEEPEST):
                errors.append(InputError(path, text.line, f"nested more than {_DEEPEST} deep"))
                continue
            texts.append(text._replace(fields=text.fields or _origin(text)))
            size += len(text.text) + 10
            if size >= _CHARACTERS_IN_SHARD:
                yield Shard("", texts, errors.copy())
                texts, size = [], 0
                errors.clear()
    except InputError as error:  # the rest of the file cannot be read
        errors.append(error)
    yield Shard("", texts, errors)


def _is_nested(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not depth or any(_is_nested(item, depth - 1) for item in inner)


def _origin(text: Text) -> dict[str, Any]:
    return {"file": text.path, "line": text.line, "text": text.text}


def _parquet_shards(path: str, arguments: argparse.Namespace) -> Iterator[Shard]:
    from ..formats.parquet import read_parquet, without_rows

    row = 1
    try:
        for table, values in read_parquet(path, arguments.field or "text", _CHARACTERS_IN_SHARD):
            texts = [Text(path, n, str(n), t) for n, t in enumerate(values, row) if t is not None]
            bad = [place for place, text in enumerate(values) if text is None]
            errors = [InputError(path, row + place, "the text is not UTF-8") for place in bad]
            yield Shard("", texts, errors, without_rows(table, bad))
            row += len(values)
    except InputError as error:
        yield Shard("", [], [error])


def carried_schema(arguments: argparse.Namespace) -> Any:
    """The Parquet columns for the fields of text or JSON input, so that all shards have the same."""
    from ..formats.parquet import check_parquet, infer_schema

    kinds = {input_format(path, arguments) for path in arguments.files}
    if len(kinds) > 1 or "conllu" in kinds:
        raise ValueError("--ray reads files of one kind: text, jsonl or parquet")
    if kinds == {"parquet"}:
        check_parquet(arguments.files[0], arguments.field or "text")
    if kinds == {"parquet"} or arguments.format != "parquet":
        return None
    texts = (
        text
        for number in range(len(arguments.files))
        for shard in read_shards(number, arguments)
        for text in shard.texts
    )
    return infer_schema([text.fields or {} for text in islice(texts, _RECORDS_FOR_SCHEMA)])


class ShardWriter:
    def __init__(self, arguments: argparse.Namespace, schema: Any) -> None:
        self.arguments, self.schema = arguments, schema
        self.worker = Worker(arguments, None)

    def write(self, shard: Shard) -> Outcome:
        from ..formats import parquet

        causes = [self.worker.refusal(text.text) for text in shard.texts]
        texts = [text for text, cause in zip(shard.texts, causes) if not cause]
        errors = shard.errors + [
            InputError(text.path, text.line, cause)
            for text, cause in zip(shard.texts, causes)
            if cause
        ]
        if not texts:
            return Outcome(0, errors, [])
        refused = [row for row, cause in enumerate(causes) if cause]
        table = shard.table and parquet.without_rows(shard.table, refused)
        is_parquet = self.arguments.format == "parquet"
        if is_parquet:
            table = table or parquet.table_of([text.fields or {} for text in texts], self.schema)
            texts = [text._replace(fields={"line": text.line}) for text in texts]
        elif table:
            field, rows = self.arguments.field or "text", parquet.json_rows(table)
            # The text may have been stored as bytes, which would come out in Base64.
            texts = [
                text._replace(fields=row | {field: row[field] and text.text})
                for text, row in zip(texts, rows)
            ]
        results = [result for chunk in in_chunks(texts) for result in self.worker(chunk)]
        outputs = [result.output for result in results if result.output]
        with replacing(Path(self.arguments.output, shard.name)) as file:
            if is_parquet:
                parquet.write_parquet(file, table, outputs)
            else:
                file.writelines(outputs)
        return Outcome(len(texts), errors, [w for result in results for w in result.warnings])
