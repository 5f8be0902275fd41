"""A pipeline class that gives the same Docs as spaCy's, faster.

spaCy tokenizes one text at a time, and has each component read the Docs anew. Here a batch is cut
and parsed as arrays, and each Doc is made as it is handed on, which spares the garbage collector.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, tee
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.lang.ja import Japanese
from spacy.language import Language
from spacy.tokens import Doc

from .batch import in_batches
from .parser import HeadFinalParser
from .tokenizer import HeadFinalTokenizer
from .tokens import Tokens
from .trees import TREE_ATTRS

# Sudachi runs faster in long stretches, which keep its dictionary in the processor's cache.
_CHARACTERS_TO_CUT = {"cpu": 100_000, "gpu": 600_000}
# The later steps take more memory for each character, so they go a part at a time.
CHARACTERS_TO_PARSE = {"cpu": 30_000, "gpu": 600_000}
_PLAIN_OPTIONS = {"batch_size", "disable"}


class FirstParser(NamedTuple):
    name: str
    parser: HeadFinalParser
    is_alone: bool

    def added_to(self, names: Iterable[str]) -> list[str]:
        return [names, self.name] if isinstance(names, str) else [*names, self.name]


def first_parser(nlp: Language, disable: Iterable[str] = ()) -> FirstParser | None:
    """The component that runs first, if it can take the tokenizer's words without a Doc."""
    # `nlp.pipeline` formats an error message each time, which shows in the time of a short text.
    running = [c for c in nlp._components if c[0] not in nlp._disabled and c[0] not in disable]
    name, pipe = running[0] if running else ("", None)
    if type(nlp.tokenizer) is HeadFinalTokenizer and type(pipe) is HeadFinalParser:
        return None if pipe.reads_docs else FirstParser(name, pipe, len(running) == 1)
    return None


class BatchingJapanese(Japanese):
    tokenizer: Any

    def __call__(self, text: Any, *, disable: Iterable[str] = (), **options: Any) -> Doc:
        first = first_parser(self, disable) if self._is_plain(text) and not options else None
        if first and (docs := self._parse(self.tokenizer.cut([text]), first.parser)):
            (text,) = docs
            if first.is_alone:
                return text
            disable = first.added_to(disable)
        return super().__call__(text, disable=disable, **options)

    def pipe(self, texts: Iterable[Any], **options: Any) -> Iterator[Any]:
        if type(self.tokenizer) is HeadFinalTokenizer and options.get("n_process", 1) == 1:
            size, disable = options.get("batch_size") or self.batch_size, options.get("disable", ())
            if options.get("as_tuples"):
                # Without the parser, as an error handler may drop a Doc and shift the contexts.
                pairs, again = tee(texts)
                docs = self._begin(map(itemgetter(0), pairs), size, None)
                texts = zip(docs, map(itemgetter(1), again))
            else:
                first = None if options.get("component_cfg") else first_parser(self, disable)
                options["disable"] = first.added_to(disable) if first else disable
                texts = self._begin(texts, size, first)
                if first and first.is_alone and options.keys() <= _PLAIN_OPTIONS:
                    yield from texts
                    return
        yield from super().pipe(texts, **options)

    def _is_plain(self, text: Any) -> bool:
        return isinstance(text, str) and len(text) <= self.max_length

    def _begin(self, texts: Iterable[Any], size: int, first: FirstParser | None) -> Iterator[Any]:
        """Run the tokenizer and `first`. Docs, and what spaCy will refuse, go the usual way."""

        def as_usual(items: Iterable[Any]) -> Iterable[Any]:
            if first is None:
                return items
            return first.parser.pipe(map(self._ensure_doc, items), batch_size=size)

        device = first.parser.model.ops.device_type if first else "cpu"
        for is_plain, run in groupby(texts, self._is_plain):
            if not is_plain:
                yield from as_usual(run)
                continue
            for batch in in_batches(run, size, _CHARACTERS_TO_CUT[device], len):
                for tokens in self.tokenizer.cut(batch).parts(CHARACTERS_TO_PARSE[device]):
                    docs = self._parse(tokens, first.parser) if first else None
                    yield from docs or as_usual(self.tokenizer.make_docs(tokens))

    def _parse(self, tokens: Tokens, parser: HeadFinalParser) -> Iterator[Doc] | None:
        """None after an error, which the usual way will bring to spaCy's error handler."""
        try:
            trees, _ = parser.parse_tokens(tokens, are_sentences=False)
        except Exception:
            return None
        docs = self.tokenizer.make_docs(tokens, TREE_ATTRS, trees.values())
        return parser.finish(docs, tokens.doc_bounds.tolist(), trees)


def enable_batching(nlp: Language) -> Language:
    """spaCy takes a saved pipeline's class from its language, so a callback must change it."""
    if type(nlp) is Japanese:
        nlp.__class__ = BatchingJapanese
    return nlp
