"""The rule notation, and the built-in grammar."""

import contextlib

import numpy as np
import pytest
import spacy
from helpers import texts
from hypothesis import given
from hypothesis import strategies as st

from spacy_headfinal.arrays import NO, YES
from spacy_headfinal.grammar.syntax import RuleError
from spacy_headfinal.kinds import PUNCTUATION
from spacy_headfinal.pipeline.rule_files import Grammar, RuleText
from spacy_headfinal.trees.grouping import group_words


@pytest.fixture(scope="module")
def grouper():
    nlp = spacy.blank("ja")
    nlp.add_pipe("headfinal_bunsetsu")
    return nlp


@pytest.mark.parametrize(
    ("to", "expected"),
    [
        ("any", ["赤い", "本を", "買って、", "ＰＣで", "読んだ。"]),
        ("final", ["読んだ。"]),
        ("ends[て]", ["買って、"]),
        ("last[て] or last[、]", ["買って、"]),
        ("starts[tag=動詞|形容詞] and not final", ["赤い", "買って、"]),
        ("has[lemma=買う][て] or has[PC]", ["買って、", "ＰＣで"]),
        ("has[tag=形容詞 form=連体形]", ["赤い"]),
        ("not (ends[を|で] or has[tag=動詞])", ["赤い"]),
        ("any\n between: no ends[を]", ["赤い", "本を"]),
        ("any\n between: some last[、]", ["ＰＣで", "読んだ。"]),
        ("any\n between: at least 1 any\n between: at most 2 any", ["本を", "買って、"]),
    ],
)
def test_conditions(grouper, tmp_path, to, expected):
    rules = tmp_path / "a.rules"
    rules.write_text(f"\ufeffallow it:  # 私は → …\r\n  from: ends[は] \r\n\r\n  to: {to}", "utf-8")
    generate = grouper.create_pipe("headfinal_candidates", config={"grammar": str(rules)})
    bunsetsu = generate(grouper("私は赤い本を買って、ＰＣで読んだ。"))._.bunsetsu
    assert texts(bunsetsu[0]._.head_candidates) == expected
    assert bunsetsu[1]._.head_candidates == []


@given(
    st.lists(st.from_regex("、{0,2}[ab][ab、]{0,4}", fullmatch=True), min_size=2, max_size=5),
    st.text("ab、", min_size=1, max_size=3),
    st.sampled_from(["starts", "has", "ends", "last"]),
)
def test_word_patterns_match_as_strings_would(bunsetsu, wanted, test):
    pattern = "".join(f"[{word}]" for word in wanted)
    matcher = Grammar(RuleText(f"allow it:\n from: any\n to: {test}{pattern}", "")).matcher
    words = "".join(bunsetsu)
    bits = np.array([list(matcher.match_word(w, w, w, "", "")) for w in words], np.uint8)
    kinds = np.array([PUNCTUATION * (word == "、") for word in words])
    starts = np.array([NO if n else YES for text in bunsetsu for n in range(len(text))], np.int8)
    no_scores = np.zeros((len(words), 2), np.float32)
    groups = group_words(
        kinds, np.array([0, len(words)]), starts, np.full_like(starts, NO), no_scores
    )
    rules = matcher.first_rules(
        matcher.licensing, matcher.test_bunsetsu(bits, kinds, groups), groups
    )
    expected = [
        {
            "starts": text.lstrip("、").startswith(wanted),
            "has": wanted in text,
            "ends": text.rstrip("、").endswith(wanted),
            "last": text.endswith(wanted),
        }[test]
        for text in bunsetsu[1:]
    ]
    assert (rules[: len(expected)] == 0).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alow a:", "1: unknown keyword 'alow'; did you mean 'allow'"),
        ("class verb: has[tag=動司]", "1: unknown tag '動司'; did you mean '動詞'"),
        ("class verb: has[lema=a]", "did you mean 'lemma'"),
        ("class verb: end[a]", "did you mean 'ends'"),
        ("class verb: any\n\nclass b: vreb", "3: unknown class 'vreb'; did you mean 'verb'"),
        ("\nallow a:\n from: any", "2: rule 'a' needs both"),
        ("class a: has[b", "not closed"),
        ("class a: (any", r"'\)' is missing"),
        ("class a: any any", "expected 'and' or 'or'"),
        ("from: any", "under the name of a rule"),
        ("format 2", "reads format 1"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(RuleError, match=message):
        Grammar(RuleText(text, "my.rules"))


WORDS = (
    'allow class from to between format : a no and or not ( ) [ ] " = | # has tag any 1 \n'.split(
        " "
    )
)


@given(st.lists(st.sampled_from([*WORDS, " "]), max_size=30).map("".join) | st.text())
def test_any_file_is_read_or_refused(text):
    with contextlib.suppress(RuleError):
        assert Grammar(RuleText(text, "")).base.text == text


def test_the_grammar_is_saved_with_the_pipeline(tmp_path):
    rules = tmp_path / "next.rules"
    rules.write_text("allow next:\n from: any\n to: any\n between: no any")
    nlp = spacy.blank("ja")
    nlp.add_pipe("headfinal_parser", config={"grammar": str(rules)})
    nlp.to_disk(tmp_path / "saved")
    rules.unlink()
    assert spacy.load(tmp_path / "saved")("猫が魚を食べた。")[0].head.text == "魚"
