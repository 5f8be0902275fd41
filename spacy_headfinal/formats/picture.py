"""The bunsetsu tree as SVG, drawn by displaCy."""

import re
from html import escape
from uuid import uuid4

from spacy.displacy import DependencyRenderer
from spacy.tokens import Doc, Span

from .sentences import SentenceView, view_parsed
from .tree import Node, columns_taken, nodes_of
from .view import Record

PAGE_START = """<!DOCTYPE html>
<html lang="ja">
<head>
<meta charset="utf-8">
<title>Bunsetsu trees</title>
<style>
body { margin: 2rem; font-family: sans-serif }
figure { margin: 0 0 1rem; overflow-x: auto }
table { border-collapse: collapse; margin-bottom: 3rem }
td, th { border-top: 1px solid #ddd; padding: 0.3rem 0.8rem; text-align: left; vertical-align: top }
</style>
</head>
<body>
"""
PAGE_END = "</body>\n</html>\n"
_COLUMN_WIDTH = 8  # pixels
_SPARE_BELOW = 40  # where displaCy would write the tags


class Picture(str):
    """SVG markup, one element for each sentence, that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self}</div>'


def render(words: Doc | Span) -> Picture:
    doc = words if isinstance(words, Doc) else words.as_doc()
    prefix = uuid4().hex  # ids must differ between the pictures of one notebook
    sentences = map(nodes_of, view_parsed(doc))
    return Picture("\n".join(draw(nodes, f"{prefix}-{n}") for n, nodes in enumerate(sentences)))


def write_html(record: Record, sentences: list[SentenceView]) -> str:
    prefix = record.name.encode().hex()
    return "".join(
        figure(nodes_of(sentence), f"{prefix}-{n}") for n, sentence in enumerate(sentences)
    )


def figure(nodes: list[Node], name: str) -> str:
    return f"<figure>{draw(nodes, name)}</figure>\n"


def draw(nodes: list[Node], name: str) -> str:
    # displaCy escapes a word's text, but not an arc's label.
    arcs = [
        {
            "start": min(number, head),
            "end": max(number, head),
            "label": escape(label),
            "dir": "left" if head > number else "right",
        }
        for number, (_, head, label) in enumerate(nodes)
        if head != number
    ]
    widths = [_COLUMN_WIDTH * columns_taken(node.text) for node in nodes]
    distance = 20 + max(115, widths[0], *((a + b) // 2 for a, b in zip(widths, widths[1:])))
    renderer = DependencyRenderer(
        {
            "compact": True,
            "distance": distance,
            "offset_x": distance // 2,
            "word_spacing": 28,
            "font": "sans-serif",
        }
    )
    renderer.lang = "ja"
    svg = renderer.render_svg(
        name, [{"text": node.text, "tag": ""} for node in nodes], arcs
    ).strip()
    # displaCy leaves room for round arcs, three times the height of these square ones.
    top = int(renderer.offset_y - renderer.highest_level * distance / 6) - 10
    width, height = int(renderer.width), int(renderer.height) - top - _SPARE_BELOW
    svg = re.sub(
        r'height="[^"]*"', f'height="{height}" viewBox="0 {top} {width} {height}"', svg, count=1
    )
    return re.sub(r"height: [^;]*;", f"height: {height}px;", svg, count=1)
