"""The spaCy tokenizer: the pointwise segmenter, stacked on Sudachi."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from .. import ja
from ..arrays import NO, UNDECIDED, YES, Array, Table
from ..files import write_bytes
from ..ja import characters, tags
from ..ja.sudachi import Analyser, Entry
from ..words.segmenter import SegmentedText, Segmenter
from .tagger import TAGGED_ATTRS, Tagger, intern_entry

SEGMENTER_FILE = "segmenter"
_LINE_BREAK = Entry(tags.SPACE, "", "\n", "\n", "")


class HeadFinalTokenizer:
    """Uses the bundled segmenter until another is loaded or trained."""

    def __init__(self, vocab: Vocab, *, hard_wrapped: bool = False) -> None:
        self.vocab = vocab
        self.hard_wrapped = hard_wrapped
        self._tagger = Tagger()
        self._hashes = _EntryHashes(vocab)
        self._segmenter: Segmenter | None = None

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None:
            self.from_disk(ja.WEIGHTS)
        assert self._segmenter is not None
        return self._segmenter

    def __call__(self, text: str) -> Doc:
        text = characters.encodable(text)
        folded, origins = characters.fold(text, unwrap=self.hard_wrapped)
        bounds, numbers, entries = self._tagger.tag(
            folded, characters.fixed_cuts(folded), self._cut
        )
        attrs = self._hashes.of(numbers, entries)
        if origins is not None:
            bounds = origins[bounds]
        edges = bounds.tolist()
        words = [text[start:end] for start, end in zip(edges, edges[1:])]
        if " " in text or (self.hard_wrapped and origins is not None):
            words, spaces, sources = _split_off_spaces(words)
            attrs = attrs[sources]
            if -1 in sources:
                attrs[np.array(sources) == -1] = intern_entry(_LINE_BREAK, self.vocab)
        else:
            spaces = [False] * len(words)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        return doc.from_array(TAGGED_ATTRS, attrs) if words else doc

    def _cut(self, text: str, morphemes: Array, traits: Array, cuts: Array) -> None:
        self.segmenter.segment(text, characters.character_types(), morphemes, traits, cuts)

    def train(self, docs: Iterable[Doc]) -> None:
        """Replace the segmenter with one that is trained on the words of the Docs."""
        analyser = Analyser()
        texts = [_segmented_text(doc, analyser) for doc in docs]
        self._segmenter = Segmenter.train(texts, characters.character_types(), analyser.traits.rows)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        path: str | None = None,
    ) -> None:
        """Load the tokenizer that `[initialize.tokenizer]` names, if any."""
        if path is not None:
            self.from_disk(path)

    def score(self, examples: Iterable[Example]) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    @contextmanager
    def memory_zone(self, mem: Any = None) -> Iterator[None]:
        try:
            yield
        finally:
            self._hashes = _EntryHashes(self.vocab)

    def to_bytes(self, **_: Any) -> bytes:
        return self.segmenter.to_bytes()

    def from_bytes(self, data: bytes, **_: Any) -> "HeadFinalTokenizer":
        self._segmenter = Segmenter.from_bytes(data)
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        write_bytes(Path(path, SEGMENTER_FILE), self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> "HeadFinalTokenizer":
        file = Path(path, SEGMENTER_FILE)
        self._segmenter = Segmenter.from_bytes(file.read_bytes(), file)
        return self


class _EntryHashes:
    """The TAGGED_ATTRS of a tagger's entries, which hold until the Vocab drops strings."""

    def __init__(self, vocab: Vocab) -> None:
        self._vocab = vocab
        self._lock = threading.Lock()
        self._entries: list[Entry] = []

    def of(self, numbers: Array, entries: list[Entry]) -> Array:
        with self._lock:
            if entries is not self._entries:
                self._entries, self._table = entries, Table(len(TAGGED_ATTRS), np.uint64)
            table = self._table
            if table.size < len(entries):
                table.extend(np.zeros((len(entries) - table.size, 1), np.uint64))
            hashes = table.rows.take(numbers, axis=0)
            if not hashes.all():
                for number in set(numbers[hashes[:, 0] == 0].tolist()):
                    table.rows[number] = intern_entry(entries[number], self._vocab)
                hashes = table.rows.take(numbers, axis=0)
            return hashes

    def __reduce__(self) -> tuple[type, tuple[Vocab]]:
        return _EntryHashes, (self._vocab,)


def _split_off_spaces(pieces: list[str]) -> tuple[list[str], list[bool], list[int]]:
    """Words and their `spaces` flags, as spaCy wants them, and the piece that each came from.

    A piece may end in the line break of a wrap, which becomes a word of its own, from piece -1.
    """
    words: list[str] = []
    spaces: list[bool] = []
    sources: list[int] = []
    for source, piece in enumerate(pieces):
        if word := piece.rstrip():
            words.append(word)
            spaces.append(False)
            sources.append(source)
            piece, source = piece[len(word) :], -1
        if words and piece.startswith(" "):
            spaces[-1], piece = True, piece[1:]
        if piece:
            words.append(piece)
            spaces.append(False)
            sources.append(source)
    return words, spaces, sources


def _segmented_text(doc: Doc, analyser: Analyser) -> SegmentedText:
    words = [characters.fold_word(token.text) for token in doc]
    spaces = ["" if doc.has_unknown_spaces else token.whitespace_ for token in doc]
    text = "".join(word + space for word, space in zip(words, spaces))
    cuts = np.full(len(text) + 1, NO, np.int8)
    end = 0
    for word, space in zip(words, spaces):
        end += len(word) + len(space)
        cuts[end] = YES
    cuts[characters.fixed_cuts(text) != UNDECIDED] = UNDECIDED
    return SegmentedText(text, analyser.morphemes(text), cuts, words)
