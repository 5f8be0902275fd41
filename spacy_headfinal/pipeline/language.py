"""The class of the bundled pipeline."""

from collections.abc import Iterable, Iterator
from itertools import tee
from operator import itemgetter, length_hint
from typing import Any

from spacy.lang.ja import Japanese

from .batch import in_batches
from .tokenizer import HeadFinalTokenizer

_CHARACTERS_IN_BATCH = 10_000


class BatchingJapanese(Japanese):
    """spaCy tokenizes one text at a time, even in `pipe`. This gives the same Docs, faster."""

    def pipe(self, texts: Iterable[Any], **options: Any) -> Iterator[Any]:
        if isinstance(self.tokenizer, HeadFinalTokenizer) and options.get("n_process", 1) == 1:
            size = options.get("batch_size") or self.batch_size
            if options.get("as_tuples"):
                pairs, again = tee(texts)
                docs = self._tokenize(map(itemgetter(0), pairs), size)
                texts = zip(docs, map(itemgetter(1), again))
            else:
                texts = self._tokenize(texts, size)
        return super().pipe(texts, **options)

    def _tokenize(self, texts: Iterable[Any], batch_size: int) -> Iterator[Any]:
        """Docs, and anything that spaCy will refuse, go on as they are."""
        tokenizer: Any = self.tokenizer
        for batch in in_batches(texts, batch_size, _CHARACTERS_IN_BATCH, length_hint):
            if all(isinstance(text, str) and len(text) <= self.max_length for text in batch):
                yield from tokenizer.make_docs(batch)
            else:
                yield from batch
