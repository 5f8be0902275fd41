"""Word-level trees for treebanks that annotate only the arcs between bunsetsu."""

from ..ja.tags import rough_pos
from ..trees.from_words import UNSPECIFIED_RELATION
from .treebank import Sentence

_RELATIONS_AFTER_HEAD = {"ADP": "case", "AUX": "aux", "PUNCT": "punct", "SPACE": "dep"}


def attach_words(sentence: Sentence, heads: list[int], head_words: list[int | None]) -> None:
    """Fill in parts of speech and a tree, given each bunsetsu's head (-1 for the root).

    A head word that is None is taken to be the last content word. Arcs between bunsetsu get the
    unspecified relation.
    """
    pos = [
        "SPACE" if word.isspace() else rough_pos(tag or "")
        for word, tag in zip(sentence.words, sentence.tags)
    ]
    sentence.pos = [*pos]
    edges = [*sentence.bunsetsu_starts, len(pos)]
    spans = [range(start, end) for start, end in zip(edges, edges[1:])]
    chosen = [
        max(span, key=lambda w: (pos[w] not in _RELATIONS_AFTER_HEAD, pos[w] != "SPACE", w))
        if head_word is None or pos[head_word] == "SPACE"
        else head_word
        for span, head_word in zip(spans, head_words)
    ]
    for number, (span, head_word, head) in enumerate(zip(spans, chosen, heads)):
        for word in span:
            sentence.heads[word] = head_word
            if word > head_word:
                sentence.deps[word] = _RELATIONS_AFTER_HEAD.get(pos[word], "compound")
            else:
                sentence.deps[word] = "punct" if pos[word] == "PUNCT" else "compound"
        if head == -1:
            sentence.deps[head_word] = "ROOT"
        elif head == number:
            sentence.flaw = "a cycle"
        elif 0 <= head < len(chosen):
            sentence.heads[head_word], sentence.deps[head_word] = chosen[head], UNSPECIFIED_RELATION
        else:
            sentence.flaw = "a head that does not exist"
