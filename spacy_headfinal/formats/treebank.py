"""What the treebank readers share: a sentence as plain lists, checked and made into a Doc."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..files import InputError
from ..pipeline.given import SPANS_KEY

_FLAWS_SHOWN = 5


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
    text: str | None = None  # as the file states it, apart from the words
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

    def open_bunsetsu(self) -> None:
        self.close_bunsetsu()
        self.bunsetsu_starts.append(len(self.words))

    def close_bunsetsu(self) -> None:
        if self.bunsetsu_starts[-1:] == [len(self.words)]:
            raise ValueError("the bunsetsu before this line has no words")

    def insert(self, place: int, other: Sentence) -> None:
        """Put another sentence's words, with their tree and bunsetsu, before the word at `place`."""
        size = len(other.words)
        if place < len(self.words):
            self.heads = [h if h is None or h < place else h + size for h in self.heads]
            self.bunsetsu_starts = [s if s < place else s + size for s in self.bunsetsu_starts]
        for column, values in zip(self._columns(), other._columns()):
            column[place:place] = values
        self.heads[place : place + size] = [h if h is None else h + place for h in other.heads]
        at = bisect_left(self.bunsetsu_starts, place)
        self.bunsetsu_starts[at:at] = [start + place for start in other.bunsetsu_starts]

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
        return (
            self.words,
            self.spaces,
            self.lemmas,
            self.pos,
            self.tags,
            self.morphs,
            self.heads,
            self.deps,
        )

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


def sound_sentences(sentences: Iterable[Sentence], report: Callable[[str], None]) -> list[Sentence]:
    """Those with no flaw. The others are counted, and the first few of each kind named."""
    sound = []
    flaws: Counter[str] = Counter()
    for sentence in sentences:
        flaw = sentence.find_flaw()
        if flaw is None:
            sound.append(sentence)
            continue
        flaws[flaw] += 1
        if flaws[flaw] <= _FLAWS_SHOWN:
            report(
                str(InputError(sentence.path, sentence.line, f"sentence left out: it has {flaw}"))
            )
    for flaw, count in flaws.items():
        report(f"{count:,} of {len(sound) + flaws.total():,} sentences left out for {flaw}")
    return sound


def make_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> Doc:
    """One Doc of sentences that have no flaw, with no space after the last word of each."""
    whole = Sentence("", 0)
    starts = []
    for sentence in sentences:
        whole.insert(len(whole.words), sentence)
        whole.spaces[-1] = False
        starts += [True] + [False] * (len(sentence.words) - 1)
    whole.deps = [
        None if head is None else dep or "dep" for head, dep in zip(whole.heads, whole.deps)
    ]
    has_tree = any(whole.deps)
    doc = Doc(
        vocab,
        words=whole.words,
        spaces=whole.spaces,
        lemmas=[lemma or "" for lemma in whole.lemmas],
        pos=[pos or "" for pos in whole.pos],
        tags=[tag or "" for tag in whole.tags],
        morphs=whole.morphs if any(whole.morphs) else None,
        heads=whole.heads if has_tree else None,
        deps=whole.deps if has_tree else None,
        sent_starts=None if has_tree else starts,
    )
    if all(sentence.bunsetsu_starts for sentence in sentences):
        edges = [*whole.bunsetsu_starts, len(doc)]
        doc.spans[SPANS_KEY] = [doc[start:end] for start, end in zip(edges, edges[1:])]
    return doc
