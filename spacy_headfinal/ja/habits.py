"""How everyday writing departs from a treebank's."""

FULL_STOP = "。"
COMMAS = ("、", ",")
DROPPED_PARTICLES = ("を", "が")
PLAIN_PREDICATES = ("動詞", "形容詞")
LIGHT_VERB_STARTS = ("し", "す", "さ", "せ", "でき", "出来")
NOUNS = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "PUNCT")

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
