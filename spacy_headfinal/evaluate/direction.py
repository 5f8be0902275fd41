"""How head-final a treebank is, as in Table 6 of Kanayama et al. (2018)."""

from collections.abc import Iterable

from ..formats.treebank import Sentence

_FUNCTIONAL_POS = {"ADP", "AUX", "CCONJ", "DET", "SCONJ", "SYM", "PART", "PUNCT"}
_EXCEPTIONAL_RELATIONS = {"conj", "fixed", "flat", "aux", "mark"}


def head_final_ratios(sentences: Iterable[Sentence]) -> dict[str, float | None]:
    """The share of words whose head is on their right; None where there is no such word."""
    directions: dict[str, list[bool]] = {"all": [], "content": [], "selected": []}
    for sentence in sentences:
        for word, (head, pos, relation) in enumerate(
            zip(sentence.heads, sentence.pos, sentence.deps)
        ):
            if head is None or head == word:
                continue
            directions["all"].append(head > word)
            if pos not in _FUNCTIONAL_POS:
                directions["content"].append(head > word)
                if (relation or "").partition(":")[0] not in _EXCEPTIONAL_RELATIONS:
                    directions["selected"].append(head > word)
    return {name: sum(found) / len(found) if found else None for name, found in directions.items()}
