"""What the treebank readers share: a sentence as plain lists, checked and made into a Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..pipeline.given import SPANS_KEY


@dataclass
class Sentence:
    """None stands for what is not annotated."""

    path: str
    line: int
    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    lemmas: list[str | None] = field(default_factory=list)
    pos: list[str | None] = field(default_factory=list)
    tags: list[str | None] = field(default_factory=list)
    morphs: list[str] = field(default_factory=list)
    heads: list[int | None] = field(default_factory=list)  # a root is its own head
    deps: list[str | None] = field(default_factory=list)
    bunsetsu_starts: list[int] = field(default_factory=list)
    name: str | None = None
    document: str | None = None
    flaw: str | None = None  # why its tree cannot be used, though the file is well formed

    def add(
        self,
        word: str,
        *,
        space: bool = False,
        lemma: str | None = None,
        pos: str | None = None,
        tag: str | None = None,
        morph: str = "",
        head: int | None = None,
        dep: str | None = None,
    ) -> None:
        for column, value in zip(self._columns(), (word, space, lemma, pos, tag, morph, head, dep)):
            column.append(value)

    def remove(self, word: int) -> bool:
        """Take out a word, unless something depends on it or it starts a bunsetsu."""
        if word in self.heads or word in self.bunsetsu_starts:
            return False
        for column in self._columns():
            del column[word]
        self.heads = [head if head is None or head < word else head - 1 for head in self.heads]
        self.bunsetsu_starts = [start - (start > word) for start in self.bunsetsu_starts]
        return True

    def _columns(self) -> tuple[list[Any], ...]:
        return self.words, self.spaces, self.lemmas, self.pos, self.tags, self.morphs, self.heads, self.deps

    def find_flaw(self) -> str | None:
        if self.flaw:
            return self.flaw
        if any(head is not None and not 0 <= head < len(self.words) for head in self.heads):
            return "a head that does not exist"
        if sum(head == word for word, head in enumerate(self.heads)) > 1:
            return "more than one root"
        walks = [-1] * len(self.words)
        for start in range(len(self.words)):
            word: int | None = start
            while word is not None and walks[word] < 0:
                walks[word] = start
                word = None if self.heads[word] == word else self.heads[word]
            if word is not None and walks[word] == start:
                return "a cycle"
        return None


def make_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> Doc:
    """One Doc of sentences that have no flaw, with no space after the last word of each."""
    whole = Sentence("", 0)
    starts, marks = [], []
    for sentence in sentences:
        base, size = len(whole.words), len(sentence.words)
        whole.words += sentence.words
        whole.spaces += [*sentence.spaces[:-1], False]
        whole.lemmas += sentence.lemmas
        whole.pos += sentence.pos
        whole.tags += sentence.tags
        whole.morphs += sentence.morphs
        whole.heads += [None if head is None else base + head for head in sentence.heads]
        whole.deps += [None if head is None else dep or "dep" for head, dep in zip(sentence.heads, sentence.deps)]
        starts += [True] + [False] * (size - 1)
        edges = [base + edge for edge in (*sentence.bunsetsu_starts, size)]
        marks.append(list(zip(edges, edges[1:])))
    has_tree = any(whole.deps)
    doc = Doc(
        vocab,
        words=whole.words,
        spaces=whole.spaces,
        lemmas=[lemma or "" for lemma in whole.lemmas],
        pos=[pos or "" for pos in whole.pos],
        tags=[tag or "" for tag in whole.tags],
        morphs=whole.morphs if any(whole.morphs) else None,
        heads=whole.heads if has_tree else None,  # type: ignore[arg-type]
        deps=whole.deps if has_tree else None,  # type: ignore[arg-type]
        sent_starts=None if has_tree else starts,  # type: ignore[arg-type]
    )
    if all(marks):
        doc.spans[SPANS_KEY] = [doc[start:end] for bounds in marks for start, end in bounds]
    return doc
