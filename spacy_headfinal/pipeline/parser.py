"""The `headfinal_parser` component."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from .. import ja, stored
from ..arrays import Array
from ..files import write_bytes
from ..models.classifier import is_local, reads_docs
from . import notes, weights
from .analysis import Analysis
from .batch import Batch, Window, in_batches
from .gold import align_gold
from .inventory import collect_features, collect_labels, layer_sizes
from .lesson import Lesson
from .lexicon import Lexicon
from .noun_chunks import noun_chunks
from .rule_files import Grammar, RuleText, user_files
from .settings import BUNDLED, Settings
from .tagger import TAGGED_ATTRS
from .tokens import Tokens
from .trees import TREE_ATTRS, Trees, analyse, gather_trees
from .weights import Inventory

FORMAT_VERSION = 1
# Docs are read in groups of about this many words, however many the caller's batch holds.
_WORDS_IN_BATCH = {"cpu": 20_000, "gpu": 400_000}


class Prediction(NamedTuple):
    doc_bounds: list[int]
    trees: Trees
    tagged: dict[int, Array]


class Loaded(NamedTuple):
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
        name: str,
        settings: Settings,
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        """The files that `settings` names are read at first need, so loading can replace them."""
        self.vocab = vocab
        self.model = model
        self.name = name
        self.settings = settings
        self.scorer = scorer
        self.cfg: dict[str, Any] = {}
        self.reads_docs = reads_docs(model)
        # On the Vocab, so that Docs rebuilt from bytes (as with n_process) have them too.
        vocab.get_noun_chunks = noun_chunks
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None

    @property
    def loaded(self) -> Loaded:
        return self._loaded or self._load()

    def _load(self) -> Loaded:
        with self._lock:
            if self._loaded is None:
                folder = self.settings.weights
                if folder is None:
                    raise ValueError(f"{self.name} has no weights; initialize it or load it")
                path = ja.WEIGHTS if folder == BUNDLED else Path(folder)
                self.adopt(weights.read(self.model, path), self.grammar)
        assert self._loaded is not None
        return self._loaded

    @property
    def grammar(self) -> Grammar:
        if self._loaded is not None:
            return self._loaded.grammar
        return Grammar.from_paths(self.settings.grammar, self.settings.rules)

    def adopt(self, inventory: Inventory, grammar: Grammar) -> None:
        _add_strings(self.vocab, inventory.labels.relations)
        lexicon = Lexicon(grammar.matcher, inventory.features, inventory.vectors)
        self._loaded = Loaded(inventory, grammar, lexicon)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for these before it loads a saved pipeline, so they must not force a load."""
        if self._loaded is not None:
            return self._loaded.inventory.labels.relations
        return weights.read_labels(ja.WEIGHTS).relations if self.settings.weights == BUNDLED else ()

    @contextmanager
    def memory_zone(self, mem: Any = None) -> Iterator[None]:
        """The zone would drop a label that it met as a word before the weights were read."""
        _add_strings(self.vocab, self.labels)
        yield

    def add_rules(self, rules: str | Path) -> None:
        """Add rules, as text or from a file. A string on one line is a file's name."""
        is_text = isinstance(rules, str) and "\n" in rules
        added = RuleText(str(rules), "rules") if is_text else RuleText.read(rules)
        inventory, grammar, _ = self.loaded
        self.adopt(inventory, Grammar(grammar.base, (*grammar.additions, added)))

    def clear_rules(self) -> None:
        """Remove all rules but the grammar's own."""
        inventory, grammar, _ = self.loaded
        self.adopt(inventory, Grammar(grammar.base))

    def read(self, docs: Sequence[Doc]) -> Batch:
        return Batch(docs, self.loaded.lexicon, hard_wrapped=self.settings.hard_wrapped)

    def begin(self, window: Window) -> Analysis:
        return self.analysis_type(window, self.loaded.inventory, self.settings)

    def analyse(self, batch: Batch) -> Iterator[Analysis]:
        return analyse(batch, self.model, self.begin)

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        batch = self.read(list(docs) or [Doc(self.vocab)])
        return Prediction(batch.words.doc_bounds.tolist(), self._trees(batch), batch.words.tagged)

    def parse_tokens(self, tokens: Tokens, *, are_sentences: bool) -> tuple[Trees, Array]:
        """The trees, and the kinds of the words, without any Doc. The model must need none."""
        lexicon = self.loaded.lexicon
        words = lexicon.read_tokens(tokens, are_sentences=are_sentences)
        batch = Batch((), lexicon, hard_wrapped=self.settings.hard_wrapped, words=words)
        return self._trees(batch), words.kinds

    def _trees(self, batch: Batch) -> Trees:
        wanted = self.settings.probabilities
        return gather_trees(batch, self.analyse(batch), with_probabilities=wanted)

    def set_annotations(self, docs: Iterable[Doc], prediction: Prediction) -> None:
        docs, (bounds, trees, tagged) = list(docs), prediction
        for number, doc in enumerate(docs):
            if number in tagged:
                doc.from_array(TAGGED_ATTRS, tagged[number])
            if len(doc):
                doc.from_array(TREE_ATTRS, trees.values[bounds[number] : bounds[number + 1]])
            if doc.user_data:
                notes.clear_notes(doc)
        deque(self.finish(docs, bounds, trees), 0)

    def finish(self, docs: Iterable[Doc], bounds: list[int], trees: Trees) -> Iterator[Doc]:
        """Give Docs that have their TREE_ATTRS all the rest."""
        overruled = sorted(trees.overruled.items(), reverse=True)
        vocab = self.vocab
        for doc, start, end in zip(docs, bounds, bounds[1:]):
            if doc.vocab is not vocab:  # as when this component was sourced from another pipeline
                vocab = doc.vocab
                vocab.get_noun_chunks = noun_chunks
                _add_strings(vocab, self.labels)
            doc.noun_chunks_iterator = vocab.get_noun_chunks
            if trees.probabilities is not None:
                notes.write_probabilities(doc, trees.probabilities[start:end])
            while overruled and overruled[-1][0] < end:
                word, rule = overruled.pop()
                doc[word - start]._.overruled_rule = rule
            yield doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in in_batches(
            stream, batch_size, _WORDS_IN_BATCH[self.model.ops.device_type], len
        ):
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
        lesson = self.make_lesson(examples) if examples else None
        if lesson is not None:
            set_dropout_rate(self.model, drop)
            _, backprop = self.model.begin_update(lesson)
            backprop(lesson.gradients)
            if sgd not in (None, False):
                self.finish_update(sgd)
            losses[self.name] += lesson.loss
        return losses

    def make_lesson(
        self, examples: Sequence[Example], kind: type[Lesson] = Lesson
    ) -> Lesson | None:
        window = Window(self.read([example.predicted for example in examples]))
        if not len(window.positions):
            return None
        inventory = self.loaded.inventory
        targets = align_gold(examples, window, has_labels=inventory.labels.names_arcs)
        strings = examples[0].reference.vocab.strings
        inventory.labels.check(targets.roles, targets.pos, targets.labels, strings)
        return kind(window, inventory, self.settings, targets, is_local=is_local(self.model))

    def finish_update(self, sgd: Optimizer) -> None:
        """Our layers start from nothing, so they need a higher rate than a pretrained encoder."""
        rate = sgd.learn_rate
        sgd.learn_rate = rate * self.settings.learn_rate_scale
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
        labels = collect_labels([example.reference for example in examples])
        if labels is None:
            if self._loaded is None and self.settings.weights is None:
                raise ValueError(f"{self.name} needs examples with trees to learn from")
            return
        docs = [example.predicted for example in examples]
        columns = collect_features(docs, min_count, further=is_local(self.model))
        features = [feature for column in columns for feature in column]
        inventory = Inventory(features, labels, weights.read_vectors(vectors))
        self.model.initialize(Y=layer_sizes(inventory, columns, docs[:10]))
        self.adopt(inventory, self.grammar)

    def _files(self) -> dict[str, bytes]:
        inventory, grammar, _ = self.loaded
        return {**weights.dump(self.model, inventory), **grammar.to_files()}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return stored.pack("parser", FORMAT_VERSION, {"files": self._files()})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> HeadFinalParser:
        files = stored.unpack(data, "parser", FORMAT_VERSION)["files"]
        self.adopt(weights.restore(self.model, files), Grammar.from_files(files))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        files = self._files()
        for name, data in files.items():
            write_bytes(Path(path, name), data)
        for older in user_files(Path(path)):
            if older.name not in files:
                older.unlink()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> HeadFinalParser:
        grammar = Grammar.from_folder(Path(path))
        self.adopt(weights.read(self.model, Path(path)), grammar)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.vocab, self.model, self.name, self.settings, self.scorer
        return type(self), arguments, self._loaded and self._loaded[:2]

    def __setstate__(self, state: tuple[Inventory, Grammar]) -> None:
        self.adopt(*state)


def _add_strings(vocab: Vocab, labels: Iterable[str]) -> None:
    for label in labels:
        vocab.strings.add(label, allow_transient=False)
