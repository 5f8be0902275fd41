"""The bunsetsu tree as text for a terminal, drawn in ASCII so that it lines up in any font."""

import unicodedata

from .view import Record, SentenceView, one_line


def visible(text: str) -> str:
    """One line with no control characters, which a terminal would obey and XML forbids."""
    text = one_line(text)
    if text.isprintable():
        return text
    return "".join(
        "\ufffd" if unicodedata.category(c) == "Cc" or c in "\ufffe\uffff" else c for c in text
    )


def _width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def write_tree(record: Record, sentences: list[SentenceView]) -> str:
    return "".join(map(_draw, sentences))


def _draw(sentence: SentenceView) -> str:
    """Each line runs right to a column that drops onto the last character of the head."""
    texts = [visible(sentence.text_of(start, end)) for start, end, _, _ in sentence.bunsetsu]
    widths = list(map(_width, texts))
    # One step for each bunsetsu that is a head keeps the picture as narrow as it can be.
    heads = {row[3] for number, row in enumerate(sentence.bunsetsu) if row[3] > number}
    edges, edge = [], 0
    for number, width in enumerate(widths):
        edge += 3 * (number in heads)
        edges.append(edge)
    margin = max(width - edge for width, edge in zip(widths, edges))
    lines, open_columns = [], set()  # type: list[str], set[int]
    for number, (_, _, head_word, head) in enumerate(sentence.bunsetsu):
        open_columns.discard(edges[number])
        cells = [
            "|" if column in open_columns else " " for column in range(edges[number] + 1, edge + 1)
        ]
        if head > number:
            length = edges[head] - edges[number]
            cells[:length] = "-" * (length - 1) + "+"
            open_columns.add(edges[head])
        indent = " " * (margin + edges[number] - widths[number])
        lines.append(f"{indent}{texts[number]}{''.join(cells)}  {sentence.deps[head_word].lower()}")
    return "\n".join(lines) + "\n\n"
