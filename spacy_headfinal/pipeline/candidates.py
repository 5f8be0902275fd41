"""The `headfinal_candidates` component: the grammar, run alone."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..files import write_bytes
from ..models.vectors import WordVectors
from .batch import Batch, Window
from .choices import Choices
from .given import SPANS_KEY, set_head_candidates
from .labels import N_START_SCORES
from .lexicon import Lexicon
from .rule_files import GRAMMAR_FILE, Grammar
from .settings import Settings


class Licensed(NamedTuple):
    head: Span
    rule: str


class CandidateGenerator:
    """Sets `span._.head_candidates` on each span of `doc.spans["bunsetsu"]`."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.settings = settings

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.from_paths(self.settings.grammar)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.grammar.matcher, (), WordVectors.empty())

    def __call__(self, doc: Doc) -> Doc:
        for span, candidates in list(self.license(doc)):
            if span._.head_candidates is None:
                set_head_candidates(span, [head for head, _ in candidates])
        return doc

    def license(self, doc: Doc) -> Iterator[tuple[Span, list[Licensed]]]:
        """Each bunsetsu with its candidate heads and the first rule that licenses each."""
        if SPANS_KEY not in doc.spans:
            raise ValueError(
                f"{self.name} needs doc.spans['{SPANS_KEY}']; add headfinal_bunsetsu before it"
            )
        window = Window(Batch([doc], self._lexicon, hard_wrapped=self.settings.hard_wrapped))
        if (window.batch.given.names[window.positions] < 0).any():
            raise ValueError(f"{self.name} needs every word to be in doc.spans['{SPANS_KEY}']")
        window.form_groups(np.zeros((len(window.positions), N_START_SCORES), np.float32))
        matcher = self.grammar.matcher
        choices = Choices(window)
        rules, candidates = choices.licensing, choices.candidates
        names = window.given_names()
        spans = {
            int(window.batch.given.names[s.start : s.end].max(initial=-1)): s
            for s in doc.spans[SPANS_KEY]
        }
        for bunsetsu, name in enumerate(names):
            if name >= 0:
                arcs = window.arcs_from(bunsetsu)
                yield (
                    spans[name],
                    [
                        Licensed(spans[names[bunsetsu + 1 + k]], matcher.rules[rules[arcs][k]].name)
                        for k in candidates[arcs].nonzero()[0]
                    ],
                )

    def _adopt(self, grammar: Grammar) -> CandidateGenerator:
        self.grammar = grammar
        vars(self).pop("_lexicon", None)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.grammar.base.text.encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> CandidateGenerator:
        return self._adopt(Grammar.from_files({GRAMMAR_FILE: data}))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_bytes(Path(path, GRAMMAR_FILE), self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> CandidateGenerator:
        return self._adopt(Grammar.from_folder(Path(path)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lexicon"}
