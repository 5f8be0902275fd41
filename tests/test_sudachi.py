"""The analysis that the segmenter is stacked on, with whichever dictionary is installed."""

import shutil

import pytest
import spacy
import srsly
from helpers import SAMPLES
from hypothesis import given
from hypothesis import strategies as st

from spacy_headfinal.ja.sudachi import Analyser
from spacy_headfinal.texts import Texts
from spacy_headfinal.words.features import ADDED, LENGTH

UNIDIC, MODE_A = Analyser(), Analyser(unidic_units=False)
STOCK = spacy.blank("ja")
PIECES = ["国家公務員", "が", "落ち延びた", "ブクマ", "株式会社", "㍿", "三百", "円", "xqz", "。"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def words(analyser, *parts):
    joined = Texts.join(parts)
    numbers = analyser.morphemes(joined)
    ends = analyser.traits[numbers, LENGTH].cumsum().tolist()
    return [joined.whole[start:end] for start, end in zip([0, *ends], ends) if end > start]


def test_only_added_compounds_are_split():
    assert words(UNIDIC, "国家公務員が落ち延びた") == ["国家", "公務", "員", "が", "落ち延び", "た"]


@pytest.mark.parametrize(
    ("word", "is_added"), [("あ", False), ("猫", False), ("龍", False), ("ブクマ", True)]
)
def test_the_dictionary_numbers_unidic_s_words_first(word, is_added):
    (number,) = UNIDIC.morphemes(Texts.join([word]))
    assert UNIDIC.traits[number, ADDED] == is_added


@given(texts.filter(lambda text: "㍿" not in text and "三百三百" not in text))  # which we join
def test_without_unidic_units_it_is_mode_a(text):
    assert words(MODE_A, text) == [token.text for token in STOCK(text)]


@given(st.lists(texts, min_size=1, max_size=4), st.integers(1, 30))
def test_a_batch_is_its_texts_one_by_one(parts, times):
    alone = [word for text in parts for word in words(UNIDIC, text)]
    assert "".join(alone) == "".join(parts)
    assert words(UNIDIC, *parts * times) == alone * times


@pytest.mark.parametrize("text", ["お母さんが来た", "兄さんと帰る"])
def test_the_tail_of_a_noun_that_is_cut_anew_is_a_suffix(nlp, text):
    (tail,) = (token for token in nlp(text) if token.text == "さん")
    assert (tail.tag_, tail.norm_) == ("接尾辞-名詞的-一般", "さん")


def test_a_segmenter_of_version_1_keeps_the_analysis_that_it_learned_on(tmp_path):
    shutil.unpack_archive(SAMPLES / "pipeline-0.1.0.zip", tmp_path / "old")
    nlp = spacy.load(tmp_path / "old")
    nlp.to_disk(tmp_path / "new")
    for tokenizer in (nlp.tokenizer, spacy.load(tmp_path / "new").tokenizer):
        assert [token.text for token in tokenizer("猫が落ち延びた")][2:4] == ["落ち", "延び"]


def test_a_segmenter_with_unknown_features_is_refused(nlp, tmp_path):
    nlp.tokenizer.to_disk(tmp_path)
    path = tmp_path / "segmenter"
    srsly.write_msgpack(path, {**srsly.read_msgpack(path), "features": 3})
    with pytest.raises(ValueError, match="segmenter: damaged"):
        nlp.tokenizer.from_disk(tmp_path)
