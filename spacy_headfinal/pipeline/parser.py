"""The `headfinal_parser` component."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, POS
from spacy.language import Language
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from .. import ja, stored
from ..arrays import Array
from ..files import write_bytes
from ..ja import words as japanese
from ..models.classifier import Sizes
from ..models.vectors import WordVectors
from ..trees.arcs import N_ARC_VALUES
from . import weights
from .analysis import Analysis
from .batch import Batch, Window
from .gold import align_gold, has_bare_arcs, read_gold
from .labels import Labels
from .lesson import Lesson
from .lexicon import Lexicon, read_word
from .noun_chunks import noun_chunks
from .probabilities import clear_probabilities, write_probabilities
from .rule_files import GRAMMAR_FILE, Grammar
from .tagger import TAGGED_ATTRS, Tagger, fill_missing
from .trees import Trees, analyse, gather_trees
from .weights import Inventory

BUNDLED = "bundled"
FORMAT_VERSION = 1
# Docs are read in groups of about this many words, however many the caller's batch holds.
_WORDS_IN_BATCH = {"cpu": 20_000, "gpu": 400_000}


class Prediction(NamedTuple):
    doc_bounds: list[int]
    trees: Trees
    tagged: dict[int, Array]


class _Loaded(NamedTuple):
    inventory: Inventory
    grammar: Grammar
    lexicon: Lexicon


class HeadFinalParser(TrainablePipe):
    """Finds sentences, bunsetsu, parts of speech and a labelled tree."""

    analysis_type = Analysis

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "headfinal_parser",
        *,
        weights: str | None = BUNDLED,
        grammar: str | None = None,
        hard_wrapped: bool = False,
        probabilities: bool = False,
        learn_rate_scale: float = 1.0,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        """`weights` and `grammar` are read at first need, so that loading can replace them."""
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg = {"weights": weights, "grammar": grammar, "learn_rate_scale": learn_rate_scale}
        self.hard_wrapped = hard_wrapped
        self.probabilities = probabilities
        # On the Vocab, so that Docs rebuilt from bytes (as with n_process) have them too.
        vocab.get_noun_chunks = noun_chunks
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    @property
    def loaded(self) -> _Loaded:
        with self._lock:
            if self._loaded is None:
                folder = self.cfg["weights"]
                if folder is None:
                    raise ValueError(f"{self.name} has no weights; initialize it or load it")
                inventory = weights.read(
                    self.model, ja.WEIGHTS if folder == BUNDLED else Path(folder)
                )
                self._adopt(inventory, Grammar.from_file(self.cfg["grammar"]))
        assert self._loaded is not None
        return self._loaded

    def _adopt(self, inventory: Inventory, grammar: Grammar) -> None:
        _add_strings(self.vocab, inventory.labels.relations)
        lexicon = Lexicon(grammar.matcher, inventory.feature_rows, inventory.vectors)
        self._loaded = _Loaded(inventory, grammar, lexicon)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for these before it loads a saved pipeline, so they must not force a load."""
        if self._loaded is not None:
            return self._loaded.inventory.labels.relations
        return weights.read_labels(ja.WEIGHTS).relations if self.cfg["weights"] == BUNDLED else ()

    def read(self, docs: Sequence[Doc]) -> Batch:
        return Batch(docs, self.loaded.lexicon, hard_wrapped=self.hard_wrapped)

    def analyse(self, batch: Batch) -> Iterator[Analysis]:
        inventory, grammar, _ = self.loaded
        return analyse(
            batch, self.model, lambda window: self.analysis_type(window, inventory, grammar.matcher)
        )

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        batch = self.read(list(docs) or [Doc(self.vocab)])
        trees = gather_trees(batch, self.analyse(batch), with_probabilities=self.probabilities)
        return Prediction(batch.words.doc_bounds.tolist(), trees, batch.words.tagged)

    def set_annotations(self, docs: Iterable[Doc], prediction: Prediction) -> None:
        bounds, trees, tagged = prediction
        columns = np.empty((len(trees.heads), 3), np.uint64)
        columns[:, 0] = (trees.heads - np.arange(len(columns))).view(np.uint64)
        columns[:, 1], columns[:, 2] = trees.deps, trees.pos
        vocab = self.vocab
        for number, doc in enumerate(docs):
            if number in tagged:
                fill_missing(doc, tagged[number])
            if doc.vocab is not vocab:  # as when this component was sourced from another pipeline
                vocab = doc.vocab
                vocab.get_noun_chunks = noun_chunks
                _add_strings(vocab, self.labels)
            doc.noun_chunks_iterator = vocab.get_noun_chunks
            if len(doc):
                doc.from_array([HEAD, DEP, POS], columns[bounds[number] : bounds[number + 1]])
            if doc.user_data:
                clear_probabilities(doc)
            if trees.probabilities is not None:
                write_probabilities(doc, trees.probabilities[bounds[number] : bounds[number + 1]])

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _in_batches(stream, batch_size, _WORDS_IN_BATCH[self.model.ops.device_type]):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception:
                # One at a time, so that the error handler gets only the Doc that is at fault.
                yield from (doc for doc in map(self, docs) if doc is not None)
            else:
                yield from docs

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "HeadFinalParser.update")
        if not examples:
            return losses
        window = Window(self.read([example.predicted for example in examples]))
        if not len(window.positions):
            return losses
        inventory, grammar, _ = self.loaded
        targets = align_gold(examples, window, has_labels=inventory.labels.names_arcs)
        inventory.labels.check(
            targets.roles, targets.pos, targets.labels, examples[0].reference.vocab.strings
        )
        lesson = Lesson(window, inventory, grammar.matcher, targets)
        set_dropout_rate(self.model, drop)
        _, backprop = self.model.begin_update(lesson)
        backprop(lesson.gradients)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += lesson.loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Our layers start from nothing, so they need a higher rate than a pretrained encoder."""
        rate = sgd.learn_rate
        sgd.learn_rate = rate * self.cfg["learn_rate_scale"]
        try:
            self.model.finish_update(sgd)
        finally:
            sgd.learn_rate = rate

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        vectors: str | None = BUNDLED,
        min_count: int = 1,
    ) -> None:
        """Start from random weights, with the labels and features of the examples.

        `vectors` is a vectors file, "bundled" or None. A feature gets an embedding if it occurs
        `min_count` times. If no example has a tree, as when another component is being set up,
        the weights stay as they are.
        """
        validate_get_examples(get_examples, "HeadFinalParser.initialize")
        examples = list(get_examples())
        labels = _collect_labels([example.reference for example in examples])
        if labels is None:
            if self._loaded is None and self.cfg["weights"] is None:
                raise ValueError(
                    f"{self.name} needs examples with heads and relations to learn from"
                )
            return
        table = WordVectors.empty()
        if vectors is not None:
            path = ja.WEIGHTS / weights.VECTORS_FILE if vectors == BUNDLED else Path(vectors)
            table = WordVectors.from_bytes(path.read_bytes(), path)
        counts = _count_features([example.predicted for example in examples])
        features = sorted(feature for feature, count in counts.items() if count >= min_count)
        sizes = Sizes(
            len(features) + 1,
            table.table.shape[1],
            labels.pos_columns.stop,
            N_ARC_VALUES,
            len(labels.arcs),
            [example.predicted for example in examples[:10]],
        )
        self.model.initialize(Y=sizes)
        grammar = self._loaded.grammar if self._loaded else Grammar.from_file(self.cfg["grammar"])
        self._adopt(Inventory(features, labels, table), grammar)

    def _dump(self) -> dict[str, bytes]:
        inventory, grammar, _ = self.loaded
        return {**weights.dump(self.model, inventory), GRAMMAR_FILE: grammar.text.encode()}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return stored.pack("parser", FORMAT_VERSION, {"files": self._dump()})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "HeadFinalParser":
        files = stored.unpack(data, "parser", FORMAT_VERSION)["files"]
        self._adopt(weights.restore(self.model, files), Grammar(files[GRAMMAR_FILE].decode()))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        for name, data in self._dump().items():
            write_bytes(Path(path, name), data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "HeadFinalParser":
        grammar = Grammar.from_file(Path(path, GRAMMAR_FILE))
        self._adopt(weights.read(self.model, Path(path)), grammar)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self._loaded and (self._loaded.inventory, self._loaded.grammar)
        settings = self.cfg, self.hard_wrapped, self.probabilities, self.scorer
        return type(self), (self.vocab, self.model, self.name), (*settings, parts)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.cfg, self.hard_wrapped, self.probabilities, self.scorer, parts = state
        if parts:
            self._adopt(*parts)


def _add_strings(vocab: Vocab, labels: Iterable[str]) -> None:
    for label in labels:
        vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]


def _in_batches(docs: Iterable[Doc], most_docs: int, most_words: int) -> Iterator[list[Doc]]:
    batch, words = [], 0
    for doc in docs:
        batch.append(doc)
        words += len(doc)
        if len(batch) >= most_docs or words >= most_words:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def _collect_labels(references: list[Doc]) -> Labels | None:
    roles, pos, arcs = set(), set(), set()
    for gold in map(read_gold, [doc for doc in references if not has_bare_arcs(doc)] or references):
        roles.update(gold.roles.tolist())
        pos.update(gold.pos.tolist())
        arcs.update(gold.labels.tolist())
    if not (roles | arcs) - {0}:
        return None
    vocab = references[0].vocab
    return Labels.from_sets(
        {vocab.strings[role] for role in roles if role},
        {POS_NAMES[tag] for tag in pos if tag},
        {vocab.strings[arc] for arc in arcs if arc},
    )


def _count_features(docs: list[Doc]) -> Counter[str]:
    tagger = Tagger()
    types: Counter[tuple[int, ...]] = Counter()
    for doc in docs:
        attrs = doc.to_array([ORTH, *TAGGED_ATTRS])
        if not doc.has_annotation("TAG", require_complete=True):
            attrs[:, 1:] = tagger.tag_words(doc)
        types.update(map(tuple, attrs.tolist()))
    counts: Counter[str] = Counter()
    for hashes, count in types.items():
        for feature in japanese.features(
            *japanese.describe(read_word(hashes, docs[0].vocab.strings))
        ):
            counts[feature] += count
    return counts
