"""Explanations as text, as a page and as JSON."""

import json
from collections import defaultdict
from html import escape
from uuid import uuid4

from ..pipeline.explain import Explanation, Option, Phrase, Tree
from . import picture, tree
from .tree import visible


class Explanations(list[Explanation]):
    """Prints as text, and shows in a notebook with its trees."""

    def __str__(self) -> str:
        return "".join(map(_as_text, self))

    def _repr_html_(self) -> str:
        prefix = uuid4().hex
        return "".join(_as_html(sentence, f"{prefix}-{n}") for n, sentence in enumerate(self))

    def to_page(self) -> str:
        return picture.PAGE_START + self._repr_html_() + picture.PAGE_END

    def to_json(self) -> str:
        return json.dumps(_plain(self), ensure_ascii=False, indent=2) + "\n"


def _plain(value: object) -> object:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _nodes(sentence: Explanation, alternative: Tree | None = None) -> list[tree.Node]:
    heads = alternative.heads if alternative else [phrase.head for phrase in sentence.bunsetsu]
    labels = alternative.labels if alternative else [phrase.label for phrase in sentence.bunsetsu]
    return [
        tree.Node(visible(phrase.text), number if head is None else head, label)
        for number, (phrase, head, label) in enumerate(zip(sentence.bunsetsu, heads, labels))
    ]


def _candidates(phrase: Phrase) -> list[Option]:
    return [
        option for option in phrase.options if not option.ruled_out or option.head == phrase.head
    ]


def _reason(option: Option) -> str:
    return "; ".join(filter(None, (option.rule, option.ruled_out, *option.notes)))


def _ruled_out(phrase: Phrase, nodes: list[tree.Node]) -> list[str]:
    """A line for each reason."""
    heads = defaultdict(list)
    for option in phrase.options:
        if option.ruled_out and option.head != phrase.head:
            heads[option.ruled_out].append(f"{option.head} {nodes[option.head].text}")
    return [f"{reason}: {', '.join(names)}" for reason, names in heads.items()]


def _as_text(sentence: Explanation) -> str:
    nodes = _nodes(sentence)
    lines = [tree.draw(nodes).rstrip("\n"), ""]
    for number, phrase in enumerate(sentence.bunsetsu[:-1]):
        lines.append(f"{number} {nodes[number].text}")
        for option in _candidates(phrase):
            mark = "*" if option.head == phrase.head else " "
            head = f"{option.head} {nodes[option.head].text}"
            lines.append(f"  {mark} {option.probability:.3f}  {head}  ({_reason(option)})")
        lines += [f"    {line}" for line in _ruled_out(phrase, nodes)]
    if len(sentence.trees) > 1:
        for rank, alternative in enumerate(sentence.trees, 1):
            lines += ["", f"tree {rank}, probability {alternative.probability:.3f}"]
            lines.append(tree.draw(_nodes(sentence, alternative)).rstrip("\n"))
    return "\n".join(lines) + "\n\n"


def _as_html(sentence: Explanation, name: str) -> str:
    nodes = _nodes(sentence)
    parts = [picture.figure(nodes, name), "<table>\n"]
    parts.append("<tr><th>Bunsetsu<th>Candidate head<th>Probability<th>Rule<th>Ruled out\n")
    for number, phrase in enumerate(sentence.bunsetsu[:-1]):
        options = _candidates(phrase)
        span = f'<td rowspan="{len(options)}">'
        for option in options:
            head = escape(f"{option.head} {nodes[option.head].text}")
            cells = [
                f"<td><b>{head}</b>" if option.head == phrase.head else f"<td>{head}",
                f'<td><meter value="{option.probability:.3f}"></meter> {option.probability:.3f}',
                f"<td>{escape(_reason(option))}",
            ]
            if option is options[0]:
                rejected = "<br>".join(map(escape, _ruled_out(phrase, nodes)))
                cells = [f"{span}{number} {escape(nodes[number].text)}", *cells, span + rejected]
            parts.append(f"<tr>{''.join(cells)}\n")
    parts.append("</table>\n")
    for rank, alternative in enumerate(sentence.trees[1:], 2):
        parts.append(f"<p>Tree {rank}, probability {alternative.probability:.3f}</p>\n")
        parts.append(picture.figure(_nodes(sentence, alternative), f"{name}-{rank}"))
    return "".join(parts)
