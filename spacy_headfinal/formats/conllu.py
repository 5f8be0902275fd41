"""CoNLL-U, with the bunsetsu columns of UD Japanese."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import product
from unicodedata import is_normalized, normalize

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS

from ..arrays import Array
from ..cache import TypeCache
from ..files import InputError, encode, read_lines
from ..ja.tags import xpos
from ..pipeline.tagger import morph_string
from .pieces import choose, join_rows, numerals
from .positions import LABELS, position_labels
from .treebank import Sentence
from .view import Record, View, WordType, one_line

_COMMENT = re.compile(r"#\s*(sent_id|newdoc|text)(?:\s+id)?\s*(?:=\s*(.*))?")
_ESCAPES = {" ": "\\s", "\t": "\\t", "\r": "\\r", "\n": "\\n"}
_INDEX = re.compile(r"[0-9]{1,9}")
_WORD_PIECES = TypeCache(object, object, object)
_NO_SPACE = b"|SpaceAfter=No\n"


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


def write_conllu(records: Sequence[Record], view: View) -> bytes:
    forms, descriptions, notes = view.by_type(_WORD_PIECES, _word_pieces)
    own = np.arange(len(forms))
    is_root, is_open = view.heads == own, view.has_relation("")
    heads = np.where(is_root, 0, view.heads - view.first_words + 1)
    deps = np.where(is_root & ~is_open, len(view.dep_names), view.deps)
    relations = (
        f"{dep or '_'}\t_\tBunsetuBILabel={mark}|BunsetuPositionType={name}"
        for dep, (mark, name) in product((*view.dep_names, "root"), LABELS)
    )
    has_gap = _note_spaces(notes, view)
    columns = (
        numerals(b"%d\t", own - view.first_words + 1),
        descriptions,
        numerals(b"%d\t", np.where(is_open, -1, heads), b"_\t"),
        choose(relations, deps * len(LABELS) + position_labels(view)),
        notes,
    )
    bodies = join_rows(columns, view.word_bounds)
    forms[has_gap] += b" "
    texts = join_rows([forms], view.word_bounds)
    lines: list[bytes] = []
    edges = view.sentence_bounds.tolist()
    for (name, fields), first, last in zip(records, edges, edges[1:]):
        for number in range(first, last):
            suffix = f"-{number - first + 1}" if last - first > 1 else ""
            carried = f"# fields = {_json_line(fields)}\n" if fields and number == first else ""
            text = normalize("NFC", texts[number].decode().rstrip())
            comments = f"# sent_id = {name}{suffix}\n{carried}# text = {text}\n"
            lines += encode(comments), bodies[number], b"\n"
    return b"".join(lines)


def _json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return line if line.isprintable() and is_normalized("NFC", line) else json.dumps(value)


def _note_spaces(notes: Array, view: View) -> Array:
    """Correct the `notes` that wrongly end in _NO_SPACE. Says which words whitespace follows."""
    bounds = view.word_bounds[view.sentence_bounds]
    has_words = bounds[1:] > bounds[:-1]
    firsts, lasts = bounds[:-1][has_words], bounds[1:][has_words] - 1
    following = np.roll(view.starts, -1)
    following[lasts] = np.array([len(text) for text in view.texts])[has_words]
    has_gap = following > view.ends
    may_be_spaced = has_gap.copy()
    may_be_spaced[lasts] = True

    def with_texts(words: Array) -> Iterator[tuple[int, str]]:
        owners = bounds.searchsorted(words, "right") - 1
        return zip(words.tolist(), map(view.texts.__getitem__, owners.tolist()))

    for word, text in with_texts(may_be_spaced.nonzero()[0]):
        gap = text[view.ends[word] : following[word]]
        ending = "\n" if gap in ("", " ") else f"|SpacesAfter={_escape_spaces(gap)}\n"
        notes[word] = notes[word].removesuffix(_NO_SPACE) + encode(ending)
    for word, text in with_texts(firsts[view.starts[firsts] > 0]):
        gap = text[: view.starts[word]]
        notes[word] = notes[word][:-1] + encode(f"|SpacesBefore={_escape_spaces(gap)}\n")
    return has_gap


def _word_pieces(word: WordType) -> tuple[bytes, ...]:
    """FORM; the columns from FORM to FEATS; the usual end of MISC. Joining pays for each piece."""
    tag = "_".join(xpos(word.tag, word.inflection).split())
    notes = f"|Inflection={word.inflection}" if word.inflection else ""
    if reading := "".join(one_line(word.reading).split()):
        notes += f"|Reading={reading}"
    cells = word.form, word.lemma or "_", word.pos or "_", tag or "_", word.features or "_", ""
    return encode(word.form), encode("\t".join(cells)), encode(notes) + _NO_SPACE


def _escape_spaces(gap: str) -> str:
    return "".join(_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in gap)
