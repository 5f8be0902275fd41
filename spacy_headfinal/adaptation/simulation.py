"""Tests `suggest` by letting gold annotation answer its questions, and random ones."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language

from ..evaluate.runner import evaluate, make_input, make_texts
from ..formats.kytea import Annotated
from ..formats.treebank import Sentence, make_doc
from ..pipeline.bunsetsu import gold_rows, tree_rows
from ..pipeline.explain import find_parser
from ..pipeline.settings import configure
from .adapt import find_tokenizer
from .suggestions import Question, doubtful_arcs, doubtful_gaps, first_places
from .tuning import tune_parser

type Places = dict[int, list[int]]
type Curves = dict[str, list[tuple[int, float]]]


def _curves(
    suggested: list[Question],
    every: list[Question],
    sizes: Iterable[int],
    score: Callable[[Places], float],
) -> Curves:
    """Suggested and random decisions, each chosen at once. Random scores average three draws."""
    start = (0, round(score({}), 2))
    curves = {"suggested": [start], "random": [start]}
    draws = [random.Random(seed).sample(every, len(every)) for seed in range(3)]
    for size in sizes:
        for name, rankings in (("suggested", [suggested]), ("random", draws)):
            if size <= len(rankings[0]):
                mean = np.mean([score(first_places(ranking, size)) for ranking in rankings])
                curves[name].append((size, round(float(mean), 2)))
    return curves


def simulate_boundaries(
    nlp: Language, pool: Sequence[Sentence], test: Sequence[Sentence], sizes: Iterable[int]
) -> Curves:
    """Word F1 on `test`. The tokenizer must follow the corpus's word standard."""
    tokenizer, texts = find_tokenizer(nlp), list(map(Annotated.from_sentence, pool))
    original = tokenizer.to_bytes()

    def score(places: Places) -> float:
        answers = []
        for number, gaps in places.items():
            cuts = np.zeros_like(texts[number].cuts)
            cuts[gaps] = texts[number].cuts[gaps]
            answers.append((texts[number].text, cuts))
        if answers:
            tokenizer.adapt(answers)
        with nlp.select_pipes(enable=[]):
            words = evaluate(nlp, test)["Words"]
        tokenizer.from_bytes(original)
        return 100 * (words or 0)

    every = [(number, gap) for number, text in enumerate(texts) for gap in range(1, len(text.text))]
    return _curves(list(doubtful_gaps(nlp, [text.text for text in texts])), every, sizes, score)


def simulate_arcs(
    nlp: Language, pool: Sequence[Sentence], test: Sequence[Sentence], sizes: Iterable[int]
) -> Curves:
    """Bunsetsu attachment on `test`, from raw text."""
    parser, golds = find_parser(nlp)[1], list(make_texts(nlp, pool, 1))
    configure(nlp, probabilities=True)
    docs = list(nlp.pipe(make_input(nlp, gold, "text", is_sentence=True) for gold in golds))
    original = parser.to_bytes()

    def score(places: Places) -> float:
        answers = []
        for number, words in places.items():
            gold, sentence = golds[number], pool[number]
            rows = gold_rows(gold)
            starts = np.array([gold[start].idx for start in rows[:, 0].tolist()])
            # The answer is the arc of the last gold bunsetsu that the one asked about overlaps.
            ends = [docs[number][word]._.bunsetsu.end_char for word in words]
            answered = set(rows[starts.searchsorted(ends) - 1, 2].tolist())
            heads = [head if word in answered else None for word, head in enumerate(sentence.heads)]
            blank: list[str | None] = [None] * len(heads)
            answer = replace(sentence, heads=heads, deps=blank, pos=blank)
            answers.append(make_doc(nlp.vocab, [answer]))
        if answers:
            tune_parser(nlp, answers)
        attachment = evaluate(nlp, test)["Attachment"]
        parser.from_bytes(original)
        return 100 * (attachment or 0)

    every = [
        (number, word)
        for number, doc in enumerate(docs)
        for word in tree_rows(doc)[:-1, 2].tolist()
    ]
    return _curves(doubtful_arcs(docs), every, sizes, score)
