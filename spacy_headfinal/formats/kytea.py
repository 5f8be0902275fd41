"""KyTea's full and partial annotation of word boundaries and tags."""

import re
from typing import NamedTuple

import numpy as np

from ..arrays import NO, UNDECIDED, YES, Array, bounds_of
from ..files import InputError, read_lines
from ..pipeline.word_lists import split_escaped
from ..words.segmenter import known_words
from .treebank import Sentence

_MARKS = {"|": YES, "-": NO, " ": UNDECIDED, "?": UNDECIDED}
_CHARACTER = r"(?:\\.|[^\\])"
_TAGS = r"(?:/(?:\\.|[^\\|? ])*)?"
_STEP = re.compile(rf"({_CHARACTER})({_TAGS})([|\-? ]|$)")
_WORD = re.compile(r"(?:\\.|[^\\ \t\u3000])+")
_SPECIAL = re.compile(r"[ |\-?/&\\]")


class Annotated(NamedTuple):
    path: str
    line: int
    text: str
    cuts: Array  # (len(text) + 1,) YES, NO or UNDECIDED
    tags: dict[tuple[int, int], str]  # by a word's span

    @classmethod
    def from_sentence(cls, sentence: Sentence) -> Annotated:
        pieces = [
            word + " " * space
            for word, space in zip(sentence.words, [*sentence.spaces[:-1], False])
        ]
        starts = bounds_of(pieces).tolist()
        spans = [(start, start + len(word)) for start, word in zip(starts, sentence.words)]
        cuts = np.full(starts[-1] + 1, NO, np.int8)
        cuts[np.ravel(spans)] = YES
        tags = {span: tag for span, tag in zip(spans, sentence.tags) if tag}
        return cls(sentence.path, sentence.line, "".join(pieces), cuts, tags)

    def words(self) -> list[tuple[int, int]]:
        """The spans that are known to be one word."""
        return [span for span in known_words(self.cuts) if not self.text[slice(*span)].isspace()]


def read_kytea(path: str, encoding: str = "utf-8") -> list[Annotated]:
    """The file is taken as partial annotation if it has a `|`, or if every line reads as such."""
    lines = [
        (_trim(line), n) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()
    ]
    if not lines:
        raise InputError(path, None, "holds no annotated text")
    plain = [re.sub(r"\\.|/[^| ]*", "x", line) for line, _ in lines]
    is_partial = any("|" in line for line in plain) or (
        any("-" in line or "?" in line for line in plain) and all(_steps(line) for line, _ in lines)
    )
    annotated = []
    for line, number in lines:
        try:
            annotated.append(Annotated(path, number, *(_partial if is_partial else _full)(line)))
        except ValueError as error:
            raise InputError(path, number, str(error)) from None
    return annotated


def _trim(line: str) -> str:
    trimmed = line.strip(" \t\n")
    backslashes = len(trimmed) - len(trimmed.rstrip("\\"))
    return trimmed + " " * (backslashes % 2)  # that space was escaped


def _steps(line: str) -> list[tuple[str, str, str]] | None:
    steps = _STEP.findall(line)
    return steps if "".join(map("".join, steps)) == line and not steps[-1][2] else None


def _partial(line: str) -> tuple[str, Array, dict[tuple[int, int], str]]:
    steps = _steps(line)
    if steps is None:
        raise ValueError(
            "partial annotation has one mark (| - ? or a space) between every two characters"
        )
    cuts = np.array([YES, *(_MARKS[mark] for _, _, mark in steps[:-1]), YES], np.int8)
    tags = {}
    for end, (_, listed, _) in enumerate(steps, 1):
        if tag := listed and split_escaped(listed, "/")[1]:
            start = end - 1
            while cuts[start] == NO:
                start -= 1
            if cuts[start] != YES or cuts[end] != YES:
                raise ValueError(f"the word that is tagged '{tag}' needs a | on both sides")
            tags[start, end] = tag
    return "".join(character[-1] for character, _, _ in steps), cuts, tags


def _full(line: str) -> tuple[str, Array, dict[tuple[int, int], str]]:
    sentence = Sentence("", 0)
    for item in _WORD.findall(line):
        word, tag, *_ = *split_escaped(item, "/"), ""
        if not word:
            raise ValueError(f"'{item}' has no word before its tag; write \\/ for a slash")
        sentence.add(word, tag=tag)
    if not sentence.words:
        raise ValueError("the line has no word")
    return Annotated.from_sentence(sentence)[2:]


def write_partial(text: str, cuts: Array) -> str:
    marks = [{YES: "|", NO: "-", UNDECIDED: " "}[cut] for cut in cuts[1:-1].tolist()]
    escaped = ("\\" + c if _SPECIAL.match(c) else c for c in text)
    return "".join(character + mark for character, mark in zip(escaped, [*marks, "\n"]))
