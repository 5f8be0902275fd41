"""The Japanese side of the arc table: where a term ends, and what negates it."""

import re
from collections.abc import Sequence
from typing import Protocol

from . import tags


class Word(Protocol):
    form: str
    lemma: str
    tag: str
    inflection: str


_LIGHT_VERBS = frozenset(["する", "為る", "できる", "出来る", "いたす", "致す"])
_NEGATORS = frozenset(["ない", "無い", "ぬ", "ず", "まい", "なし", "無し", "ねえ", "へん"])
# Each holds one negator that does not deny the predicate.
_IDIOMS = re.compile(
    "かも(?:しれ|知れ)|に(?:違い|ちがい|過ぎ|すぎ|他なら|ほかなら)|しか(?:な|あり)|(?:だけ|ばかり)(?:では?|じゃ)な"
    "|のみなら|(?:では|じゃ)(?:ない|ありません)(?:の?(?:です|でしょう|だろう)?)か|て(?:たまら|なら|仕方|しかた)"
    "|(?<!く)ませんか"
)


def continues_term(word: Word, previous: Word) -> bool:
    """Whether a word after the head word is part of its term: 使い+やすい, 高+さ, 勉強+する."""
    if word.tag.startswith("接尾辞"):
        return not previous.tag.startswith(("助詞", "助動詞"))
    return word.lemma in _LIGHT_VERBS and previous.tag.startswith(("名詞", "接尾辞-名詞的", "副詞"))


def dictionary_form(word: Word) -> str:
    return word.lemma if word.lemma and tags.inflects(word.tag) else word.form


def is_negated(tail: Sequence[Word]) -> bool:
    """Whether the words after a term deny it. Two negators cancel out."""
    count = 0
    for word in tail:
        count += word.lemma in _NEGATORS and word.tag.startswith(("助動詞", "形容詞"))
    if count:
        count -= min(count, len(_IDIOMS.findall("".join(word.form for word in tail))))
    return count % 2 == 1


def is_support(word: Word, before: Sequence[Word]) -> bool:
    """Whether a head word only carries the ending of the bunsetsu `before`: 悪くは + ない."""
    if word.lemma not in ("ある", "有る", "ない", "無い"):
        return False
    last = before[-2] if len(before) > 1 and before[-1].form in ("は", "も") else before[-1]
    is_adjective = (
        last.tag.startswith(("形容詞", "接尾辞-形容詞的")) and "連用形" in last.inflection
    )
    return is_adjective or (last.lemma == "だ" and last.form in ("で", "じゃ"))


def is_bracket(word: Word) -> bool:
    return word.tag.startswith("補助記号-括弧")


def is_linking(word: Word, *, is_marker: bool) -> bool:
    """Whether a word that is no case particle ties its bunsetsu to a head: ば, (の)で, なら."""
    if not word.inflection:
        return is_marker
    return "仮定形" in word.inflection or (
        is_marker and word.lemma == "だ" and "連用形" in word.inflection
    )
