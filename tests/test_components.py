"""The grouper and the candidate generator, and what the parser honours."""

import pickle

import pytest
import spacy
from helpers import BOY, arcs, assert_well_formed, texts, tree


@pytest.fixture(scope="module")
def steps():
    pipeline = spacy.blank("ja")
    pipeline.add_pipe("headfinal_bunsetsu")
    pipeline.add_pipe("headfinal_candidates")
    return pipeline


def test_grouping_alone(steps):
    doc = steps(BOY + "猫が鳴く。")
    assert (
        texts(doc.spans["bunsetsu"])[:3]
        == texts(doc._.bunsetsu)[:3]
        == ["男の子は", "赤い", "ボールを"]
    )
    assert len(list(doc.sents)) == 2
    assert not doc.has_annotation("DEP")


def test_candidates_alone(steps):
    bunsetsu = steps(BOY)._.bunsetsu
    assert texts(bunsetsu[2]._.head_candidates) == ["買って", "遊んでいる。"]
    assert bunsetsu[5]._.head_candidates == []


def test_the_steps_give_the_same_tree(steps, stock):
    text = BOY + "雪舟（備中の画家）は「絵を描く。旅もする。」と言った。\n・軽い"
    assert tree(stock(steps(text))) == tree(stock(text))


def test_candidates_need_bunsetsu(steps):
    with pytest.raises(ValueError, match="add headfinal_bunsetsu"):
        steps.get_pipe("headfinal_candidates")(steps.make_doc(BOY))


def test_the_steps_can_be_saved_and_sent(steps, tmp_path):
    def candidates(doc):
        return [texts(span._.head_candidates) for span in doc.spans["bunsetsu"]]

    steps.to_disk(tmp_path)
    expected = candidates(steps(BOY))
    assert candidates(spacy.load(tmp_path)(BOY)) == expected
    assert candidates(pickle.loads(pickle.dumps(steps))(BOY)) == expected
    assert [candidates(doc) for doc in steps.pipe([BOY] * 2, n_process=2)] == [expected] * 2


def test_given_bunsetsu_are_kept(nlp):
    doc = nlp.make_doc(BOY)
    doc.spans["bunsetsu"] = [doc[2:5], doc[9:11]]
    assert texts(nlp(doc)._.bunsetsu) == [
        "男の子は",
        "赤いボールを",
        "買って",
        "学校で",
        "遊んで",
        "いる。",
    ]
    assert_well_formed(doc)


def test_a_given_bunsetsu_beats_an_aside(nlp):
    doc = nlp.make_doc("雪舟（画家）が来た。")
    doc.spans["bunsetsu"] = [doc[0:1], doc[1:5]]
    assert texts(nlp(doc)._.bunsetsu) == ["雪舟", "（画家）が", "来た。"]


def test_given_candidates_are_obeyed(nlp):
    doc = nlp.make_doc(BOY)
    doc[2:3]._.head_candidates = [doc[7:9]]
    assert ("赤い", "学校で") in arcs(nlp(doc))
    assert_well_formed(doc)


def test_overlapping_bunsetsu_are_refused_and_cost_no_other_doc(nlp):
    bad = nlp.make_doc(BOY)
    bad.spans["bunsetsu"] = [bad[0:3], bad[2:5]]
    parsed = []
    with pytest.raises(ValueError, match="overlaps"):
        parsed.extend(nlp.pipe(["猫が鳴く。", bad]))
    assert texts(parsed) == ["猫が鳴く。"]


def test_a_head_must_come_later(nlp):
    doc = nlp.make_doc(BOY)
    with pytest.raises(ValueError, match="comes later"):
        doc[3:5]._.head_candidates = [doc[0:2]]
