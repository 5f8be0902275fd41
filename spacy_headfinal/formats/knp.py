"""The KNP format of the Kyoto University corpora."""

import re
from collections.abc import Iterator
from itertools import accumulate

from ..files import InputError, read_lines
from ..pipeline.tagger import morph_string
from .bunsetsu_trees import attach_words
from .treebank import Sentence

_UNIT = re.compile(r"([*+]) (?:[0-9]+ )?(-?[0-9]{1,9})[DPIA](?: .*)?")
_NAME = re.compile(r"S-ID:(\S+)")
_ASIDE = re.compile(r"括弧始:(\S+) 括弧終:(\S+) 括弧位置:([0-9]{1,9})")
_MORPHEME_FIELDS = 11


def read_knp(path: str, encoding: str = "utf-8") -> Iterator[Sentence]:
    """The corpora store a parenthetical as a sentence after its own; it is put back here."""
    main = None
    for sentence, comment in _read_blocks(path, encoding):
        aside = _ASIDE.search(comment)
        if (
            main is not None
            and aside
            and _restore(main, sentence, aside[1], aside[2], int(aside[3]))
        ):
            continue
        if main is not None and aside:
            sentence.flaw = "a parenthetical whose place is not between two words"
            yield sentence
            continue
        if main is not None:
            yield main
        main = sentence
    if main is not None:
        yield main


def _read_blocks(path: str, encoding: str) -> Iterator[tuple[Sentence, str]]:
    sentence, heads, comment = Sentence(path, 0), [], ""  # type: Sentence, list[int], str
    number = 0
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = line.rstrip(" \t\n").removeprefix("\ufeff")
        if not line:
            continue
        sentence.line = sentence.line or number
        try:
            if line == "EOS":
                if heads:
                    sentence.close_bunsetsu()
                    attach_words(sentence, heads, [None] * len(heads))
                    yield sentence, comment
                sentence, heads, comment = Sentence(path, 0), [], ""
            elif line.startswith("#") and not heads:
                comment += line
                if name := _NAME.search(line):
                    sentence.name, sentence.document = name[1], _document(name[1])
            elif unit := _UNIT.fullmatch(line):
                if unit[1] == "*":
                    sentence.open_bunsetsu()
                    heads.append(int(unit[2]))
            elif not line.startswith("@ @ ") and line.startswith("@ "):
                continue  # another reading of the last morpheme
            elif not heads:
                raise ValueError("expected a '#' comment or a bunsetsu such as '* 2D'")
            else:
                _read_morpheme(line, sentence)
        except ValueError as error:
            raise InputError(path, number, str(error)) from None
    if heads:
        raise InputError(path, number, "the file ends before its last sentence's EOS")


def _document(name: str) -> str:
    """A sentence's name is its document's, then short numbers: `w201106-0000060050-1-01`."""
    return re.sub(r"(?:-[0-9]{1,3}){1,2}$", "", name[:200])


def _read_morpheme(line: str, sentence: Sentence) -> None:
    fields = line.replace("\\ ", "\\␣").split(" ", _MORPHEME_FIELDS)
    numbers = fields[4:_MORPHEME_FIELDS:2]
    if len(fields) < _MORPHEME_FIELDS or not fields[0] or not all(map(str.isdigit, numbers)):
        hint = "; is an EOS missing?" if line.startswith("# S-ID") else ""
        raise ValueError(f"expected '* 2D', '+ 2D', EOS or a morpheme's 11 fields{hint}")
    surface, reading, lemma = (field.replace("\\␣", " ") for field in fields[:3])
    tag, inflection = ([f for f in fields[at : at + 3 : 2] if f != "*"] for at in (3, 7))
    sentence.add(
        surface, lemma=lemma, tag="-".join(tag), morph=morph_string(";".join(inflection), reading)
    )


def _restore(main: Sentence, aside: Sentence, opener: str, closer: str, offset: int) -> bool:
    """`offset` counts the parentheticals that are already restored."""
    edges = [0, *accumulate(map(len, main.words))]
    if offset not in edges:
        return False
    if main.find_flaw() or aside.find_flaw() or "ROOT" not in aside.deps:
        main.flaw = main.find_flaw() or aside.find_flaw() or "a cycle"
        return True
    place, root = edges.index(offset), aside.deps.index("ROOT")
    whole = Sentence(main.path, main.line)
    whole.add(opener, lemma=opener, tag="特殊-括弧始", pos="PUNCT", head=root + 1, dep="punct")
    whole.insert(1, aside)
    whole.add(closer, lemma=closer, tag="特殊-括弧終", pos="PUNCT", head=root + 1, dep="punct")
    whole.heads[0], whole.bunsetsu_starts = root + 1, []
    host = _head_word_at(main, max(place - 1, 0))
    main.insert(place, whole)
    main.bunsetsu_starts[0] = 0
    main.heads[place + root + 1] = host + len(whole.words) * (host >= place)
    main.deps[place + root + 1] = "appos"
    return True


def _head_word_at(sentence: Sentence, word: int) -> int:
    start = max(edge for edge in sentence.bunsetsu_starts if edge <= word)
    end = min(
        (edge for edge in sentence.bunsetsu_starts if edge > word), default=len(sentence.words)
    )
    while (head := sentence.heads[word]) is not None and head != word and start <= head < end:
        word = head
    return word
