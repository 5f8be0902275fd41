"""What the parser knows about a Japanese word type: its kinds and its features."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter

import numpy as np

from .. import kinds
from . import characters, tags

# The text, lemma, norm, tag and conjugation form (such as 連用形-一般). Named tuples are slow to make.
type Word = tuple[str, str, str, str, str]
_N_FIELDS = 5

# Features from this one on do not name the word, and training never drops them.
N_LEXICAL_FEATURES = 3
N_FEATURES = 7
# The first character, the last one and the tag, which the parts of a coordination tend to share.
CONJUNCT_FEATURES = np.arange(1, 4)
# A feature's name starts with the letter of its column. The last two, the surface and the tag with
# its form, serve only the published model.
FEATURE_LETTERS = "nfltcwsxy"

_OPENERS, _CLOSERS = '(「『“"‘【[〔〈《{〝≪〖', ')」』”"’】]〕〉》}〟≫〗'
_MARKS = {
    "、": kinds.COMMA,
    ",": kinds.COMMA | kinds.DIGIT_GROUP,
    "。": kinds.STOP,
    ".": kinds.STOP | kinds.PERIOD,
    **dict.fromkeys("!?‼⁉⁇⁈", kinds.EXCLAMATION),
    **dict.fromkeys("・·•‣◦●○◯◎■□◆◇▲△▼▽▶▷►※→⇒➤>#", kinds.BULLET),
    **dict.fromkeys(map(chr, [*range(0x2460, 0x2474), *range(0x2776, 0x2780)]), kinds.BULLET),
    **dict.fromkeys("☆★♪♫♬♡♥", kinds.EMOJI),
    **dict.fromkeys("-*+‐–—―−", kinds.DASH),
}
for _number, (_opener, _closer) in enumerate(zip(_OPENERS, _CLOSERS), 1):
    _pair = _number << kinds.BRACKET_SHIFT | (kinds.ROUND if _opener == "(" else 0)
    _MARKS[_opener] = _pair | kinds.OPENER
    _MARKS[_closer] = _MARKS.get(_closer, _pair) | kinds.CLOSER


def _mark(text: str, tag: str) -> Word:
    return text, text, text, "補助記号-" + tag, ""


# The treebank has few kinds of mark, so each mark is read as the one there that works like it.
OPENING_QUOTE, CLOSING_QUOTE = _mark("「", "括弧開"), _mark("」", "括弧閉")
DECIMAL_POINT = _mark(".", "句点")
_STAND_INS = (
    (kinds.COMMA, _mark("、", "読点")),
    (kinds.STOP, _mark("。", "句点")),
    (kinds.EXCLAMATION, _mark("!", "句点")),
    (kinds.EMOJI, _mark("♪", "一般")),
    (kinds.OPENER, OPENING_QUOTE),
    (kinds.CLOSER, CLOSING_QUOTE),
)
_READ_AS_WRITTEN = frozenset("『』“”?")
_ADDRESS = "URL", "URL", "URL", tags.COMMON_NOUN, ""
_LENGTHS = {1: "1", 2: "2", 3: "3"}
_DIGIT_GROUP = re.compile("[0-9]{3}")
_CASE_PARTICLES = frozenset(["が", "を", "に", "の", "は", "も", "へ", "と", "や", "から"])


def describe(word: Word) -> tuple[int, Word]:
    """The kinds of a word, and the word as the grammar and the model are to see it."""
    as_written, lemma, norm, tag, form = word
    kind = kind_of_tag(tag) if form else _kind_without_form(tag)
    if (text := characters.fold_word(as_written)) is not as_written:
        word = text, lemma, norm, tag, form
    if text[0].isalpha() and not text.isascii() and not kind & kinds.PUNCTUATION:
        if kind & kinds.FUNCTION:
            kind |= kinds.CASE if text in _CASE_PARTICLES else 0
            kind |= kinds.TOPIC if text == "は" else 0
        return kind, word
    return _describe_other(kind, word, as_written)


def _describe_other(kind: int, word: Word, as_written: str) -> tuple[int, Word]:
    text, _, _, tag, _ = word
    if characters.BLANK.fullmatch(text):
        breaks = characters.count_line_breaks(as_written)
        lines = (kinds.LINE_BREAK if breaks else 0) | (kinds.PARAGRAPH_BREAK if breaks > 1 else 0)
        space = kinds.WHITESPACE if text.isspace() else 0
        return kinds.BLANK | space | lines | (kind & kinds.UNTAGGED), word
    mark = _MARKS.get(text, 0)
    if len(text) > 1 and set(text) <= set("!?"):
        mark = kinds.EXCLAMATION
    elif not mark and (tag.startswith("補助記号-ＡＡ") or characters.EMOJI.match(text)):
        mark = kinds.EMOJI
    if mark == kinds.BULLET and text.isdigit():
        return kind | mark, word
    if mark:
        stand_in = next((like for bit, like in _STAND_INS if mark & bit), word)
        kept = word if text in _READ_AS_WRITTEN else stand_in
        return kinds.PUNCTUATION | mark | (kind & kinds.UNTAGGED), kept
    if characters.ADDRESS.fullmatch(text):
        return kind & kinds.UNTAGGED, _ADDRESS
    if text[-1].isascii() and text[-1].isalnum():
        kind |= kinds.LATIN | (kinds.NUMBER if text[0].isdigit() else 0)
        kind |= kinds.DIGIT_GROUP if _DIGIT_GROUP.fullmatch(text) else 0
    return kind, word


@lru_cache(4096)
def kind_of_tag(tag: str) -> int:
    kind = 0 if tag in tags.TAGS else kinds.UNTAGGED
    for prefixes, bit in (
        ("補助記号", kinds.PUNCTUATION),
        (("助詞", "助動詞"), kinds.FUNCTION),
        (("動詞", "形容詞", "助動詞"), kinds.PREDICATE),
        (("形状詞", "名詞-普通名詞-形状詞可能", "名詞-普通名詞-サ変形状詞可能"), kinds.STEM),
        ("接尾辞", kinds.SUFFIX),
        ("名詞-固有名詞", kinds.PROPER),
    ):
        kind |= bit if tag.startswith(prefixes) else 0
    return kind


@lru_cache(4096)
def _kind_without_form(tag: str) -> int:
    return kind_of_tag(tag) | (kinds.UNTAGGED if tags.inflects(tag) else 0)


def describe_all(words: Iterable[Word]) -> tuple[list[int], list[list[str]]]:
    """`describe` in columns. No tuple is kept, as many would set off the garbage collector."""
    word_kinds: list[int] = []
    fields: list[str] = []
    for kind, word in map(describe, words):
        word_kinds.append(kind)
        fields += word
    return word_kinds, [fields[place::_N_FIELDS] for place in range(_N_FIELDS)]


def features(word_kinds: list[int], columns: list[list[str]]) -> tuple[Iterable[str], ...]:
    """For each of FEATURE_LETTERS, the rest of each word's name for it, worked out on demand."""
    texts, _, norms, word_tags, forms = columns
    closed = kinds.FUNCTION | kinds.PUNCTUATION
    types = characters.type_digits()
    return (
        ("0" * min(len(n), 5) if tag == tags.NUMERAL else n for n, tag in zip(norms, word_tags)),
        map(itemgetter(0), texts),
        map(itemgetter(-1), texts),
        word_tags,
        (tag[:2] + form for tag, form in zip(word_tags, forms)),
        (
            text + tag if kind & closed or "非自立" in tag else ""
            for kind, text, tag in zip(word_kinds, texts, word_tags)
        ),
        (
            f"{types[ord(text[0])]}{types[ord(text[-1])]}{_LENGTHS.get(len(text), '4')}"
            for text in texts
        ),
        texts,
        (tag + form[:3] for tag, form in zip(word_tags, forms)),
    )
