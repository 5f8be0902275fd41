"""What the parser knows about a Japanese word type: its kinds and its features."""

import re
from functools import lru_cache
from typing import NamedTuple

from .. import kinds
from . import characters, tags


class Word(NamedTuple):
    text: str
    lemma: str
    norm: str
    tag: str
    form: str  # the conjugation form, such as 連用形-一般


# Features from this one on do not name the word, and training never drops them.
N_LEXICAL_FEATURES = 3
N_FEATURES = 7
# The first character, the last one and the tag, which the parts of a coordination tend to share.
CONJUNCT_FEATURES = slice(1, 4)
# Two more, the surface and the tag with its form, serve only the published model.
N_ALL_FEATURES = 9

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
    return Word(text, text, text, "補助記号-" + tag, "")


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
_ADDRESS = Word("URL", "URL", "URL", tags.COMMON_NOUN, "")
_DIGIT_GROUP = re.compile("[0-9]{3}")
_CASE_PARTICLES = frozenset(["が", "を", "に", "の", "は", "も", "へ", "と", "や", "から"])


def describe(word: Word) -> tuple[int, Word]:
    """The kinds of a word, and the word as the grammar and the model are to see it."""
    text, lemma, norm, tag, form = word
    kind = kind_of_tag(tag) | (kinds.UNTAGGED if not form and tags.inflects(tag) else 0)
    text = characters.fold_word(text)
    if text[0].isalpha() and not text.isascii() and not kind & kinds.PUNCTUATION:
        if kind & kinds.FUNCTION:
            kind |= kinds.CASE if text in _CASE_PARTICLES else 0
            kind |= kinds.TOPIC if text == "は" else 0
        return kind, word if text is word.text else Word(text, lemma, norm, tag, form)
    return _describe_other(kind, Word(text, lemma, norm, tag, form), word.text)


def _describe_other(kind: int, word: Word, as_written: str) -> tuple[int, Word]:
    text = word.text
    if characters.BLANK.fullmatch(text):
        breaks = characters.count_line_breaks(as_written)
        lines = (kinds.LINE_BREAK if breaks else 0) | (kinds.PARAGRAPH_BREAK if breaks > 1 else 0)
        space = kinds.WHITESPACE if text.isspace() else 0
        return kinds.BLANK | space | lines | (kind & kinds.UNTAGGED), word
    mark = _MARKS.get(text, 0)
    if len(text) > 1 and set(text) <= set("!?"):
        mark = kinds.EXCLAMATION
    elif not mark and (word.tag.startswith("補助記号-ＡＡ") or characters.EMOJI.match(text)):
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
    ):
        kind |= bit if tag.startswith(prefixes) else 0
    return kind


def features(kind: int, word: Word) -> tuple[str, ...]:
    """The names under which a model keeps a word's embeddings. Each has its column's letter."""
    text, _, norm, tag, form = word
    is_closed_class = kind & (kinds.FUNCTION | kinds.PUNCTUATION) or "非自立" in tag
    types = characters.character_types().data
    first, last = types[min(ord(text[0]), 0xFFFF)], types[min(ord(text[-1]), 0xFFFF)]
    return (
        "n" + ("0" * min(len(norm), 5) if tag == tags.NUMERAL else norm),
        "f" + text[0],
        "l" + text[-1],
        "t" + tag,
        "c" + tag[:2] + form,
        "w" + (text + tag if is_closed_class else ""),
        f"s{first}{last}{min(len(text), 4)}",
        "x" + text,
        "y" + tag + form[:3],
    )
