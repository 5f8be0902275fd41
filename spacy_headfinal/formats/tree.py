"""The bunsetsu tree as text for a terminal, drawn in ASCII so that it lines up in any font."""

import unicodedata
from itertools import accumulate
from typing import NamedTuple

from .sentences import SentenceView
from .view import Record, one_line

_STEP = 3


class Node(NamedTuple):
    """A bunsetsu, ready to draw. A root is its own head."""

    text: str
    head: int
    label: str


def nodes_of(sentence: SentenceView) -> list[Node]:
    return [
        Node(visible(sentence.text_of(start, end)), head, sentence.deps[head_word])
        for start, end, head_word, head in sentence.bunsetsu
    ]


def visible(text: str) -> str:
    """One line with no control characters, which a terminal would obey and XML forbids."""
    text = one_line(text)
    if text.isprintable():
        return text
    return "".join(
        "\ufffd" if unicodedata.category(c) == "Cc" or c in "\ufffe\uffff" else c for c in text
    )


def columns_taken(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def write_tree(record: Record, sentences: list[SentenceView]) -> str:
    return "".join(draw(nodes_of(sentence)) for sentence in sentences)


def draw(nodes: list[Node]) -> str:
    """Each line runs right to a column that drops onto the last character of the head."""
    widths = [columns_taken(node.text) for node in nodes]
    heads = {node.head for number, node in enumerate(nodes) if node.head > number}
    # A step only for each head keeps the picture as narrow as it can be.
    edges = list(accumulate(_STEP * (number in heads) for number in range(len(nodes))))
    margin = max(width - edge for width, edge in zip(widths, edges))
    lines = []
    falling: set[int] = set()
    for number, (text, head, label) in enumerate(nodes):
        falling.discard(edges[number])
        cells = ["|" if c in falling else " " for c in range(edges[number] + 1, edges[-1] + 1)]
        if head > number:
            length = edges[head] - edges[number]
            cells[:length] = "-" * (length - 1) + "+"
            falling.add(edges[head])
        indent = " " * (margin + edges[number] - widths[number])
        lines.append(f"{indent}{text}{''.join(cells)}  {label.lower()}")
    return "\n".join(lines) + "\n\n"
