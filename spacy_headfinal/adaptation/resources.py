"""Reads a user's resources, and refuses those that would teach the pipeline something else."""

from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ..arrays import NO, YES
from ..files import InputError, file_type
from ..formats.kytea import Annotated, read_kytea
from ..formats.readers import READERS, read_treebank
from ..formats.treebank import Sentence
from ..formats.view import one_line
from ..ja import tags
from ..pipeline.word_lists import Word, checked, read_word_list

_ENOUGH_EVIDENCE = 3
_SENTENCES_CHECKED = 300


def read_words(path: str, encoding: str) -> list[Word]:
    words = []
    for word, line in read_word_list(path, encoding):
        try:
            words.append(checked(word))
        except ValueError as error:
            raise InputError(path, line, str(error)) from None
    return words


def read_trees(path: str, encoding: str) -> list[Sentence]:
    sentences = list(read_treebank([path], encoding=encoding))
    for sentence in sentences:
        spelled = "".join(one_line("".join(sentence.words)).split())
        if sentence.text is not None and "".join(one_line(sentence.text).split()) != spelled:
            raise InputError(
                sentence.path,
                sentence.line,
                f"the words spell '{spelled[:40]}', which is not the '# text' line",
            )
    return sentences


def read_annotated(path: str, encoding: str) -> list[Annotated]:
    """KyTea annotation, or the words and tags of a treebank."""
    if file_type(path) in READERS or Path(path).is_dir():
        return list(map(Annotated.from_sentence, read_trees(path, encoding)))
    return read_kytea(path, encoding)


def check_tags(texts: Sequence[Annotated]) -> list[Annotated]:
    """The texts with UniDic tags, or levels of them."""
    result = []
    for text in texts:
        real = {span: tag for span, tag in text.tags.items() if tag not in tags.PLACEHOLDERS}
        try:
            result.append(text._replace(tags={s: tags.checked_tag(t) for s, t in real.items()}))
        except ValueError as error:
            raise InputError(text.path, text.line, str(error)) from None
    if not any(text.tags for text in result):
        raise InputError(texts[0].path, None, "holds no tags")
    return result


def check_word_standard(nlp: Language, texts: Sequence[Annotated]) -> None:
    """A domain brings new nouns, but only another standard cuts verb endings in other places."""
    joined, split = (
        _Evidence("joins an auxiliary to its verb"),
        _Evidence("cuts the ending off a verb"),
    )
    for text in texts[:_SENTENCES_CHECKED]:
        doc = nlp.make_doc(text.text)
        for token in doc:
            end = token.idx + len(token)
            if not token.tag_.startswith(tags.VERB):
                continue
            if token.i + 1 < len(doc) and doc[token.i + 1].tag_.startswith(tags.VERB_ENDINGS):
                joined.note(text.cuts[end], NO, text, doc[token.i : token.i + 2].text)
            if len(token) > 1 and tags.is_final_form("".join(token.morph.get("Inflection", []))):
                split.note(text.cuts[end - 1], YES, text, token.text)
    for evidence in (joined, split):
        evidence.judge()


class _Evidence:
    def __init__(self, habit: str) -> None:
        self.habit = habit
        self.agreeing = 0
        self.clashes: list[tuple[Annotated, str]] = []

    def note(self, cut: int, foreign: int, text: Annotated, example: str) -> None:
        self.agreeing += cut == -foreign
        if cut == foreign:
            self.clashes.append((text, example))

    def judge(self) -> None:
        if len(self.clashes) >= max(_ENOUGH_EVIDENCE, self.agreeing / 2):
            text, example = self.clashes[0]
            raise InputError(
                text.path,
                text.line,
                f"the words follow another standard than the pipeline's: it {self.habit}, as in "
                f"'{example}'. Trees in another standard can still teach arcs, through --trees",
            )
