"""What several test modules share. The sentences were written for these tests and are model-labelled."""

from pathlib import Path

from spacy.training import Example

from spacy_headfinal.formats.conllu import read_conllu
from spacy_headfinal.formats.treebank import make_doc

ROOT = Path(__file__).parent.parent
SAMPLES = Path(__file__).parent / "samples"
BOY = "男の子は赤いボールを買って学校で遊んでいる。"


def texts(spans):
    return [span.text for span in spans]


def arcs(doc):
    """Each bunsetsu's text with its head's."""
    return [(b.text, head.text) for b in doc._.bunsetsu if (head := b._.head_bunsetsu) is not None]


def tree(doc):
    """Heads, relations, parts of speech and sentence numbers, over the words that are not space."""
    words = [token for token in doc if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(words)}
    return [(numbers[token.head.i], token.dep_, token.pos_) for token in words]


def assert_well_formed(doc):
    covered = []
    for sentence in doc.sents if len(doc) else ():
        assert [token.dep_ for token in sentence if token.head == token] == ["ROOT"]
        assert len(list(sentence.root.subtree)) == len(sentence)
        for token in sentence:
            assert token.dep_ and token.pos_
            assert token.is_space or not token.head.is_space
            assert token.right_edge.i - token.left_edge.i + 1 == len(list(token.subtree))
        for bunsetsu in sentence._.bunsetsu:
            assert sentence.start <= bunsetsu.start and bunsetsu.end <= sentence.end
            head = bunsetsu._.head_bunsetsu
            assert head is None or head.start >= bunsetsu.end
            covered += [token.i for token in bunsetsu if not token.is_space]
    assert covered == [token.i for token in doc if not token.is_space]


def sample_examples(nlp):
    golds = [make_doc(nlp.vocab, [s]) for s in read_conllu(str(SAMPLES / "tiny.conllu"))]
    return [Example(nlp.make_doc(gold.text), gold) for gold in golds]
