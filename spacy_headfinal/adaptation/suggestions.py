"""Picks the decisions that the pipeline is least sure of, as partial annotation to correct."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import getitem

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import get_current_ops

from ..arrays import NO, YES, Array
from ..cache import TypeCache
from ..formats.docbin import split_sentences
from ..formats.treebank import Sentence
from ..formats.view import View
from ..ja.characters import join_encodable
from ..pipeline.batch import in_batches
from ..pipeline.bunsetsu import tree_rows
from ..pipeline.front import front_of
from ..pipeline.language import CHARACTERS_TO_PARSE
from ..pipeline.notes import read_probabilities
from ..pipeline.settings import configure
from ..texts import Texts, span_keys
from .adapt import find_tokenizer

# A gap's contexts, as characters before and after it. An answer teaches all gaps that share one.
_CONTEXTS = ((1, 1), (2, 1), (1, 2))
_LEFT_AFTER_ANSWER = 0.3  # of the doubt about a context
_SURE_MARGIN, _SURE_PROBABILITY = 3.0, 0.99
_TEXTS_AT_ONCE = 500

# A text's number, and a character offset or a head word's token index.
type Question = tuple[int, int]


def doubtful_gaps(nlp: Language, texts: Sequence[str]) -> Iterator[Question]:
    """First the gap that settles the most doubt: its own, and that of the gaps like it.

    By their own doubt alone, rare oddities would come first, and teach no more than random gaps.
    """
    joined = join_encodable(texts)
    gaps, doubts, shared = _distinct_gaps(joined, *_open_gaps(nlp, texts))
    table = TypeCache()  # which numbers keys much faster than `np.unique` sorts them
    keys = (_context_keys(joined, gaps, *sizes) for sizes in _CONTEXTS)
    contexts = np.stack([table.numbers(column, lambda _: ()) for column in keys], axis=1)
    totals = np.bincount(contexts.ravel(), shared.repeat(len(_CONTEXTS)))
    weights = np.sqrt(doubts)

    # An answer only lowers the worth of the others, so each is brought up to date when it comes up.
    costs = -weights * totals[contexts].sum(axis=1)
    waiting = ((costs[question], question) for question in costs.argsort(kind="stable"))
    queue = list(islice(waiting, 1))
    while queue:
        earlier, question = heapq.heappop(queue)
        for following in islice(waiting, 1):
            heapq.heappush(queue, following)
        cost = -weights[question] * totals[contexts[question]].sum()
        if cost > earlier:
            heapq.heappush(queue, (cost, question))
            continue
        text = int(joined.bounds.searchsorted(gaps[question], "right")) - 1
        yield text, int(gaps[question] - joined.bounds[text])
        np.multiply.at(totals, contexts[question], _LEFT_AFTER_ANSWER)


def _open_gaps(nlp: Language, texts: Sequence[str]) -> tuple[Array, Array]:
    """Their offsets in the texts laid end to end, and their doubts, the greatest first."""
    tokenizer = find_tokenizer(nlp)
    parts = [tokenizer.margins(some)[:-1] for some in minibatch(texts, _TEXTS_AT_ONCE)]
    margins = abs(np.concatenate([*parts, [np.inf]], dtype=np.float32))
    gaps = (margins < _SURE_MARGIN).nonzero()[0]
    gaps = gaps[margins[gaps].argsort(kind="stable")]
    return gaps, np.exp(-margins[gaps])


def _distinct_gaps(texts: Texts, gaps: Array, doubts: Array) -> tuple[Array, Array, Array]:
    """The first of the gaps that share all their contexts, its doubt, and that of them all."""
    firsts, keys = TypeCache(np.int64), _context_keys(texts, gaps, *np.max(_CONTEXTS, axis=0))
    shared = np.bincount(firsts.numbers(keys, lambda new: (new,)), doubts)
    kept = firsts.columns[0][: firsts.size]
    return gaps[kept], doubts[kept], shared


def _context_keys(texts: Texts, gaps: Array, before: int, after: int) -> Array:
    owners = np.arange(len(texts.parts), dtype=np.int32).repeat(np.diff(texts.bounds))[gaps]
    starts = np.maximum(gaps - before, texts.bounds[owners])
    ends = np.minimum(gaps + after, texts.bounds[1:][owners])
    return span_keys(texts.characters, starts, ends, (gaps - starts).view(np.uint64) << 32)


def doubtful_arcs(docs: Iterable[Doc]) -> list[Question]:
    """The least probable first. The Docs must have probabilities."""
    arcs = (
        (probability, number, word)
        for number, doc in enumerate(docs)
        for word, probability in _arc_probabilities(doc)
        if 0 <= probability < _SURE_PROBABILITY
    )
    return [arc[1:] for arc in sorted(arcs)]


def _arc_probabilities(doc: Doc) -> Iterator[tuple[int, float]]:
    head_words = tree_rows(doc)[:, 2]
    return zip(head_words.tolist(), read_probabilities(doc)[head_words].tolist())


def first_places(questions: Iterable[Question], count: int) -> dict[int, list[int]]:
    """The places of the first `count` questions, by text."""
    places = defaultdict(list)
    for text, place in islice(questions, count):
        places[text].append(place)
    return places


def suggest_boundaries(
    nlp: Language, texts: Sequence[str], count: int
) -> Iterator[tuple[str, Array]]:
    """Texts with the tokenizer's decision at the chosen gaps, and no mark at any other."""
    for number, gaps in first_places(doubtful_gaps(nlp, texts), count).items():
        cuts = np.zeros(len(texts[number]) + 1, np.int8)
        cuts[gaps] = np.where(find_tokenizer(nlp).margins([texts[number]])[gaps] > 0, YES, NO)
        yield texts[number], cuts


def suggest_arcs(nlp: Language, rated: dict[str, float], count: int) -> Iterator[Sentence]:
    """Sentences with the parser's head on the chosen words, and none on any other.

    They have no labels, since a corrected head would often need another.
    """
    configure(nlp, probabilities=True)
    texts = heapq.nsmallest(count, rated, rated.__getitem__)
    for number, words in first_places(doubtful_arcs(nlp.pipe(texts)), count).items():
        doc = nlp(texts[number])
        starts = set(tree_rows(doc)[:, 0].tolist())
        for span, sentence in zip(doc.sents, split_sentences(doc)):
            if any(span.start <= word < span.end for word in words):
                sentence.heads = [
                    head if t.i in words else None for t, head in zip(span, sentence.heads)
                ]
                sentence.deps = [None] * len(span)
                sentence.bunsetsu_starts = [t.i - span.start for t in span if t.i in starts]
                yield sentence


def rate_sentences(nlp: Language, lines: Iterable[str]) -> dict[str, float]:
    """Each distinct sentence, which is short enough to read, with its least probable arc's value."""
    configure(nlp, probabilities=True)
    rated: dict[str, float] = {}
    for view in _views(nlp, lines):
        bounds = view.word_bounds
        least = np.ones(len(bounds) - 1)
        owners = np.arange(len(least)).repeat(np.diff(view.row_bounds))
        np.minimum.at(least, owners, abs(view.probabilities))  # 1 for no arc
        texts = np.array(view.texts, object).repeat(np.diff(view.sentence_bounds))
        spans = map(slice, view.starts[bounds[:-1]].tolist(), view.ends[bounds[1:] - 1].tolist())
        rated.update(zip(map(getitem, texts, spans), least.tolist()))
    return rated


def _views(nlp: Language, texts: Iterable[str]) -> Iterator[View]:
    """Without Docs, unless the pipeline needs them."""
    front, enough = front_of(nlp), CHARACTERS_TO_PARSE[get_current_ops().device_type]
    for batch in in_batches(texts, enough, enough, len):
        if front and front.is_alone and max(map(len, batch)) <= nlp.max_length:
            yield View.of_tokens(*front.parse(find_tokenizer(nlp).cut(batch)), nlp.vocab.strings)
        else:
            yield View.of_docs(list(nlp.pipe(batch)))
