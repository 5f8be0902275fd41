"""CoNLL-U, with the bunsetsu columns of UD Japanese."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from unicodedata import is_normalized, normalize

from spacy.parts_of_speech import IDS as POS_IDS

from ..files import InputError, read_lines
from ..ja.tags import xpos
from ..pipeline.tagger import morph_string
from .positions import position_types
from .treebank import Sentence
from .view import MAX_WORD_TYPES, Record, SentenceView, WordType, one_line

_COMMENT = re.compile(r"#\s*(sent_id|newdoc|text)(?:\s+id)?\s*(?:=\s*(.*))?")
_ESCAPES = {" ": "\\s", "\t": "\\t", "\r": "\\r", "\n": "\\n"}
_INDEX = re.compile(r"[0-9]{1,9}")


def read_conllu(path: str, encoding: str = "utf-8") -> Iterator[Sentence]:
    sentence, document = None, None
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.strip(" \t\n\ufeff")
        if not line.strip():
            if sentence and sentence.words:
                yield sentence
                sentence = None
            continue
        sentence = sentence or Sentence(path, number, document=document)
        if not line.startswith("#"):
            try:
                _read_word(line.split("\t"), sentence)
            except ValueError as error:
                raise InputError(path, number, str(error)) from None
        elif match := _COMMENT.fullmatch(line):
            if match[1] == "sent_id":
                sentence.name = match[2]
            elif match[1] == "text":
                sentence.text = match[2]
            else:
                sentence.document = document = match[2] or f"line {number}"
    if sentence and sentence.words:
        yield sentence


def _read_word(columns: list[str], sentence: Sentence) -> None:
    if len(columns) != 10:
        raise ValueError(f"expected 10 columns with tabs between them, but found {len(columns)}")
    if "" in columns:
        raise ValueError(f"column {columns.index('') + 1} is empty; write _ for no value")
    index, form, lemma, upos, xpos, features, head, relation, _, misc = columns
    if re.fullmatch(r"[0-9]+[-.][0-9]+", index):
        sentence.text = None  # the words need not spell it
        return  # a multiword token or an empty node
    position = len(sentence.words)
    if index != str(position + 1):
        raise ValueError(f"expected word {position + 1}, not '{index}'; is a blank line missing?")
    if head != "_" and not _INDEX.fullmatch(head):
        raise ValueError(f"the head '{head}' is not a word's number, 0 or _")
    if upos != "_" and upos not in POS_IDS:
        raise ValueError(f"'{upos}' is not a universal part of speech")
    if features != "_" and not all(pair.count("=") == 1 for pair in features.split("|")):
        raise ValueError(f"the features '{features}' are not Name=Value pairs")
    notes = dict(note.partition("=")[::2] for note in misc.split("|"))
    mark = notes.get("BunsetuBILabel")
    if mark not in (None, "B", "I"):
        raise ValueError(f"BunsetuBILabel is B or I, not '{mark}'")
    if mark == "B" or (mark and not position):
        sentence.bunsetsu_starts.append(position)
    if head == index:
        sentence.flaw = "a cycle"
    morph = morph_string(notes.get("Inflection", ""), notes.get("Reading", ""))
    sentence.add(
        form,
        space=notes.get("SpaceAfter") != "No",
        lemma=None if lemma == "_" != form else lemma,
        pos=None if upos == "_" else upos,
        tag=None if xpos == "_" else xpos,
        morph=morph if features == "_" else f"{features}|{morph}".rstrip("|"),
        head=None if head == "_" else position if int(head) == 0 else int(head) - 1,
        dep="ROOT" if head.strip("0") == "" else None if relation == "_" else relation,
    )


def write_conllu(record: Record, sentences: list[SentenceView]) -> str:
    lines = []
    for number, sentence in enumerate(sentences, 1):
        suffix = f"-{number}" if len(sentences) > 1 else ""
        lines.append(f"# sent_id = {record.name}{suffix}")
        if record.fields and number == 1:
            lines.append(f"# fields = {_json_line(record.fields)}")
        _write_sentence(lines, sentence, number == 1, number == len(sentences))
    return "\n".join(lines) + "\n" if lines else ""


def _json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return line if line.isprintable() and is_normalized("NFC", line) else json.dumps(value)


def _write_sentence(
    lines: list[str], sentence: SentenceView, is_first: bool, is_last: bool
) -> None:
    text, words, starts, ends = sentence[:4]
    spacing = ["|SpaceAfter=No"] * len(words)
    forms = [word.form for word in words]
    following = [*starts[1:], sentence.gap_end]
    if following != ends:
        for word, (end, start) in enumerate(zip(ends, following)):
            if start > end:
                gap = text[end:start]
                spacing[word] = "" if gap == " " else "|SpacesAfter=" + _escape_spaces(gap)
                forms[word] += " "
    if is_last and sentence.gap_end == ends[-1]:
        spacing[-1] = ""
    if is_first and starts[0]:
        spacing[0] += "|SpacesBefore=" + _escape_spaces(text[: starts[0]])
    lines.append("# text = " + normalize("NFC", "".join(forms).rstrip()))
    marks = _bunsetsu_marks(sentence)
    for number, (word, head, dep, pos, mark, space) in enumerate(
        zip(words, sentence.heads, sentence.deps, sentence.pos, marks, spacing)
    ):
        before, between, after = _columns(word)
        arc = "_\t_" if not dep else "0\troot" if head == number else f"{head + 1}\t{dep}"
        lines.append(
            f"{number + 1}\t{before}\t{pos or '_'}\t{between}\t{arc}\t_\t{mark}{after}{space}"
        )
    lines.append("")


def _bunsetsu_marks(sentence: SentenceView) -> list[str]:
    marks = ["BunsetuBILabel=I|BunsetuPositionType=CONT"] * len(sentence.words)
    for word, (label, position) in position_types(sentence).items():
        marks[word] = f"BunsetuBILabel={label}|BunsetuPositionType={position}"
    return marks


@lru_cache(MAX_WORD_TYPES)
def _columns(word: WordType) -> tuple[str, str, str]:
    """FORM and LEMMA; XPOS and FEATS; the word type's part of MISC."""
    tag = "_".join(xpos(word.tag, word.inflection).split())
    features = "|".join(f"{name}={value}" for name, value in word.features.items())
    notes = (("Inflection", word.inflection), ("Reading", "".join(one_line(word.reading).split())))
    return (
        f"{word.form}\t{word.lemma or '_'}",
        f"{tag or '_'}\t{features or '_'}",
        "".join(f"|{name}={value}" for name, value in notes if value),
    )


def _escape_spaces(gap: str) -> str:
    return "".join(_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in gap)
