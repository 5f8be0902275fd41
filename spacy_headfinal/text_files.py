"""Reads text files a line at a time, and names the place of whatever is wrong with them."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

STANDARD_INPUT = "-"
MAX_LINE_LENGTH = 10_000_000
_UNDECODED = re.compile("[\ud800-\udfff]")


class InputError(ValueError):
    """Something is wrong at a known place in a user's file."""

    def __init__(self, path: object, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)

    def __str__(self) -> str:
        path, line, cause = self.args
        name = "standard input" if path == STANDARD_INPUT else path
        return f"{name}:{line}: {cause}" if line else f"{name}: {cause}"


def read_lines(path: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines that end in `\\n` however they were saved, without a byte-order mark."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    advice = f"not {encoding} text; save it as such, or name its encoding, as in --encoding cp932"
    is_file = path != STANDARD_INPUT
    # Bad bytes are carried as surrogates, because a decoding error would not tell the line.
    with open(
        path if is_file else sys.stdin.fileno(),
        encoding=codec,
        errors="surrogateescape",
        closefd=is_file,
    ) as file:
        yield from _checked_lines(file, path, advice)


def _checked_lines(file: io.TextIOWrapper, path: str | Path, advice: str) -> Iterator[str]:
    try:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if _UNDECODED.search(line):
                raise InputError(path, number, advice)
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(path, number, f"longer than {MAX_LINE_LENGTH:,} characters")
            yield line
    except UnicodeError:
        raise InputError(path, None, advice) from None
