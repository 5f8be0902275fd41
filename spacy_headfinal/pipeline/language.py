"""A pipeline class that gives the same Docs as spaCy's, faster.

spaCy tokenizes one text at a time, and has each component read the Docs anew. Here a batch is cut
and parsed as arrays, and Docs are made as they are handed on, which spares the garbage collector.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, groupby, islice, takewhile, tee
from operator import itemgetter, length_hint
from os import process_cpu_count
from typing import Any

from spacy.lang.ja import Japanese
from spacy.language import Language
from spacy.tokens import Doc

from ..processes import map_in_processes
from .batch import in_batches
from .front import Front, Parsed, front_of
from .tokenizer import HeadFinalTokenizer
from .tokens import Tokens
from .trees import TREE_ATTRS

# Sudachi runs faster in long stretches, which keep its dictionary in the processor's cache.
_CHARACTERS_TO_CUT = {"cpu": 100_000, "gpu": 600_000}
# The later steps take more memory for each character, so they go a part at a time.
CHARACTERS_TO_PARSE = {"cpu": 30_000, "gpu": 600_000}
_OPTIONS = {"as_tuples", "batch_size", "component_cfg", "disable", "n_process"}


class BatchingJapanese(Japanese):
    tokenizer: Any

    def __call__(self, text: Any, *, disable: Iterable[str] = (), **options: Any) -> Doc:
        front = front_of(self, disable) if self._is_plain(text) and not options else None
        if front and (docs := self._parse(self.tokenizer.cut([text]), front)):
            (text,) = docs
            if front.is_alone:
                return text
            disable = front.added_to(disable)
        return super().__call__(text, disable=disable, **options)

    def pipe(self, texts: Iterable[Any], **options: Any) -> Iterator[Any]:
        size, disable = options.get("batch_size") or self.batch_size, options.get("disable", ())
        jobs = options.get("n_process", 1)
        if jobs == -1:
            jobs = options["n_process"] = process_cpu_count() or 1
        as_tuples = options.get("as_tuples", False)
        front = None if options.get("component_cfg") else front_of(self, disable)
        # spaCy must see an unknown option, to refuse it.
        is_enough = front and front.is_alone and options.keys() <= _OPTIONS
        if jobs != 1:
            if front and is_enough and jobs > 1 and front.parser.model.ops.device_type == "cpu":
                texts = yield from self._in_processes(texts, size, front, jobs, as_tuples)
                if not texts:
                    return
        elif as_tuples and type(self.tokenizer) is HeadFinalTokenizer:
            # Without the parser, as an error handler may drop a Doc and shift the contexts.
            pairs, again = tee(texts)
            docs = self._begin(map(itemgetter(0), pairs), size, None)
            texts = zip(docs, map(itemgetter(1), again))
        elif type(self.tokenizer) is HeadFinalTokenizer:
            options["disable"] = front.added_to(disable) if front else disable
            texts = self._begin(texts, size, front)
            if is_enough:
                yield from texts
                return
        yield from super().pipe(texts, **options)

    def _in_processes(
        self, items: Iterable[Any], size: int, front: Front, jobs: int, as_tuples: bool
    ) -> Generator[Any, None, Iterable[Any]]:
        """Workers send back arrays, since a Doc takes longer to send than to parse.

        From the first batch that they cannot do, the items are returned for spaCy's own way.
        """
        text_of: Any = itemgetter(0) if as_tuples else lambda text: text
        enough = _CHARACTERS_TO_CUT["cpu"]
        kept, sent = tee(in_batches(items, size, enough, lambda item: length_hint(text_of(item))))
        batches = (list(map(text_of, batch)) for batch in sent)
        plain, peek = tee(takewhile(lambda texts: all(map(self._is_plain, texts)), batches))
        # One usual batch is not worth a worker, and a fork inherits all that it has loaded.
        n_own = int(sum(map(len, next(peek, ()))) < 2 * enough)
        del peek  # which would keep every batch
        front.parser.loaded  # noqa: B018 - which gives the Vocab its labels
        work = partial(_cut_and_parse, self.tokenizer, front)
        with closing(map_in_processes(work, plain, jobs)) as later:
            results = chain(map(work, islice(plain, n_own)), later)
            for parts, batch in zip(takewhile(bool, results), kept):
                docs = chain.from_iterable(self._make_docs(part, front) for part in parts)
                yield from zip(docs, map(itemgetter(1), batch)) if as_tuples else docs
        return chain(batch, chain.from_iterable(kept)) if (batch := next(kept, [])) else ()

    def _is_plain(self, text: Any) -> bool:
        return isinstance(text, str) and len(text) <= self.max_length

    def _begin(self, texts: Iterable[Any], size: int, front: Front | None) -> Iterator[Any]:
        """Run the tokenizer and `front`. Docs, and what spaCy will refuse, go the usual way."""

        def as_usual(items: Iterable[Any]) -> Iterable[Any]:
            if front is None:
                return items
            return front.pipe(map(self._ensure_doc, items), size)

        device = front.parser.model.ops.device_type if front else "cpu"
        for is_plain, run in groupby(texts, self._is_plain):
            if not is_plain:
                yield from as_usual(run)
                continue
            for batch in in_batches(run, size, _CHARACTERS_TO_CUT[device], len):
                for tokens in self.tokenizer.cut(batch).parts(CHARACTERS_TO_PARSE[device]):
                    docs = self._parse(tokens, front) if front else None
                    yield from docs or as_usual(self.tokenizer.make_docs(tokens))

    def _parse(self, tokens: Tokens, front: Front) -> Iterator[Doc] | None:
        """None after an error, which the usual way will bring to spaCy's error handler."""
        try:
            parsed = front.parse(tokens)
        except Exception:
            return None
        return self._make_docs(parsed, front)

    def _make_docs(self, parsed: Parsed, front: Front) -> Iterator[Doc]:
        tokens, trees, _ = parsed
        docs = self.tokenizer.make_docs(tokens, TREE_ATTRS, trees.values)
        return front.parser.finish(docs, tokens.doc_bounds.tolist(), trees)


def _cut_and_parse(tokenizer: HeadFinalTokenizer, front: Front, texts: list[str]) -> list[Parsed]:
    """Nothing after an error."""
    try:
        parts = tokenizer.cut(texts).with_own_entries().parts(CHARACTERS_TO_PARSE["cpu"])
        return list(map(front.parse, parts))
    except Exception:
        return []


def enable_batching(nlp: Language) -> Language:
    """spaCy takes a saved pipeline's class from its language, so a callback must change it."""
    if type(nlp) is Japanese:
        nlp.__class__ = BatchingJapanese
    return nlp
