"""Reads text files with errors that name the place, and replaces files in one step."""

import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

STANDARD_INPUT = "-"
MAX_LINE_LENGTH = 10_000_000
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_UNDECODED = re.compile("[\ud800-\udfff]")


class InputError(ValueError):
    """Something is wrong at a known place in a user's file."""

    def __init__(self, path: object, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)

    def __str__(self) -> str:
        path, line, cause = self.args
        name = "standard input" if path == STANDARD_INPUT else path
        return f"{name}:{line}: {cause}" if line else f"{name}: {cause}"


type Report = Callable[[InputError], None]


def refuse(error: InputError) -> None:
    """The `Report` that stops at the first bad record."""
    raise error


def file_type(path: str | Path) -> str:
    """`conllu` for both `a.conllu` and `a.CONLLU.xz`."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in DECOMPRESSORS else name).suffix[1:]


def read_lines(path: str | Path, encoding: str = "utf-8", report: Report = refuse) -> Iterator[str]:
    """Lines that end in `\\n` however they were saved, without a byte-order mark.

    If `report` returns, the line that it was told of comes out blank.
    """
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    advice = f"not {encoding} text; convert it, or name its encoding, as in --encoding cp932"
    # Bad bytes are carried as surrogates, because a decoding error would not tell the line.
    with io.TextIOWrapper(_open_bytes(path), codec, errors="surrogateescape") as file:
        try:
            parts = iter(lambda: file.readline(MAX_LINE_LENGTH + 1), "")
            for number, line in enumerate(parts, 1):
                if len(line) > MAX_LINE_LENGTH:
                    report(InputError(path, number, f"longer than {MAX_LINE_LENGTH:,} characters"))
                    while not line.endswith("\n"):
                        line = next(parts, "\n")
                    line = "\n"
                elif _UNDECODED.search(line):
                    report(InputError(path, number, advice))
                    line = "\n"
                yield line
        except UnicodeError:
            raise InputError(path, None, advice) from None
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise InputError(path, None, f"cannot be decompressed: {error}") from None


def _open_bytes(path: str | Path) -> Any:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return DECOMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb")


@contextmanager
def replacing(path: str | Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with open(partial, "xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        os.replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


def encode(text: str) -> bytes:
    """The handler turns a lone surrogate from JSON input back into its JSON escape."""
    return text.encode("utf-8", "backslashreplace")


def write_bytes(path: str | Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the place of `path` only once it is whole.

    Entries of the older folder that the new one has no namesake for are carried over.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        partial, older = Path(scratch, "new"), Path(scratch, "old")
        partial.mkdir()
        yield partial
        if target.exists():
            written = os.listdir(partial)
            shutil.copytree(
                target,
                partial,
                symlinks=True,
                ignore=lambda folder, _: written if Path(folder) == target else [],
                dirs_exist_ok=True,
            )
        try:
            if target.exists():
                target.rename(older)
            partial.rename(target)
        finally:
            if older.exists() and not target.exists():
                older.rename(target)
