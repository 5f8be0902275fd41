"""CaboCha's lattice format (`-f1`)."""

import csv
import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..cache import TypeCache
from ..files import InputError, encode, read_lines
from ..pipeline.tagger import morph_string
from .bunsetsu_trees import attach_words
from .pieces import join_rows
from .treebank import Sentence
from .view import Record, View, WordType, one_line

_BUNSETSU = re.compile(r"\* +([0-9]{1,9}) +(-?[0-9]{1,9})[A-Z]*(?: +([0-9]{1,9})/[0-9]+)?(?: .*)?")
_IPADIC_FEATURES = 9
_WORD_LINES = TypeCache(object)


def read_cabocha(path: str, encoding: str = "utf-8") -> Iterator[Sentence]:
    sentence, heads, offsets = Sentence(path, 0), [], []  # type: Sentence, list[int], list[int | None]
    documents = 0
    number = 0
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.rstrip(" \t\n")
        try:
            if not line or line.startswith("#! ") or (line[0] == "#" and "\t" not in line):
                documents += line.split()[:2] == ["#!", "DOC"]
            elif line == "EOS":
                if heads:
                    yield _finish(sentence, heads, offsets)
                sentence, heads, offsets = Sentence(path, 0), [], []
            elif "\t" in line:
                if not heads:
                    raise ValueError("a word comes before any '* ID HEAD' line")
                _read_word(line, sentence)
            else:
                match = _BUNSETSU.fullmatch(line)
                if match is None:
                    raise ValueError("expected '* ID HEAD H/F SCORE', a word and a tab, or EOS")
                if int(match[1]) != len(heads):
                    raise ValueError(f"expected bunsetsu {len(heads)}; is an EOS missing?")
                sentence.line, sentence.document = sentence.line or number, str(documents)
                sentence.open_bunsetsu()
                heads.append(int(match[2]))
                offsets.append(match[3] and int(match[3]))  # type: ignore[arg-type]
        except (ValueError, csv.Error) as error:
            raise InputError(path, number, str(error)) from None
    if heads:
        raise InputError(path, number, "the file ends before its last sentence's EOS")


def _read_word(line: str, sentence: Sentence) -> None:
    surface, listed = line.split("\t")[:2]
    if not surface:
        raise ValueError("the word before the tab is missing")
    features = ["" if value == "*" else value for value in next(csv.reader([listed]), [])]
    is_ipadic = len(features) <= _IPADIC_FEATURES
    features += [""] * 11
    sentence.add(
        surface,
        lemma=features[6] if is_ipadic else features[10] or features[7],
        tag="-".join(filter(None, features[:4])),
        morph=morph_string(";".join(filter(None, features[4:6])), features[7] if is_ipadic else ""),
    )


def _finish(sentence: Sentence, heads: list[int], offsets: list[int | None]) -> Sentence:
    sentence.close_bunsetsu()
    edges = [*sentence.bunsetsu_starts, len(sentence.words)]
    head_words = [
        None if offset is None or start + offset >= end else start + offset
        for start, end, offset in zip(edges, edges[1:], offsets)
    ]
    attach_words(sentence, heads, head_words)
    return sentence


def write_cabocha(records: Sequence[Record], view: View) -> bytes:
    """SCORE is the arc's probability, and 0 for a root or where there is none."""
    (lines,) = view.by_type(_WORD_LINES, _word_line)
    starts, _, head_words, heads = view.rows.T
    own = np.arange(len(heads))
    fields = (
        own - view.first_rows,
        np.where(heads == own, -1, heads - view.first_rows),
        head_words - starts,
        view.form_words - starts,
        np.where(heads == own, 0, view.probabilities.clip(0)),
    )
    openings = np.full(len(lines), b"", object)
    openings[starts] = [b"* %d %dD %d/%d %f\n" % row for row in zip(*(f.tolist() for f in fields))]
    sentences, edges = join_rows((openings, lines), view.word_bounds), view.sentence_bounds.tolist()
    texts = (b"EOS\n".join(sentences[first:last]) for first, last in zip(edges, edges[1:]))
    return b"EOS\n".join([*texts, b""])


def _word_line(word: WordType) -> tuple[bytes]:
    """The nine features of IPADIC, with UniDic's values."""
    levels = word.tag.split("-", 3)
    reading = one_line(word.reading)
    features = [*levels, *[""] * (4 - len(levels)), *word.inflection.partition(";")[::2]]
    cells = [value or "*" for value in (*features, word.lemma, reading, reading)]
    quoted = ('"' + c.replace('"', '""') + '"' if "," in c or '"' in c else c for c in cells)
    return (encode(f"{word.form}\t{','.join(quoted)}\n"),)
