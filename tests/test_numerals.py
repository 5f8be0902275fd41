"""Our joining of numerals, beside the plugin of Sudachi's that spaCy's tokenizer uses."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_headfinal.ja.entries import unpack_entries
from spacy_headfinal.ja.numerals import in_figures
from spacy_headfinal.ja.sudachi import Analyser
from spacy_headfinal.texts import Texts

ANALYSER, STOCK = Analyser(), spacy.blank("ja")
DIGITS = "〇一二三四五六七八九"


def in_kanji(number, is_grouped):
    """With units, and below 万 in figures if `is_grouped`."""
    text = ""
    for power, unit in ((12, "兆"), (8, "億"), (4, "万"), (0, "")):
        if group := number // 10**power % 10_000:
            places = zip(f"{group:04}", ("千", "百", "十", ""))
            spelled = (
                small if digit == "1" and small else DIGITS[int(digit)] + small
                for digit, small in places
                if digit != "0"
            )
            text += (str(group) if is_grouped else "".join(spelled)) + unit
    return text


def norms(*texts):
    numbers = ANALYSER.morphemes(Texts.join(texts))
    return unpack_entries(ANALYSER.entries[numbers])[3]


@given(st.integers(1, 10**16 - 1), st.booleans())
def test_a_number_in_kanji_is_one_morpheme_with_its_value_as_norm(number, is_grouped):
    numeral = in_kanji(number, is_grouped)
    assert in_figures(numeral) == str(number)
    text = f"約{numeral}個"
    assert norms(text) == [token.norm_ for token in STOCK(text)]


@pytest.mark.parametrize(
    "numeral", ["007", "二〇二三", "1,234,567", "1,000.50", "0.0", "10.0", "1.5万", "12百", "千万"]
)
def test_other_spellings_have_sudachi_s_norm(numeral):
    assert in_figures(numeral) == STOCK(f"約{numeral}個")[1].norm_


@pytest.mark.parametrize(
    "numeral",
    ["万", "十十", "十二三", "10万20万", "1.2.3", "1,23", "0,123", "1.万", "十" + "1" * 5000],
)
def test_what_names_no_number_stays_as_it_is(numeral):
    assert in_figures(numeral) == numeral


def test_a_numeral_ends_with_its_text():
    assert norms("12", "", "34", "5", "6") == ["12", "34", "5", "6"]


def test_a_numeral_of_one_word_has_its_reading_in_context(nlp):
    read = [
        (token.text, token.norm_, token.morph.get("Reading")) for token in nlp("一つと一枚と12枚")
    ]
    assert read[::3] == [("一", "1", ["ヒト"]), ("一", "1", ["イチ"]), ("12", "12", [])]


@pytest.mark.parametrize(
    "text", ["3千人が来た", "1万2千4百円", "八十三歳", "①②と10²", "10万20万と増えた"]
)
def test_each_part_of_a_number_is_a_numeral(nlp, text):
    parts = [token for token in nlp(text) if token.text[0] in "0123456789①②²八十三百千万"]
    assert {token.tag_ for token in parts} == {"名詞-数詞"}
    assert not {"0", "①②", "10²"} & {token.text for token in parts}
