"""User rules, constraints on one Doc, explanations and probabilities."""

import json
import pickle
from pathlib import Path

import pytest
import spacy
from helpers import BOY, SAMPLES, arcs, assert_well_formed, texts
from hypothesis import given
from hypothesis import strategies as st
from test_properties import japanese
from test_search import all_trees

import spacy_headfinal
from spacy_headfinal.grammar.syntax import RuleError
from spacy_headfinal.pipeline.given import ConstraintError, make_one_sentence


def rule(action, dependent, head, *more):
    return "\n".join([f"{action} mine:", f"from: {dependent}", f"to: {head}", *more, ""])


@pytest.fixture(scope="module")
def steerable():
    return spacy_headfinal.load()


@pytest.fixture
def with_rules(steerable):
    def steer(text):
        parser = steerable.get_pipe("headfinal_parser")
        parser.clear_rules()
        parser.add_rules(text)
        return steerable

    return steer


def test_forbid(with_rules):
    doc = with_rules(rule("forbid", "topic", "final"))(BOY)
    assert ("男の子は", "買って") in arcs(doc)
    assert not any(token._.overruled_rule for token in doc)


def test_the_rest_is_searched_again(with_rules):
    doc = with_rules(rule("forbid", "has[赤い]", "has[ボール]"))(BOY)
    assert dict(arcs(doc))["赤い"] != "ボールを"
    assert_well_formed(doc)


def test_prefer_and_its_weight(with_rules):
    assert ("男の子は", "買って") in arcs(
        with_rules(rule("prefer", "topic", "has[lemma=買う]"))(BOY)
    )
    weak = rule("prefer", "topic", "has[lemma=買う]", "weight: 0.01")
    assert ("男の子は", "遊んでいる。") in arcs(with_rules(weak)(BOY))
    assert ("男の子は", "買って") in arcs(
        with_rules(rule("prefer", "topic", "final", "weight: -20"))(BOY)
    )


def test_allow_adds_a_candidate(with_rules, nlp):
    def option(pipeline):
        return spacy_headfinal.explain(pipeline, BOY)[0].bunsetsu[2].options[1]

    assert (option(nlp).rule, option(nlp).ruled_out) == (None, "no rule allows")
    allowed = option(with_rules(rule("allow", "ends[を]", "has[学校]")))
    assert (allowed.rule, allowed.ruled_out) == ("mine", None)


def test_a_rule_that_must_give_way_is_named(with_rules, headfinal):
    text = rule("forbid", "ends[で]", "any")
    doc = with_rules(text)(BOY)
    assert [(t.text, t._.overruled_rule) for t in doc if t._.overruled_rule] == [("学校", "mine")]
    Path("my.rules").write_text(text, "utf-8")
    Path("in.txt").write_text(BOY, "utf-8")
    assert (
        "in.txt:1: the rule 'mine' gave way"
        in headfinal("parse", "in.txt", "--rules", "my.rules").stderr
    )


WORDS = ["男の子", "赤い", "ボール", "買っ", "学校", "遊ん"]


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(1, 5)), min_size=1, max_size=9))
def test_a_forbidden_arc_appears_only_when_every_tree_has_one(steerable, forbidden):
    parser = steerable.get_pipe("headfinal_parser")
    parser.clear_rules()
    parser.add_rules(
        "".join(
            f"forbid r{d}{h}:\nfrom: has[{WORDS[d]}]\nto: has[{WORDS[h]}]\n" for d, h in forbidden
        )
    )
    bunsetsu = steerable(BOY)._.bunsetsu
    heads = [bunsetsu.index(span._.head_bunsetsu) for span in bunsetsu[:-1]]
    fewest = min(len(forbidden & set(enumerate(tree))) for tree in all_trees(6))
    assert len(forbidden & set(enumerate(heads))) == fewest


def test_rules_by_config_are_saved_with_the_pipeline(tmp_path):
    path = tmp_path / "my.rules"
    path.write_text(rule("forbid", "topic", "final"), "utf-8")
    nlp = spacy.blank("ja")
    nlp.add_pipe("headfinal_parser", config={"rules": str(path)})
    nlp.to_disk(tmp_path / "saved")
    path.unlink()
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load(tmp_path / "saved"), rebuilt, pickle.loads(pickle.dumps(nlp))):
        assert ("男の子は", "買って") in arcs(copy(BOY))
    nlp.get_pipe("headfinal_parser").clear_rules()
    nlp.to_disk(tmp_path / "saved")
    assert ("男の子は", "遊んでいる。") in arcs(spacy.load(tmp_path / "saved")(BOY))


def test_a_bad_rule_changes_nothing(with_rules):
    nlp = with_rules(rule("forbid", "topic", "final"))
    with pytest.raises(RuleError, match="rules:2: unknown class 'topik'; did you mean 'topic'"):
        nlp.get_pipe("headfinal_parser").add_rules(rule("prefer", "topik", "any"))
    assert ("男の子は", "買って") in arcs(nlp(BOY))


def test_fixed_boundaries(nlp):
    doc = nlp.make_doc(BOY)
    doc[3]._.starts_bunsetsu = False
    doc[11]._.starts_bunsetsu = True
    assert texts(nlp(doc)._.bunsetsu) == [
        "男の子は",
        "赤いボールを",
        "買って",
        "学校で",
        "遊んで",
        "いる。",
    ]


def test_a_fixed_arc_beats_the_grammar_and_the_rules(with_rules):
    nlp = with_rules(rule("forbid", "has[赤い]", "has[学校]"))
    doc = nlp.make_doc(BOY)
    doc[2]._.fixed_head = doc[7]
    assert {("赤い", "学校で"), ("買って", "学校で")} <= set(arcs(nlp(doc)))


def test_a_fixed_arc_may_split_a_bunsetsu(nlp):
    doc = nlp.make_doc("東京大学に行く。")
    doc[0]._.fixed_head = doc[1]
    assert arcs(nlp(doc))[0] == ("東京", "大学に")


@pytest.mark.parametrize(
    ("text", "fixed", "boundaries", "message"),
    [
        (
            BOY,
            [(0, 5), (2, 9)],
            {},
            "'男の子' to '買っ' crosses the fixed arc from '赤い' to '遊ん'",
        ),
        (BOY, [(5, 0)], {}, "a head comes later"),
        (BOY, [(3, 4)], {4: False}, "may not be split"),
        (BOY, [], {0: False}, "it starts a sentence"),
        ("猫（三毛）が鳴く。", [(2, 5)], {}, "parenthetical"),
    ],
)
def test_impossible_constraints_say_why(nlp, text, fixed, boundaries, message):
    doc = nlp.make_doc(text)
    with pytest.raises(ConstraintError, match=message):
        for word, starts in boundaries.items():
            doc[word]._.starts_bunsetsu = starts
        for dependent, head in fixed:
            doc[dependent]._.fixed_head = doc[head]
        nlp(doc)


@given(japanese, st.integers(0, 20), st.integers(1, 20))
def test_a_fixed_arc_is_met_or_refused(nlp, text, dependent, distance):
    doc = nlp.make_doc("猫が" + text + "魚を見た")
    dependent %= len(doc) - 1
    head = min(dependent + distance, len(doc) - 1)
    doc[dependent]._.fixed_head = doc[head]
    try:
        nlp(doc)
    except ConstraintError:
        return
    assert_well_formed(doc)
    above = [
        token
        for token in doc[dependent].ancestors
        if head in range(token.left_edge.i, token.right_edge.i + 1)
    ]
    assert above
    if doc[dependent]._.bunsetsu != doc[head]._.bunsetsu:  # both may lie in one parenthetical
        assert doc[dependent]._.bunsetsu._.head_bunsetsu == doc[head]._.bunsetsu


def test_explanation(with_rules):
    nlp = with_rules(rule("forbid", "topic", "final"))
    (sentence,) = result = spacy_headfinal.explain(nlp, BOY)
    first = sentence.bunsetsu[0]
    assert (first.text, first.head, first.label) == ("男の子は", 3, "nsubj")
    assert [(o.rule, o.ruled_out) for o in first.options[2:]] == [
        ("topic", None),
        (None, "no rule allows"),
        ("topic", "forbidden by mine"),
    ]
    assert "3 買って  (topic)" in str(result)
    assert "forbidden by mine: 5 遊んでいる。" in result.to_page()


@given(japanese)
def test_explanations_agree_with_the_parse(nlp, text):
    doc = nlp(make_one_sentence(nlp.make_doc(text)))
    for sentence in spacy_headfinal.explain(nlp, make_one_sentence(nlp.make_doc(text)), best=4):
        for phrase in sentence.bunsetsu[:-1]:
            assert sum(option.probability for option in phrase.options) == pytest.approx(1)
            head = sentence.bunsetsu[phrase.head]
            leaving = [
                t for t in doc[phrase.start : phrase.end] if head.start <= t.head.i < head.end
            ]
            assert [t.dep_ for t in leaving] == [phrase.label]
        assert sentence.trees[0].heads == [phrase.head for phrase in sentence.bunsetsu]
        assert sentence.trees[0].labels == [phrase.label for phrase in sentence.bunsetsu]


def test_all_trees_add_up_to_the_marginals(nlp):
    (sentence,) = spacy_headfinal.explain(nlp, BOY, best=1000)
    assert sum(tree.probability for tree in sentence.trees) == pytest.approx(1)
    for number, phrase in enumerate(sentence.bunsetsu):
        for option in phrase.options:
            total = sum(t.probability for t in sentence.trees if t.heads[number] == option.head)
            assert total == pytest.approx(option.probability, abs=1e-9)


def test_probabilities_only_on_request(nlp):
    assert not nlp(BOY).user_data
    doc = spacy_headfinal.load(probabilities=True)(BOY)
    (sentence,) = spacy_headfinal.explain(nlp, BOY)
    expected = [p.options[p.head - n - 1].probability for n, p in enumerate(sentence.bunsetsu[:-1])]
    assert [arc.probability for arc in spacy_headfinal.arcs(doc)] == pytest.approx(
        expected, abs=1e-5
    )
    assert nlp(doc)[0]._.head_probability is None


def test_explain_command(headfinal):
    assert "(object)" in headfinal("explain", BOY).stdout
    assert (
        len(json.loads(headfinal("explain", BOY, "-f", "json", "--best", 2).stdout)[0]["trees"])
        == 2
    )
    headfinal("explain", "<b>猫</b>が鳴く。", "--output", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert "<svg" in page and "&lt;b&gt;" in page and "<b>猫" not in page


def test_rules_check(headfinal):
    Path("my.rules").write_text(rule("forbid", "has[男の子]", "final"), "utf-8")
    report = headfinal("rules", "check", "my.rules", SAMPLES / "tiny.conllu").stdout
    assert "built-in grammar: licenses 100.0%" in report
    assert (
        "forbid mine (line 1): 0 fixed, 1 broken\n  broken: 男の子は -> 買って (was 遊んでいる。)"
        in report
    )
    Path("in.txt").write_text(f"猫が鳴く。\n犬も鳴く。{BOY}\n", "utf-8")
    assert headfinal("rules", "check", "my.rules", "in.txt").stdout.splitlines() == [
        f"in.txt:2: {BOY}",
        "  男の子は -> 買って (was 遊んでいる。)",
        "sentences changed: 1",
    ]


def test_stats(headfinal):
    rows = [("I", "PRON", 2, "nsubj"), ("see", "VERB", 0, "root"), ("the", "DET", 4, "det")]
    rows += [("cat", "NOUN", 2, "obj"), ("dog", "NOUN", 4, "conj")]
    lines = [
        f"{n}\t{w}\t_\t{pos}\t_\t_\t{h}\t{dep}\t_\t_\n"
        for n, (w, pos, h, dep) in enumerate(rows, 1)
    ]
    Path("en.conllu").write_text("".join(lines))
    ratios = json.loads(headfinal("stats", "en.conllu", "--json").stdout)
    assert ratios == {"all": 0.5, "content": 0.3333, "selected": 0.5}
