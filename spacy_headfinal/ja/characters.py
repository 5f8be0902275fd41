"""Japanese text below the word: folding, character types and spans that stay whole."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
import regex

from ..arrays import NO, YES, Array
from ..texts import Texts

LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"
# By code point. No whitespace comes after U+3000, so the last value stands for all that follow.
IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


def _plain_forms() -> dict[int, str]:
    forms = {ord(end): "\n" for end in LINE_ENDS[1:]}
    for code in (0x3000, *range(0xFF01, 0xFFEF)):
        if decomposition := unicodedata.decomposition(chr(code)):
            forms[code] = chr(int(decomposition.split()[1], 16))
    return forms


_PLAIN = _plain_forms()
_VARIANTS = re.compile("[" + re.escape("".join(map(chr, _PLAIN))) + "]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COMPOSING = r"[^\n]?[\P{NFC_QC=Y}\P{ccc=0}]+"
_CLUSTER = regex.compile(rf"{_COMPOSING}|\n")
# With the indentation around it. A blank line is no wrap.
_WRAPPED_CLUSTER = regex.compile(rf"(?<=\S)[ \t]*+\n\n?+[ \t]*+(?=\S)|{_COMPOSING}|\n")


def encodable(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which neither spaCy nor Sudachi can hold."""
    return _SURROGATE.sub("\ufffd", text)


def join_encodable(texts: Iterable[str]) -> Texts:
    parts = list(texts)
    try:
        return Texts.join(parts)
    except UnicodeEncodeError:
        return Texts.join(list(map(encodable, parts)))


def _plain(text: str) -> str:
    """Each character keeps its offset."""
    return _VARIANTS.sub(lambda match: match[0].translate(_PLAIN), text)


def _keeps_offsets(text: str, plain: str) -> bool:
    return "\r\n" not in text and unicodedata.is_normalized("NFC", plain)


def fold_word(word: str) -> str:
    """The usual width and composition of a word, without a line break that wraps it."""
    if not _UNUSUAL.search(word):
        return word
    word = _plain(word)
    if "\n" in word and not word.isspace():
        word = "".join(word.split())
    return unicodedata.normalize("NFC", word)


def fold(text: str, *, unwrap: bool = False) -> tuple[str, Array | None]:
    """Give the text its usual widths, composed characters and `\\n` line ends.

    Unlike NFKC this leaves `…` and `㍿` alone. With `unwrap`, single line breaks go too.
    Also returns, for each offset in the result and for its end, the offset in `text`; None if
    they are the same.
    """
    plain = _plain(text)
    if not unwrap and _keeps_offsets(text, plain):
        return plain, None
    pieces, origins, done = [], [], 0
    for match in (_WRAPPED_CLUSTER if unwrap else _CLUSTER).finditer(plain):
        start, end = match.span()
        new = _fold_cluster(text, match)
        if new != match[0]:
            pieces += [plain[done:start], new]
            # What composes comes first in a cluster, so the rest lines up with its end.
            inside = np.arange(end - len(new), end).clip(start)
            inside[:1] = start
            origins += [np.arange(done, start), inside]
            done = end
    origins.append(np.arange(done, len(text) + 1))
    return "".join(pieces) + plain[done:], np.concatenate(origins)


def fold_texts(texts: Texts, *, unwrap: bool = False) -> tuple[Texts, Array | None]:
    """`fold` for each text, with the offsets counted over all of them."""
    if not unwrap and _keeps_offsets(texts.whole, plain := _plain(texts.whole)):
        return texts if plain == texts.whole else texts.respelled(plain), None
    results = [fold(text, unwrap=unwrap) for text in texts.parts]
    folded = Texts.join([text for text, _ in results])
    if all(origins is None for _, origins in results):
        return folded, None
    moved = [
        base + (np.arange(len(text)) if origins is None else origins[:-1])
        for (text, origins), base in zip(results, texts.bounds)
    ]
    return folded, np.concatenate([*moved, texts.bounds[-1:]])


def _fold_cluster(text: str, match: regex.Match[str]) -> str:
    start, end = match.span()
    if "\n" not in match[0]:
        return unicodedata.normalize("NFC", match[0])
    if start and text[start - 1 : end] == "\r\n":
        return ""
    if match.re is _WRAPPED_CLUSTER and (breaks := count_line_breaks(text[start:end])):
        around = match.string[start - 1 : start] + match.string[end : end + 1]
        if breaks > 1:
            return "\n"
        if start and len(around.split()) == 1 and len(around.strip()) == 2:
            return " " if around.isascii() else ""
    return match[0]


def count_line_breaks(text: str) -> int:
    return sum(map(text.count, LINE_ENDS)) - text.count("\r\n")


_TYPE_RANGES = {
    "kanji": [(0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF)],
    "hiragana": [(0x3041, 0x309F)],
    "katakana": [(0x30A1, 0x30FA), (0x30FC, 0x30FF)],
    "lower": [(0x61, 0x7A), (0xDF, 0x24F)],
    "upper": [(0x41, 0x5A)],
    "digit": [(0x30, 0x39)],
}


@cache
def character_types() -> Array:
    """The type of each code point of the basic plane; 0 is "other"."""
    types = np.zeros(0x10000, np.uint8)
    for number, ranges in enumerate(_TYPE_RANGES.values(), 1):
        for first, last in ranges:
            types[first : last + 1] = number
    types[[ord(numeral) for numeral in "〇一二三四五六七八九十百千万億兆"]] = len(_TYPE_RANGES) + 1
    return types


@cache
def type_digits() -> str:
    """The type of every code point, as a digit."""
    return (character_types() + ord("0")).tobytes().decode().ljust(sys.maxunicode + 1, "0")


INVISIBLE = r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
_PICTURE = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]\p{M}*\p{Emoji_Modifier}?"
_EMOJI = (
    rf"{_PICTURE}(?:\u200d{_PICTURE})*[\U000e0020-\U000e007f]*"
    r"|\p{Regional_Indicator}{1,2}|[0-9#*]\ufe0f?\u20e3"
)
# A face is a short bracket with eyes or a mouth in it, and no more than stray letters.
_FEATURE = r"[\^_;*´`∀ωДд▽∇≧≦゚゜°◕‿ε]"
_FACE_PART = r"(?:[^\p{L}\p{N}()\n]|[ωДдεﾟーノ艸〃дo0OTxvm](?!\p{L}{2}))"
_EMOTICON = (
    rf"(?:m(?=\(_)|[\\ヽヾ٩])?\((?=[^()\n]{{0,11}}{_FEATURE}){_FACE_PART}{{2,12}}\)"
    r"(?:(?<=_\))m|[/ゞ۶]|ノ(?!\p{Katakana}))?|\^[_\-o]?\^;*"
)
_W = "0-9A-Za-z_"
_ADDRESS = (
    rf"(?:https?://|ftp://|www\.)(?:[{_W}\-.~:/?#@!$&*+,;=%]|\([{_W}\-.%]*\))+(?<![.,:;!?])"
    rf"|(?<![{_W}.+\-])[{_W}.+\-]{{1,64}}+@[{_W}\-]+(?:\.[{_W}\-]+)+"
)
_NUMBER = r"(?<![0-9.])(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]++(?:\.[0-9]+)+)"

HIRAGANA = regex.compile(r"\p{Hiragana}+")
EMOJI = regex.compile(f"{_EMOJI}|{_EMOTICON}")
ADDRESS = regex.compile(_ADDRESS)
BLANK = regex.compile(rf"(?:[\s\x1c-\x1f]|{INVISIBLE})+")
# These are the commonest, so they are spared the pattern. An emoticon may start with (.
_LONE_BRACKETS = ")「」『』"
_WHOLE = regex.compile(
    rf"[\s\x1c-\x1f]+|{INVISIBLE}+|{_EMOTICON}|\(|{_ADDRESS}|{_EMOJI}|{_NUMBER}"
    r"|(?P<marks>[\p{M}\u200d]+)"
)
# Nothing above starts with these, which are most of any text, or with digits that run into them.
# `re` skips them much faster.
_USUAL = "ぁ-ゖァ-ー一-鿿、。々"
_UNUSUAL = re.compile(f"[^{_USUAL}](?<![0-9](?=[0-9]{{0,8}}[{_USUAL}]))")


def fixed_cuts(folded: Texts) -> Array:
    """YES or NO at each offset where no model has a say on a word boundary.

    Whitespace, addresses, emoji, emoticons, brackets and numbers with separators are one word
    each, and a combining mark stays with its base.
    """
    cuts = np.zeros(len(folded.whole) + 1, np.int8)
    cut_at = cuts.data  # much faster than NumPy for one value
    for text, base in zip(folded.parts, folded.bounds.tolist()):
        end = 0
        for unusual in _UNUSUAL.finditer(text):
            start = unusual.start()
            if start < end:
                continue
            if text[start] in _LONE_BRACKETS:
                cut_at[base + start] = cut_at[base + start + 1] = YES
                continue
            if not (match := _WHOLE.match(text, start)):
                continue
            end = match.end()
            if match.lastgroup:
                after_space = text[start - 1 : start].isspace()
                cuts[base + start + after_space : base + end] = NO
            else:
                if end > start + 1:
                    cuts[base + start + 1 : base + end] = NO
                cut_at[base + start] = cut_at[base + end] = YES
        cut_at[base] = YES
    cut_at[-1] = YES
    return cuts


@cache
def looseness() -> Array:
    """How readily a listed word may cut between characters: 0 never, 1 reluctantly, 2 readily.

    Letters and digits run on inside one word, and runs of hiragana are where Sudachi guesses.
    """
    by_type = {"lower": 0, "upper": 0, "digit": 0, "hiragana": 2}
    return np.array([1, *(by_type.get(name, 1) for name in _TYPE_RANGES), 1], np.uint8)[
        character_types()
    ]
