"""Parquet: the user's columns, and the `sentences` of the JSON Lines format. Needs PyArrow."""

import base64
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq

from ..files import InputError, encode
from .jsonl import RESULT_FIELD

OTHER_FIELDS = "other_fields"
_ROWS_AT_ONCE = 1000
_MISFITS = (pa.ArrowException, OverflowError, TypeError, UnicodeError)

_TEXT, _INDEX = pa.string(), pa.int32()
_WORD = {"text": _TEXT, "start": _INDEX, "end": _INDEX}
_WORD |= dict.fromkeys(("lemma", "pos", "tag", "inflection", "reading"), _TEXT)
_WORD |= {"head": _INDEX, "dep": _TEXT}
_BUNSETSU = {"text": _TEXT, "words": pa.list_(_INDEX), "head_word": _INDEX, "form_word": _INDEX}
_BUNSETSU |= {"head": _INDEX, "dep": _TEXT, "probability": pa.float64()}
_SENTENCE = {"start": _INDEX, "end": _INDEX}
_SENTENCE |= {"words": pa.list_(pa.struct(_WORD)), "bunsetsu": pa.list_(pa.struct(_BUNSETSU))}
_PARSES = pa.schema({RESULT_FIELD: pa.list_(pa.struct(_SENTENCE))})


@contextmanager
def _opened(path: str, field: str) -> Iterator[Any]:
    try:
        with pq.ParquetFile(path) as file:
            schema = file.schema_arrow
            if field not in schema.names:
                known = ", ".join(schema.names[:10])
                raise InputError(path, None, f"no column '{field}' (it has: {known}); use --field")
            if RESULT_FIELD in schema.names:
                raise InputError(
                    path, None, f"the parse would overwrite the column '{RESULT_FIELD}'"
                )
            kind = schema.field(field).type
            name = str(kind.value_type if pa.types.is_dictionary(kind) else kind)
            if not ("string" in name or "binary" in name or name == "null") or kind.num_fields:
                raise InputError(path, None, f"the column '{field}' holds {kind}, not text")
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(path, None, f"cannot be read as Parquet: {error}") from None


def check_parquet(path: str, field: str) -> None:
    with _opened(path, field):
        pass


def read_parquet(path: str, field: str, size: int) -> Iterator[tuple[Any, list[str | None]]]:
    """Tables of about `size` characters, with their texts; None for one that is not UTF-8."""
    batches: list[Any] = []
    texts: list[str | None] = []
    held = 0
    with _opened(path, field) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            start = 0
            for end, data in enumerate(batch[field].cast(pa.large_binary()).to_pylist(), 1):
                texts.append(_decoded(data or b""))
                held += len(texts[-1] or "") + 10
                if held >= size:
                    # A copy, since a slice would drag the whole batch to a worker.
                    whole = pa.concat_batches([*batches, batch[start:end]])
                    yield pa.Table.from_batches([whole]), texts
                    batches, texts, held, start = [], [], 0, end
            batches.append(batch[start:])
    if texts:
        yield pa.Table.from_batches(batches), texts


def without_rows(table: Any, rows: Sequence[int]) -> Any:
    """By slices, since Arrow cannot filter columns of every type."""
    edges = [-1, *rows, len(table)]
    return pa.concat_tables(table[start + 1 : end] for start, end in zip(edges, edges[1:]))


def _decoded(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeError:
        return None


def infer_schema(records: Sequence[dict[str, Any]]) -> Any:
    """A column for each field that Parquet has a type for, and one for whatever fits none."""
    columns = {}
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record[name] for record in records if record.get(name) is not None]
        for sample in (values, values[:1]):
            with suppress(*_MISFITS):
                kind = pa.array(sample).type if sample else _TEXT
                pq.write_table(pa.schema({name: kind}).empty_table(), pa.BufferOutputStream())
                columns[name] = kind
                break
    columns.pop(OTHER_FIELDS, None)
    return pa.schema(columns | {OTHER_FIELDS: _TEXT})


def table_of(records: Sequence[dict[str, Any]], schema: Any) -> Any:
    """No value is changed to suit a column: one that does not fit goes in OTHER_FIELDS as JSON."""
    others = [dict(record) for record in records]
    arrays = []
    for column in list(schema)[:-1]:
        values = [record.pop(column.name, None) for record in others]
        if not _fits(values, column.type):
            for row, value in enumerate(values):
                if not _fits([value], column.type):
                    others[row][column.name], values[row] = value, None
        arrays.append(pa.array(values, column.type))
    rest = [encode(json.dumps(other, ensure_ascii=False)) if other else None for other in others]
    return pa.table([*arrays, pa.array(rest, _TEXT)], schema=schema)


def _fits(values: list[Any], kind: Any) -> bool:
    try:
        return _is_kept(values, pa.array(values, kind).to_pylist())
    except _MISFITS:
        return False


def _is_kept(given: Any, stored: Any) -> bool:
    """A struct has null for each key that an object lacks."""
    if isinstance(given, dict) and isinstance(stored, dict):
        return given.keys() <= stored.keys() and all(_is_kept(given[k], stored[k]) for k in given)
    if isinstance(given, list) and isinstance(stored, list):
        return all(map(_is_kept, given, stored))
    return given == stored and isinstance(given, bool) == isinstance(stored, bool)


def json_rows(table: Any) -> list[dict[str, Any]]:
    return list(map(_as_json, table.to_pylist()))


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value if isinstance(value, str | int | None) else str(value)


def write_parquet(file: IO[bytes], table: Any, parses: Sequence[bytes]) -> None:
    """`parses` are runs of JSON Lines, with a line for each row of the table."""
    options = pyarrow.json.ParseOptions(explicit_schema=_PARSES, unexpected_field_behavior="ignore")
    parsed = pa.concat_tables(
        pyarrow.json.read_json(
            pa.BufferReader(lines), pyarrow.json.ReadOptions(False, len(lines) + 1), options
        )
        for lines in parses
    )
    pq.write_table(table.append_column(RESULT_FIELD, parsed[RESULT_FIELD]), file)
