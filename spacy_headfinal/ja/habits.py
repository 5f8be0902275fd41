"""How everyday writing departs from a treebank's."""

FULL_STOP = "。"
COMMAS = ("、", ",")
DROPPED_PARTICLES = ("を", "が")
PLAIN_PREDICATES = ("動詞", "形容詞")
LIGHT_VERB_STARTS = ("し", "す", "さ", "せ", "でき", "出来")
NOUNS = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "PUNCT")
# These stand before a noun with no particle or comma (昨日会社に), and make no compound with it.
TIME_WORDS = (
    *(
        "今日",
        "昨日",
        "明日",
        "本日",
        "先日",
        "今朝",
        "今夜",
        "昨夜",
        "今週",
        "先週",
        "来週",
        "先月",
    ),
    *("来月", "今年", "去年", "来年", "今回", "前回", "今度", "最近", "毎日", "毎朝", "毎年", "今"),
)
TIME_WORD = "ADV", "名詞-普通名詞-副詞可能", "advmod"
PLAIN_NOUNS = ("名詞-普通名詞-一般", "名詞-普通名詞-サ変", "名詞-固有名詞")
ARGUMENTS = ("nsubj", "obj", "obl")

_STOP, _BANG, _QUERY, _DOTS = ((mark, "PUNCT", "punct") for mark in "。!?…")
_EMOJI = ("♪", "SYM", "dep")
# What may stand in place of a full stop, as (word, part of speech, relation).
ENDINGS = (
    [_BANG],
    [_BANG],
    [_QUERY],
    [_BANG, _BANG],
    [_EMOJI],
    [_EMOJI],
    [_EMOJI, _EMOJI],
    [_BANG, _EMOJI],
    [_STOP, _EMOJI],
    [_DOTS],
    [_DOTS, _STOP],
    [("・", "PUNCT", "punct")] * 3,
    [_STOP] * 3,
)
