"""The `headfinal_tagger` component: the pointwise tagger of Ushiku et al. (2016)."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from spacy.attrs import TAG
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..arrays import Array, bounds_of, offsets
from ..ja import characters
from ..ja.entries import entry_with_tag
from ..ja.tags import TAG_LEVELS
from ..words.features import HASH_BITS
from ..words.ranker import Exercise, Ranker, best_options
from .batch import in_batches
from .labels import string_ids
from .linear_pipe import LinearPipe
from .tag_choices import WordsToTag, list_choices
from .tagger import TAGGED_ATTRS, Tagger, fill_missing, morph_string
from .tokens import Tokens
from .word_lists import read_word_list

# The head start of Sudachi's tag, so that it takes evidence to change it.
_TRUST = 0.5
_WORDS_IN_BATCH = 6000


class PointwiseTagger(LinearPipe):
    """Chooses among the tags that its dictionary has for a word, from the characters around it.

    With `over_sudachi` it corrects Sudachi's tags: that tag is a candidate and a feature, and a
    word that the dictionary lacks keeps it.
    """

    kind = "tagger"
    stored_fields = ("over_sudachi", "tags", "dictionary", "open_tags")

    def __init__(self, name: str, *, over_sudachi: bool) -> None:
        self.name = name
        self.over_sudachi = over_sudachi
        self.ranker = Ranker(HASH_BITS, hinge=True)
        self.tags: list[str] = []
        self.dictionary: dict[str, list[int]] = {}  # a word's tags, in the order first seen
        self.open_tags: list[int] = []  # those that an unknown word may have
        self._rare: set[str] = set()
        self._sudachi = Tagger()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.tags)

    @property
    def reads_docs(self) -> bool:
        """Whether `correct_tokens` will not do. Behind a foreign tag, the parser asks Sudachi."""
        return not (self.over_sudachi and self.tags and TAG_LEVELS.issuperset(self.tags))

    def add_entries(self, entries: Iterable[tuple[str, str]]) -> None:
        """Add pairs of a word and a tag to the dictionary."""
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        for word, tag in entries:
            if tag not in numbers:
                numbers[tag] = len(self.tags)
                self.tags.append(tag)
            known = self.dictionary.setdefault(characters.fold_word(word), [])
            if numbers[tag] not in known:
                known.append(numbers[tag])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        dictionary: str | None = None,
    ) -> None:
        """Take in the words and tags of the examples, and of a word list if one is named."""
        pairs = [(t.text, t.tag_) for example in get_examples() for t in example.reference if t.tag]
        self.add_entries(pairs)
        counts = Counter(characters.fold_word(word) for word, _ in pairs)
        # Words seen once stand in, during training, for those never seen.
        self._rare = (
            set() if self.over_sudachi else {w for w, count in counts.items() if count == 1}
        )
        self.open_tags = sorted(
            {t for w in self._rare for t in self.dictionary[w]} or range(len(self.tags))
        )
        if dictionary is not None:
            self.add_entries(
                (word.text, word.tag) for word, _ in read_word_list(dictionary) if word.tag
            )

    def learn(self, example: Example) -> float:
        return self.ranker.update(self.make_exercises([example.reference])[0])

    def make_exercises(self, golds: Sequence[Doc]) -> list[Exercise]:
        """One for each Doc, from its own words, since their neighbours' bounds are no features."""
        given = WordsToTag.of_docs(golds, self.earlier_tags(golds))
        choices = list_choices(given, partial(self._candidates, unknown=self._rare), 2)
        words, bounds, options, features, is_earlier = choices
        tags = np.concatenate([doc.to_array(TAG) for doc in golds])[words]
        counts = np.diff(bounds)
        is_right = string_ids(options) == tags.repeat(counts)
        is_taught = np.diff(offsets(is_right)[bounds]) > 0
        rows = is_taught.repeat(counts)
        whole = Exercise(
            features[rows],
            offsets(counts[is_taught]),
            is_right[rows].nonzero()[0],
            _TRUST * is_earlier[rows],
        )
        firsts = words[is_taught].searchsorted(given.doc_bounds).tolist()
        return list(map(whole.part, firsts, firsts[1:]))

    def __call__(self, doc: Doc) -> Doc:
        self._tag([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for _, sharing_a_vocab in groupby(stream, attrgetter("vocab")):
            for docs in in_batches(sharing_a_vocab, batch_size, _WORDS_IN_BATCH, len):
                try:
                    self._tag(docs)
                except Exception:
                    yield from super().pipe(docs)  # one at a time, for the error handler
                else:
                    yield from docs

    def _tag(self, docs: Sequence[Doc]) -> None:
        if not self.tags:
            raise ValueError(f"{self.name} has no tags; initialize it or load it")
        given = WordsToTag.of_docs(docs, self._tags_to_correct(docs))
        words, tags = self._new_tags(given)
        doc_bounds = given.doc_bounds.tolist()
        for word, tag in zip(words.tolist(), tags):
            number = bisect_right(doc_bounds, word) - 1
            self._set_tag(docs[number][word - doc_bounds[number]], tag)

    def correct_tokens(self, tokens: Tokens) -> Tokens:
        """What `pipe` would make of their Docs."""
        given = WordsToTag.of_tokens(tokens)
        words, tags = self._new_tags(given)
        texts = map(given.texts.__getitem__, given.types[words].tolist())
        entries = list(map(entry_with_tag, texts, tags))
        return tokens.with_entries(words, entries) if entries else tokens

    def _new_tags(self, given: WordsToTag) -> tuple[Array, list[str]]:
        """The words whose tags change, and those tags."""
        choices = list_choices(given, self._candidates, 2 if self.over_sudachi else 1)
        words, bounds, options, features, is_earlier = choices
        best = best_options(self.ranker.score(features) + _TRUST * is_earlier, bounds)
        is_new = ~is_earlier[best]
        return words[is_new], [options[option] for option in best[is_new].tolist()]

    def earlier_tags(self, docs: Sequence[Doc]) -> Array:
        """The hashes of those that it would correct in the Docs' words, whatever tags they have."""
        if not self.over_sudachi:
            return np.zeros(sum(map(len, docs)), np.uint64)
        return self._sudachi.tag_words(docs)[:, 0]

    def _tags_to_correct(self, docs: Sequence[Doc]) -> Array:
        if not self.over_sudachi:
            return self.earlier_tags(docs)
        if (tags := np.concatenate([doc.to_array(TAG) for doc in docs])).all():
            return tags
        lacking = [doc for doc in docs if not doc.to_array(TAG).all()]
        found = np.split(self._sudachi.tag_words(lacking), bounds_of(lacking)[1:-1])
        for doc, tagged in zip(lacking, found):
            doc.from_array(TAGGED_ATTRS, fill_missing(doc.to_array(TAGGED_ATTRS), tagged))
        return np.concatenate([doc.to_array(TAG) for doc in docs])

    def _set_tag(self, token: Token, tag: str) -> None:
        if self.over_sudachi:
            entry = entry_with_tag(characters.fold_word(token.text), tag)
            token.tag_, token.lemma_, token.norm_ = entry.tag, entry.lemma, entry.norm
            token.set_morph(morph_string(entry.inflection, entry.reading))
        else:
            token.tag_ = tag

    def _candidates(self, text: str, earlier: str, unknown: Container[str] = ()) -> list[str]:
        numbers = None if text in unknown else self.dictionary.get(text)
        tags = [self.tags[n] for n in numbers or (() if self.over_sudachi else self.open_tags)]
        return [*tags, earlier] if earlier and earlier not in tags else tags

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, "tag")
