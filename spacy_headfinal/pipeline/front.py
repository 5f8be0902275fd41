"""The components at the front of a pipeline that can take the tokenizer's words without a Doc."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..arrays import Array
from .parser import HeadFinalParser
from .pointwise_tagger import PointwiseTagger
from .tokenizer import HeadFinalTokenizer
from .tokens import Tokens
from .trees import Trees


class Parsed(NamedTuple):
    tokens: Tokens
    trees: Trees
    kinds: Array  # of the words


class Front(NamedTuple):
    names: tuple[str, ...]
    tagger: PointwiseTagger | None
    parser: HeadFinalParser
    is_alone: bool

    def added_to(self, names: Iterable[str]) -> list[str]:
        return [names, *self.names] if isinstance(names, str) else [*names, *self.names]

    def parse(self, tokens: Tokens, *, are_sentences: bool = False) -> Parsed:
        if self.tagger is not None:
            tokens = self.tagger.correct_tokens(tokens)
        return Parsed(tokens, *self.parser.parse_tokens(tokens, are_sentences=are_sentences))

    def pipe(self, docs: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
        if self.tagger is not None:
            docs = self.tagger.pipe(docs, batch_size=batch_size)
        return self.parser.pipe(docs, batch_size=batch_size)


def front_of(nlp: Language, disable: Iterable[str] = ()) -> Front | None:
    """A parser that runs first, or just after a tagger."""
    if type(nlp.tokenizer) is not HeadFinalTokenizer:
        return None
    # `nlp.pipeline` formats an error message each time, which shows in the time of a short text.
    running = [c for c in nlp._components if c[0] not in nlp._disabled and c[0] not in disable]
    names, tagger = [], None
    for name, pipe in running:
        names.append(name)
        if type(pipe) is HeadFinalParser and not pipe.reads_docs:
            return Front(tuple(names), tagger, pipe, len(names) == len(running))
        if tagger is not None or type(pipe) is not PointwiseTagger or pipe.reads_docs:
            break
        tagger = pipe
    return None
