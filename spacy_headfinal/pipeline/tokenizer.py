"""The spaCy tokenizer: the pointwise segmenter, stacked on Sudachi."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc, MorphAnalysis, Token
from spacy.training import Example
from spacy.vocab import Vocab

from .. import ja, stored
from ..arrays import NO, UNDECIDED, YES, Array, bounds_of
from ..cache import TypeCache
from ..files import write_bytes
from ..ja import characters
from ..ja.sudachi import Analyser
from ..words.segmenter import SegmentedText, Segmenter, known_words
from .tagger import TAGGED_ATTRS, Tagger, intern_entries
from .tokens import Tokens
from .word_lists import WordList, checked

SEGMENTER_FILE = "segmenter"
WORDS_FILE = "words"
FORMAT_VERSION = 1
# Of a wrong gap, against the size of the change in the weights.
_COST = 0.1
# Each step is faster over a run of Docs, but many at once would set off the garbage collector.
_DOCS_AT_ONCE = 32
_PLAIN = TAGGED_ATTRS[:-1]  # all but MORPH
_HASH_COLUMNS = np.uint64, (np.uint64, (len(_PLAIN),)), object  # ORTH, those, and the morphology


class HeadFinalTokenizer:
    """Uses the bundled segmenter until another is loaded or trained."""

    def __init__(self, vocab: Vocab, *, hard_wrapped: bool = False) -> None:
        self.vocab = vocab
        self.hard_wrapped = hard_wrapped
        self._tagger = Tagger()
        self._hashes = TypeCache(*_HASH_COLUMNS)
        self._segmenter: Segmenter | None = None
        self.word_list = WordList()

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None:
            self._segmenter = Segmenter.from_bytes((ja.WEIGHTS / SEGMENTER_FILE).read_bytes())
        return self._segmenter

    def __call__(self, text: str) -> Doc:
        (doc,) = self.make_docs(self.cut([text]))
        return doc

    def cut(self, texts: Iterable[str]) -> Tokens:
        given = characters.join_encodable(texts)
        folded, origins = characters.fold_texts(given, unwrap=self.hard_wrapped)
        cuts = characters.fixed_cuts(folded)
        tagged = self._tagger.tag(folded, cuts, self.segmenter, self.word_list)
        bounds = tagged.bounds if origins is None else origins[tagged.bounds]
        return Tokens.of(given, bounds, tagged)

    def make_docs(
        self, tokens: Tokens, further: Sequence[int] = (), values: Array | None = None
    ) -> Iterator[Doc]:
        """The tokens may have `values` for `further` attributes, which saves a second write."""
        vocab = self.vocab

        def intern(new: Array) -> tuple[Array, Array, Array]:
            texts, *entries = tokens.describe(new)
            *plain, keys = intern_entries(entries, vocab)
            table = np.array([list(map(vocab.strings.add, texts)), *plain], np.uint64).T
            morphs = map(MorphAnalysis.from_id, repeat(vocab), keys)
            return table[:, 0], table[:, 1:], np.fromiter(morphs, object, len(keys))

        orths, attrs, morphs = self._hashes.values(tokens.keys, intern)
        names = [*_PLAIN, *further]
        if values is not None:
            attrs = np.concatenate((attrs, values), axis=1)
        words, spaces, edges = orths.tolist(), tokens.spaces.tolist(), tokens.doc_bounds.tolist()
        for first in range(0, len(edges) - 1, _DOCS_AT_ONCE):
            bounds = edges[first : first + _DOCS_AT_ONCE + 1]
            parts = list(map(slice, bounds, bounds[1:]))
            docs = [Doc(vocab, words[part], spaces[part]) for part in parts]
            # `from_array` would decode and look up the morphology of each token.
            analyses = morphs[bounds[0] : bounds[-1]].tolist()
            deque(map(Token.set_morph, chain.from_iterable(docs), analyses), 0)
            yield from [
                doc.from_array(names, attrs[part]) if doc else doc for doc, part in zip(docs, parts)
            ]

    def margins(self, texts: Iterable[str]) -> Array:
        """The segmenter's score for a cut at each offset of the texts, laid end to end.

        It is infinite where the segmenter has no say.
        """
        given = characters.join_encodable(texts)
        folded, origins = characters.fold_texts(given)
        tagged = self._tagger.tag(folded, characters.fixed_cuts(folded), self.segmenter)
        margins = np.full(len(given.whole) + 1, np.inf, np.float32)
        margins[slice(None) if origins is None else origins] = tagged.margins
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
        analyser = Analyser(unidic_units=start.reads_origins)
        segmented = [_segmented_text(text, cuts, analyser) for text, cuts in texts]
        self._segmenter = start.trained(
            segmented, characters.character_types(), analyser.traits, cost=_COST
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
            self._hashes = TypeCache(*_HASH_COLUMNS)  # the Vocab has dropped their strings

    def _files(self) -> dict[str, bytes]:
        return {SEGMENTER_FILE: self.segmenter.to_bytes(), WORDS_FILE: self.word_list.to_bytes()}

    def _restore(self, files: dict[str, bytes], folder: Path = Path()) -> HeadFinalTokenizer:
        self.word_list = WordList.from_bytes(files[WORDS_FILE], folder / WORDS_FILE)
        self._segmenter = Segmenter.from_bytes(files[SEGMENTER_FILE], folder / SEGMENTER_FILE)
        return self

    def to_bytes(self, **_: Any) -> bytes:
        return stored.pack("tokenizer", FORMAT_VERSION, {"files": self._files()})

    def from_bytes(self, data: bytes, **_: Any) -> HeadFinalTokenizer:
        return self._restore(stored.unpack(data, "tokenizer", FORMAT_VERSION)["files"])

    def to_disk(self, path: str | Path, **_: Any) -> None:
        for name, data in self._files().items():
            write_bytes(Path(path, name), data)

    def from_disk(self, path: str | Path, **_: Any) -> HeadFinalTokenizer:
        files = {name: Path(path, name).read_bytes() for name in (SEGMENTER_FILE, WORDS_FILE)}
        return self._restore(files, Path(path))


def _cuts_of(doc: Doc) -> tuple[str, Array]:
    pieces = [p for t in doc for p in (t.text, "" if doc.has_unknown_spaces else t.whitespace_)]
    bounds = bounds_of(pieces)
    cuts = np.full(bounds[-1] + 1, NO, np.int8)
    cuts[bounds] = YES
    return "".join(pieces), cuts


def _segmented_text(text: str, cuts: Array, analyser: Analyser) -> SegmentedText:
    folded, origins = characters.fold_texts(characters.join_encodable([text]))
    cuts = cuts.copy() if origins is None else cuts[origins]
    words = [folded.whole[start:end] for start, end in known_words(cuts)]
    cuts[characters.fixed_cuts(folded) != UNDECIDED] = UNDECIDED
    return SegmentedText(
        folded.whole, analyser.morphemes(folded), cuts, [w for w in words if not w.isspace()]
    )
