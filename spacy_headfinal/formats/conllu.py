"""CoNLL-U, with the bunsetsu columns of UD Japanese."""

import re
from collections.abc import Iterator

from spacy.parts_of_speech import IDS as POS_IDS

from ..text_files import InputError, read_lines
from .treebank import Sentence

_COMMENT = re.compile(r"#\s*(sent_id|newdoc)(?:\s+id)?\s*(?:=\s*(.*))?")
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
    morph = [] if features == "_" else [features]
    morph += [f"{key}={notes[key].replace('=', '_')}" for key in ("Inflection", "Reading") if notes.get(key)]
    sentence.add(
        form,
        space=notes.get("SpaceAfter") != "No",
        lemma=None if lemma == "_" != form else lemma,
        pos=None if upos == "_" else upos,
        tag=None if xpos == "_" else xpos,
        morph="|".join(morph),
        head=None if head == "_" else position if int(head) == 0 else int(head) - 1,
        dep="ROOT" if head.strip("0") == "" else None if relation == "_" else relation,
    )
