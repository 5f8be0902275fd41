"""The UniDic tag set, as Sudachi and spaCy spell it."""

import regex

from ..names import levels, nearest
from . import characters

TAGS = frozenset(
    """
    名詞-普通名詞-一般 名詞-普通名詞-サ変可能 名詞-普通名詞-形状詞可能 名詞-普通名詞-サ変形状詞可能
    名詞-普通名詞-副詞可能 名詞-普通名詞-助数詞可能 名詞-固有名詞-一般 名詞-固有名詞-人名-一般
    名詞-固有名詞-人名-姓 名詞-固有名詞-人名-名 名詞-固有名詞-地名-一般 名詞-固有名詞-地名-国
    名詞-数詞 名詞-助動詞語幹 代名詞 形状詞-一般 形状詞-タリ 形状詞-助動詞語幹 連体詞 副詞 接続詞
    感動詞-一般 感動詞-フィラー 動詞-一般 動詞-非自立可能 形容詞-一般 形容詞-非自立可能 助動詞
    助詞-格助詞 助詞-副助詞 助詞-係助詞 助詞-接続助詞 助詞-終助詞 助詞-準体助詞 接頭辞
    接尾辞-名詞的-一般 接尾辞-名詞的-サ変可能 接尾辞-名詞的-形状詞可能 接尾辞-名詞的-副詞可能
    接尾辞-名詞的-助数詞 接尾辞-形状詞的 接尾辞-動詞的 接尾辞-形容詞的 記号-一般 記号-文字
    補助記号-一般 補助記号-句点 補助記号-読点 補助記号-括弧開 補助記号-括弧閉
    補助記号-ＡＡ-一般 補助記号-ＡＡ-顔文字 空白
    """.split()  # noqa: SIM905
)
FORMS = frozenset(
    """
    語幹-一般 語幹-サ 未然形-一般 未然形-サ 未然形-セ 未然形-撥音便 未然形-補助 意志推量形
    連用形-一般 連用形-イ音便 連用形-ウ音便 連用形-促音便 連用形-撥音便 連用形-ニ 連用形-ト
    連用形-キ接続 連用形-融合 連用形-省略 連用形-補助 終止形-一般 終止形-ウ音便 終止形-促音便 終止形-撥音便
    終止形-融合 終止形-補助 連体形-一般 連体形-イ音便 連体形-ウ音便 連体形-撥音便 連体形-省略
    連体形-補助 仮定形-一般 仮定形-融合 已然形-一般 已然形-補助 命令形 ク語法
    """.split()  # noqa: SIM905
)
# Corpora have these in place of a tag, on words that UniDic lacks.
PLACEHOLDERS = frozenset(
    """
    外国語 絵文字・記号等 未知語 新規未知語 英単語 漢文 カタカナ文 ローマ字文 方言 言いよどみ web誤脱 URL
    """.split()  # noqa: SIM905
)
COMMON_NOUN = "名詞-普通名詞-一般"
NUMERAL = "名詞-数詞"
PROPER_NOUN = "名詞-固有名詞-一般"
VERB = "動詞"
VERB_ENDINGS = ("助動詞", "助詞-接続助詞")
FINAL_FORM = "終止形-一般"
SYMBOL = "補助記号-一般"
COMMA = "補助記号-読点"
SPACE = "空白"

_NUMERAL = regex.compile(r"[0-9]+(?:[.,][0-9]+)*")
_SYMBOLS = regex.compile(r"[\p{P}\p{S}]+")


TAG_LEVELS = frozenset(level for tag in TAGS for level in levels(tag))
# Tags that only the JUMAN, IPADIC and KyTea standards have.
_FOREIGN = regex.compile(
    "語尾|特殊|判定詞|指示詞|未定義語|名詞-(?:サ変名詞|サ変接続|一般|形式名詞|時相名詞|副詞的名詞|人名|地名|組織名|非自立|接尾|代名詞)|(?:動詞|形容詞)-自立|接尾辞-.*性"
)


def is_tag(name: str) -> bool:
    return (
        name in TAG_LEVELS
        or bool(_FOREIGN.match(name))
        or any(level in TAGS for level in levels(name))
    )


def checked_tag(name: str) -> str:
    """A tag or its first levels, without the conjugation type that UD Japanese appends."""
    if name in TAG_LEVELS:
        return name
    for level in levels(name):
        if level in TAGS and inflects(level):
            return level
    if _FOREIGN.match(name):
        raise ValueError(
            f"the tag '{name}' is of another standard than UniDic, which the pipeline uses"
        )
    raise ValueError(
        f"the tag '{name}' is not in the UniDic tag set; did you mean '{nearest(name, TAG_LEVELS)}'?"
    )


def completed(tag: str) -> str:
    """The most general whole tag under these first levels."""
    under = sorted(whole for whole in TAGS if tag in levels(whole))
    return max(
        under,
        key=lambda whole: (whole == COMMON_NOUN, whole.endswith(("一般", "格助詞")), -len(whole)),
    )


def is_final_form(inflection: str) -> bool:
    return "終止形" in inflection or "連体形" in inflection


def main_class(tag: str) -> str:
    return tag.partition("-")[0]


def inflects(tag: str) -> bool:
    return tag.startswith(("動詞", "形容詞", "助動詞", "接尾辞-動詞的", "接尾辞-形容詞的"))


def is_noun_suffix(tag: str, tag_of_whole: str) -> bool:
    return tag.startswith("接尾辞-名詞的") and tag_of_whole.startswith("名詞")


def tag_by_shape(word: str) -> str | None:
    """The tag of an unknown word whose characters alone settle it."""
    if word[:1].isalpha() and not word.isascii() and "(" not in word:
        return None
    if word.isspace():
        return SPACE
    if characters.EMOJI.fullmatch(word):
        return "補助記号-ＡＡ-顔文字" if "(" in word else SYMBOL
    if characters.BLANK.fullmatch(word) or _SYMBOLS.fullmatch(word):
        return SYMBOL
    if characters.ADDRESS.fullmatch(word):
        return COMMON_NOUN
    return NUMERAL if _NUMERAL.fullmatch(word) else None


def tag_of_compound(tag_of_last_part: str) -> str:
    """The tag of an unknown word, from that of the morpheme it ends in."""
    if tag_of_last_part.startswith(("名詞-普通名詞", "名詞-固有名詞", "動詞-一般", "形容詞-一般")):
        return tag_of_last_part
    return COMMON_NOUN


def xpos(tag: str, inflection: str) -> str:
    """The tag as UD Japanese writes it: with the conjugation type."""
    conjugation = inflection.partition(";")[0]
    return tag if not conjugation or tag.endswith(conjugation) else f"{tag}-{conjugation}"


# The first match counts. The names are those of UniDic, IPADIC and JUMAN.
_ROUGH_POS = (
    (("記号-一般", "記号-文字", "記号-アルファベット"), "SYM"),
    (("補助記号", "記号", "特殊"), "PUNCT"),
    ("助詞", "ADP"),
    (
        ("助動詞", "判定詞", "接尾辞-動詞性", "接尾辞-形容詞性述語", "動詞-非自立-", "動詞-接尾"),
        "AUX",
    ),
    (("名詞-数",), "NUM"),
    (("名詞-固有名詞", "名詞-人名", "名詞-地名", "名詞-組織名"), "PROPN"),
    (("代名詞", "名詞-代名詞", "指示詞-名詞"), "PRON"),
    (("連体詞", "指示詞-連体詞"), "DET"),
    (("副詞", "指示詞-副詞"), "ADV"),
    (("形容詞", "形状詞"), "ADJ"),
    ("動詞", "VERB"),
    ("接続詞", "CCONJ"),
    (("感動詞", "フィラー"), "INTJ"),
)


def rough_pos(tag: str) -> str:
    """A universal part of speech from the tag alone, for treebanks that have none."""
    return next((pos for prefixes, pos in _ROUGH_POS if f"{tag}-".startswith(prefixes)), "NOUN")
