"""The `headfinal_tagger` component: the pointwise tagger of Ushiku et al. (2016)."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import Array, offsets
from ..ja import characters
from ..ja.sudachi import entry_with_tag
from ..texts import code_points
from ..words.features import HASH_BITS
from ..words.ranker import Ranker, best_options
from ..words.tag_features import with_tags, word_features
from .linear_pipe import LinearPipe
from .tagger import Tagger, fill_missing, morph_string
from .word_lists import read_word_list

# The head start of Sudachi's tag, so that it takes evidence to change it.
_TRUST = 0.5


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
        """From the gold words, since their neighbours' bounds and tags are no features."""
        doc = example.reference
        words, options, bounds, features, priors = self._choices(
            doc, self.earlier_tags(doc), self._rare
        )
        right, kept = [], []
        for number, word in enumerate(words):
            own = options[bounds[number] : bounds[number + 1]]
            if doc[word].tag_ in own:
                right.append(own.index(doc[word].tag_))
                kept.append(number)
        rows = np.isin(np.arange(len(words)), kept).repeat(np.diff(bounds))
        bounds = offsets(np.diff(bounds)[kept])
        return self.ranker.update(
            features[rows], bounds, bounds[:-1] + np.array(right, int), priors[rows]
        )

    def __call__(self, doc: Doc) -> Doc:
        if not self.tags:
            raise ValueError(f"{self.name} has no tags; initialize it or load it")
        is_tagged = self.over_sudachi and doc.has_annotation("TAG", require_complete=True)
        if self.over_sudachi and not is_tagged:
            fill_missing(doc, self._sudachi.tag_words(doc))
        earlier = [token.tag_ if self.over_sudachi else "" for token in doc]
        words, options, bounds, features, priors = self._choices(
            doc, earlier, set(), with_sure=True
        )
        chosen = [
            options[option] for option in best_options(self.ranker.score(features) + priors, bounds)
        ]
        for word, tag in zip(words, chosen):
            token = doc[word]
            if not self.over_sudachi:
                token.tag_ = tag
            elif tag != earlier[word]:
                entry = entry_with_tag(characters.fold_word(token.text), tag)
                token.tag_, token.lemma_, token.norm_ = entry.tag, entry.lemma, entry.norm
                token.set_morph(morph_string(entry.inflection, entry.reading))
        return doc

    def earlier_tags(self, doc: Doc) -> list[str]:
        if not self.over_sudachi:
            return [""] * len(doc)
        return [doc.vocab.strings[tag] for tag in self._sudachi.tag_words(doc)[:, 0].tolist()]

    def _choices(
        self, doc: Doc, earlier: list[str], unknown: set[str], *, with_sure: bool = False
    ) -> tuple[list[int], list[str], Array, Array, Array]:
        """The words to decide, their candidate tags and the bounds of those, features and priors."""
        texts = [characters.fold_word(token.text) for token in doc]
        words, options, counts = [], [], []
        for word, (text, own) in enumerate(zip(texts, earlier)):
            numbers = None if text in unknown else self.dictionary.get(text)
            tags = [self.tags[n] for n in numbers or (() if self.over_sudachi else self.open_tags)]
            if own and own not in tags:
                tags.append(own)
            if len(tags) > 1 or (with_sure and not self.over_sudachi):
                words.append(word)
                options += tags
                counts.append(len(tags))
        edges, at = offsets([len(text) for text in texts]), np.array(words, int)
        codes = np.array([0, *map(_code, earlier), 0])
        around = np.stack((codes[at], codes[at + 1], codes[at + 2]), axis=1)
        features = word_features(
            code_points("".join(texts)),
            characters.character_types(),
            edges[at],
            edges[at + 1],
            around,
        )
        tag_codes = np.array([*map(_code, options)], int)
        priors = _TRUST * (tag_codes == around[:, 1].repeat(counts))
        return (
            words,
            options,
            offsets(counts),
            with_tags(features.repeat(counts, axis=0), tag_codes),
            priors,
        )

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, "tag")


def _code(tag: str) -> int:
    return zlib.crc32(tag.encode()) & 0xFFFFFF
