"""The bunsetsu tree as SVG, drawn by displaCy."""

from html import escape
from uuid import uuid4

from spacy.displacy import DependencyRenderer
from spacy.tokens import Doc, Span

from .tree import visible
from .view import Record, SentenceView, view_sentences

PAGE_START = """<!DOCTYPE html>
<html lang="ja">
<head>
<meta charset="utf-8">
<title>Bunsetsu trees</title>
<style>body { margin: 2rem; font-family: sans-serif } figure { margin: 0 0 2rem; overflow-x: auto }</style>
</head>
<body>
"""
PAGE_END = "</body>\n</html>\n"
_CHARACTER_WIDTH = 17


class Picture(str):
    """SVG markup, one element for each sentence, that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return f'<div style="overflow-x: auto">{self}</div>'


def render(words: Doc | Span) -> Picture:
    doc = words if isinstance(words, Doc) else words.as_doc()
    prefix = uuid4().hex  # ids must differ between the pictures of one notebook
    (sentences,) = view_sentences([doc])
    return Picture("\n".join(draw(s, f"{prefix}-{number}") for number, s in enumerate(sentences)))


def write_html(record: Record, sentences: list[SentenceView]) -> str:
    prefix = record.name.encode().hex()
    return "".join(figure(s, f"{prefix}-{number}") for number, s in enumerate(sentences))


def figure(sentence: SentenceView, name: str) -> str:
    return f"<figure>{draw(sentence, name)}</figure>\n"


def draw(sentence: SentenceView, name: str) -> str:
    words, arcs = [], []
    for number, (start, end, head_word, head) in enumerate(sentence.bunsetsu):
        # displaCy escapes a word's text, but not its tag or an arc's label.
        words.append(
            {"text": visible(sentence.text_of(start, end)), "tag": sentence.pos[head_word]}
        )
        if head != number:
            label, direction = (
                escape(sentence.deps[head_word]),
                "left" if head > number else "right",
            )
            arcs.append(
                {
                    "start": min(number, head),
                    "end": max(number, head),
                    "label": label,
                    "dir": direction,
                }
            )
    distance = max(100, _CHARACTER_WIDTH * (1 + max(len(word["text"]) for word in words)))
    options = {
        "compact": True,
        "distance": distance,
        "offset_x": distance // 2,
        "word_spacing": 28,
        "font": "sans-serif",
    }
    renderer = DependencyRenderer(options)
    renderer.lang = "ja"
    return renderer.render_svg(name, words, arcs).strip()
