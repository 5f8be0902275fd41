"""The `headfinal_ginza` component: writes the `user_data` that GiNZA's helper functions read."""

import numpy as np
from spacy.tokens import Doc

from ..ja.tags import COMMA
from .positions import LABELS, position_labels
from .sentences import SentenceView, sentences_of
from .view import View

_SHORTEST_CLAUSE = 2  # bunsetsu


def write_ginza_data(doc: Doc) -> Doc:
    if not doc.has_annotation("DEP"):
        raise ValueError("headfinal_ginza needs a tree; add headfinal_parser before it")
    view = View.of_docs([doc])
    tokens, numbers = view.tokens.tolist(), np.zeros(len(doc), np.int64)
    numbers[view.tokens] = position_labels(view)
    labels = [LABELS[number] for number in numbers.tolist()]
    head_words: list[int] = []
    clause_heads = [-1] * len(doc)
    base = 0
    for sentence in sentences_of(view)[0]:
        own_heads = [tokens[base + head_word] for _, _, head_word, _ in sentence.bunsetsu]
        for (start, end, _, _), clause in zip(sentence.bunsetsu, _clause_of_each(sentence)):
            for word in range(base + start, base + end):
                clause_heads[tokens[word]] = own_heads[clause]
        head_words += own_heads
        base += len(sentence.words)
    clauses: dict[int, list[int]] = {}
    for token in range(len(doc)):
        if clause_heads[token] < 0:  # whitespace
            head = doc[token].head.i
            clause_heads[token] = clause_heads[head] if clause_heads[head] >= 0 else head
        clauses.setdefault(clause_heads[token], []).append(token)
    doc.user_data.update(
        bunsetu_heads=tuple(head_words),
        bunsetu_bi_labels=[label for label, _ in labels],
        bunsetu_position_types=[position for _, position in labels],
        clauses=dict(sorted(clauses.items())),
        clause_heads=clause_heads,
    )
    return doc


def _clause_of_each(sentence: SentenceView) -> list[int]:
    """The bunsetsu that heads each one's clause.

    As in GiNZA, a comma ends a clause unless that would leave it, or the main clause, too short.
    """
    rows = sentence.bunsetsu
    sizes, is_clause = [1] * len(rows), [False] * len(rows)
    for number, (start, end, head_word, head) in enumerate(rows):
        has_comma = any(
            sentence.words[word].tag == COMMA and sentence.heads[word] == head_word
            for word in range(start, end)
        )
        is_clause[number] = head <= number or (has_comma and sizes[number] >= _SHORTEST_CLAUSE)
        if not is_clause[number]:
            sizes[head] += sizes[number]
    clauses = list(range(len(rows)))
    for number in reversed(clauses):
        head = rows[number][3]
        if head > number and (not is_clause[number] or sizes[-1] < _SHORTEST_CLAUSE):
            clauses[number] = clauses[head]
    return clauses
