"""A user's words: reading them from files, checking them, and holding them for the tokenizer."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import stored
from ..files import InputError, file_type, read_lines
from ..ja import characters, tags
from ..ja.entries import Entry, entry_with_tag
from ..words.listed import WordFinder

FORMAT_VERSION = 1
MAX_WORD_LENGTH = 256
_SUDACHI_COLUMNS = 18
_KYTEA_ENTRY = re.compile(r".+?(?<!\\)/[^\x00-\x7f]")


class Word(NamedTuple):
    """What is left empty comes from Sudachi's dictionary, or else is that of a proper noun."""

    text: str
    tag: str = ""
    lemma: str = ""
    reading: str = ""
    inflection: str = ""
    norm: str = ""


def read_word_list(path: str | Path, encoding: str = "utf-8") -> list[tuple[Word, int]]:
    """Each word with its line. Tags are not checked here, since they may be of any set."""
    lines = [
        (line.rstrip(), n) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()
    ]
    if not lines:
        raise InputError(path, None, "holds no words")
    # One line cannot tell: AC/DC is a word.
    is_kytea = 2 * sum(bool(_KYTEA_ENTRY.match(line)) for line, _ in lines) > len(lines)
    words = []
    for line, number in lines:
        try:
            fields = [field.strip() for field in _split(line, file_type(path) == "csv", is_kytea)]
            if any(fields):
                words.append((_word(fields), number))
        except (ValueError, csv.Error) as error:
            raise InputError(path, number, str(error)) from None
    return words


def _split(line: str, is_csv: bool, is_kytea: bool) -> list[str]:
    if "\t" in line:
        return line.split("\t")
    if is_csv or line.count(",") >= _SUDACHI_COLUMNS - 1:
        delimiter = ";" if tags.is_tag([*line.split(";"), ""][1].strip('" ')) else ","
        return next(csv.reader([line], delimiter=delimiter, strict=True))
    if is_kytea:
        text, tag, reading, *_ = *split_escaped(line.strip(), "/"), "", ""
        return [text, tag, "", reading]
    fields = re.split(r"[\s,;]+", line.strip())
    return fields if len(fields) > 1 and tags.is_tag(fields[1]) else [line]


def split_escaped(text: str, separator: str) -> list[str]:
    """Split as KyTea does: a backslash takes the meaning from the character after it."""
    parts = [""]
    for escaped, plain in re.findall(r"\\(.)|(.)", text):
        if plain == separator:
            parts.append("")
        else:
            parts[-1] += escaped or plain
    return parts


def _word(fields: list[str]) -> Word:
    if len(fields) >= _SUDACHI_COLUMNS:
        fields = ["" if field == "*" else field for field in fields]
        tag, inflection = "-".join(filter(None, fields[5:9])), ";".join(filter(None, fields[9:11]))
        return Word(fields[4] or fields[0], tag, "", fields[11], inflection, fields[12])
    if any(fields[4:]):
        raise ValueError(
            f"expected a word, tag, lemma and reading, or Sudachi's {_SUDACHI_COLUMNS} columns"
        )
    return Word(*fields[:4])


def checked(word: str | Sequence[str]) -> Word:
    """A word that the tokenizer can use, with a UniDic tag if it has any."""
    word = Word(word) if isinstance(word, str) else Word(*(field or "" for field in word))
    text = word.text.strip()
    if not text or len(text) > MAX_WORD_LENGTH or characters.count_line_breaks(text):
        raise ValueError(
            f"a word has 1 to {MAX_WORD_LENGTH} characters on one line, unlike {text[:30]!r}"
        )
    if any(characters.encodable(field) != field for field in word):
        raise ValueError(f"the word {text!a} holds a lone surrogate")
    return word._replace(text=text, tag=word.tag and tags.checked_tag(word.tag))


class WordList:
    def __init__(self, words: Iterable[Word] = ()) -> None:
        """A later word replaces an earlier one with the same text."""
        by_text = {characters.fold_word(word.text): word for word in words}
        self.words = list(by_text.values())
        self.texts = by_text.keys()
        self.finder = WordFinder(list(by_text))
        self.is_described = np.array([any(word[1:]) for word in self.words], bool)
        self.hashes = np.array(list(map(hash, self.words)), np.int64).view(np.uint64)

    def __len__(self) -> int:
        return len(self.words)

    def to_bytes(self) -> bytes:
        return stored.pack("words", FORMAT_VERSION, {"words": self.words})

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the data") -> WordList:
        return cls(map(Word._make, stored.unpack(data, "words", FORMAT_VERSION, source)["words"]))

    def __reduce__(self) -> tuple[type, tuple[list[Word]]]:
        return WordList, (self.words,)


def entry_of(word: Word) -> Entry:
    known = entry_with_tag(characters.fold_word(word.text), word.tag)
    lemma = word.lemma or (known.lemma if tags.inflects(known.tag) else word.text)
    norm = word.norm or word.lemma or known.norm
    return Entry(
        known.tag, word.inflection or known.inflection, lemma, norm, word.reading or known.reading
    )
