"""The spaCy tokenizer: the pointwise segmenter, stacked on Sudachi."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from .. import ja, stored
from ..arrays import NO, UNDECIDED, YES, Array, Table, offsets
from ..files import write_bytes
from ..ja import characters, tags
from ..ja.sudachi import Analyser, Entry
from ..words.segmenter import SegmentedText, Segmenter, known_words
from .tagger import TAGGED_ATTRS, Tagger, intern_entry
from .word_lists import WordList, checked

SEGMENTER_FILE = "segmenter"
WORDS_FILE = "words"
FORMAT_VERSION = 1
# Of a wrong gap, against the size of the change in the weights.
_COST = 0.1
_LINE_BREAK = Entry(tags.SPACE, "", "\n", "\n", "")


class HeadFinalTokenizer:
    """Uses the bundled segmenter until another is loaded or trained."""

    def __init__(self, vocab: Vocab, *, hard_wrapped: bool = False) -> None:
        self.vocab = vocab
        self.hard_wrapped = hard_wrapped
        self._tagger = Tagger()
        self._hashes = _EntryHashes(vocab)
        self._segmenter: Segmenter | None = None
        self.word_list = WordList()

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None:
            self._segmenter = Segmenter.from_bytes((ja.WEIGHTS / SEGMENTER_FILE).read_bytes())
        return self._segmenter

    def __call__(self, text: str) -> Doc:
        text = characters.encodable(text)
        folded, origins = characters.fold(text, unwrap=self.hard_wrapped)
        bounds, numbers, entries = self._tagger.tag(
            folded, characters.fixed_cuts(folded), self._cut, self.word_list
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

    def _cut(self, text: str, morphemes: Array, traits: Array, cuts: Array) -> Array:
        return self.segmenter.segment(text, characters.character_types(), morphemes, traits, cuts)

    def margins(self, text: str) -> Array:
        """The segmenter's score for a cut at each offset; infinite where it has no say."""
        folded, origins = characters.fold(characters.encodable(text))
        scores = []
        self._tagger.tag(
            folded, characters.fixed_cuts(folded), lambda *args: scores.append(self._cut(*args))
        )
        margins = np.full(len(text) + 1, np.inf)
        margins[slice(None) if origins is None else origins] = scores[0]
        return margins

    def add_words(self, words: Iterable[str | Sequence[str]]) -> None:
        """Each is a string, or a tuple of the word and any of its tag, lemma and reading."""
        if isinstance(words, str):
            raise TypeError("add_words takes a list of words, not one string")
        self.word_list = WordList([*self.word_list.words, *map(checked, words)])

    def train(
        self, docs: Iterable[Doc], *, dictionary: Iterable[str] = (), stacked: bool = True
    ) -> None:
        """Replace the segmenter with one that is trained on the words of the Docs.

        It reads Sudachi's analysis only if it is `stacked`.
        """
        words = sorted(set(map(characters.fold_word, dictionary)))
        self._fit(Segmenter.untrained(words, is_stacked=stacked), map(_cuts_of, docs))

    def adapt(self, texts: Iterable[tuple[str, Array]]) -> None:
        """Go on training, from texts with YES, NO or UNDECIDED at each offset."""
        self._fit(self.segmenter, texts)

    def _fit(self, start: Segmenter, texts: Iterable[tuple[str, Array]]) -> None:
        analyser = Analyser()
        segmented = [_segmented_text(text, cuts, analyser) for text, cuts in texts]
        self._segmenter = start.trained(
            segmented, characters.character_types(), analyser.traits.rows, cost=_COST
        )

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

    def _files(self) -> dict[str, bytes]:
        return {SEGMENTER_FILE: self.segmenter.to_bytes(), WORDS_FILE: self.word_list.to_bytes()}

    def _restore(self, files: dict[str, bytes], folder: Path = Path()) -> "HeadFinalTokenizer":
        self.word_list = WordList.from_bytes(files[WORDS_FILE], folder / WORDS_FILE)
        self._segmenter = Segmenter.from_bytes(files[SEGMENTER_FILE], folder / SEGMENTER_FILE)
        return self

    def to_bytes(self, **_: Any) -> bytes:
        return stored.pack("tokenizer", FORMAT_VERSION, {"files": self._files()})

    def from_bytes(self, data: bytes, **_: Any) -> "HeadFinalTokenizer":
        return self._restore(stored.unpack(data, "tokenizer", FORMAT_VERSION)["files"])

    def to_disk(self, path: str | Path, **_: Any) -> None:
        for name, data in self._files().items():
            write_bytes(Path(path, name), data)

    def from_disk(self, path: str | Path, **_: Any) -> "HeadFinalTokenizer":
        files = {name: Path(path, name).read_bytes() for name in (SEGMENTER_FILE, WORDS_FILE)}
        return self._restore(files, Path(path))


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
            self._table.reserve(len(entries))
            rows = self._table.rows
            for number in numbers[rows[numbers, 0] == 0].tolist():
                if not rows[number, 0]:
                    rows[number] = intern_entry(entries[number], self._vocab)
            return rows.take(numbers, axis=0)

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


def _cuts_of(doc: Doc) -> tuple[str, Array]:
    pieces = [p for t in doc for p in (t.text, "" if doc.has_unknown_spaces else t.whitespace_)]
    bounds = offsets([len(piece) for piece in pieces])
    cuts = np.full(bounds[-1] + 1, NO, np.int8)
    cuts[bounds] = YES
    return "".join(pieces), cuts


def _segmented_text(text: str, cuts: Array, analyser: Analyser) -> SegmentedText:
    folded, origins = characters.fold(characters.encodable(text))
    cuts = cuts.copy() if origins is None else cuts[origins]
    words = [folded[start:end] for start, end in known_words(cuts)]
    cuts[characters.fixed_cuts(folded) != UNDECIDED] = UNDECIDED
    return SegmentedText(
        folded, analyser.morphemes(folded), cuts, [w for w in words if not w.isspace()]
    )
