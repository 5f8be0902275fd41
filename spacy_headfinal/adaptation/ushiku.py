"""The comparison of resources in Ushiku et al. (2016), on any two corpora of one word standard."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, minibatch_by_words
from spacy.util import fix_random_seed
from thinc.api import Adam

from ..arrays import Array
from ..evaluate.scores import shared_arcs
from ..formats.treebank import Sentence, make_doc
from ..pipeline.bunsetsu import gold_rows
from ..pipeline.given import make_one_sentence
from ..pipeline.gold import visible_spans
from ..pipeline.mst_parser import SpanningTreeParser, gold_heads
from ..pipeline.pointwise_tagger import PointwiseTagger
from ..pipeline.tokenizer import HeadFinalTokenizer

STRATEGIES = ("--/--/--", "Wd/--/--", "Wf/--/--", "Wd/Pd/--", "Wf/Pf/--", "Wf/--/Df", "Wf/Pf/Df")
MEASURES = ("segmentation", "tagging", "dependency", "bunsetsu", "our_bunsetsu")
_LINEAR_EPOCHS, _OUR_EPOCHS = 3, 6
_RESAMPLES = 1000

type Pair = tuple[str, str]


class Corpora(NamedTuple):
    general: Sequence[Sentence]
    target: Sequence[Sentence]
    test: Sequence[Sentence]
    dictionary: Sequence[Pair] = ()  # beside the general corpus's vocabulary


class Study:
    """Trains each model once, for however many strategies share it."""

    def __init__(self, corpora: Corpora, report: Callable[[str], None]) -> None:
        self.vocab = spacy.blank("xx").vocab
        self.general, self.target, self.test = (
            [make_doc(self.vocab, [sentence]) for sentence in corpus] for corpus in corpora[:3]
        )
        self.report = report
        self.baseline_pairs = [*_pairs(self.general), *corpora.dictionary]
        self.dictionary = corpora.dictionary
        known = {word for word, _ in self.baseline_pairs}
        # As in section 5.3: each new word, with only the tag of its first appearance.
        self.new_entries = list(
            {word: tag for word, tag in reversed(_pairs(self.target)) if word not in known}.items()
        )
        for method in ("segmenter", "tagger", "parser", "our_parser"):
            setattr(self, method, cache(getattr(self, method)))

    def segmenter(self, resource: str) -> HeadFinalTokenizer:
        self.report(f"Training the segmenter with {resource}")
        entries = [*self.dictionary, *(self.new_entries if resource == "Wd" else ())]
        tokenizer = HeadFinalTokenizer(self.vocab)
        docs = self.general + (self.target if resource == "Wf" else [])
        tokenizer.train(docs, dictionary=[word for word, _ in entries], stacked=False)
        return tokenizer

    def tagger(self, resource: str) -> PointwiseTagger:
        self.report(f"Training the tagger with {resource}")
        tagger = PointwiseTagger("tagger", over_sudachi=False)
        _fit(tagger, self.general + (self.target if resource == "Pf" else []))
        tagger.add_entries([*self.dictionary, *(self.new_entries if resource == "Pd" else ())])
        return tagger

    def parser(self, resource: str, tags: str) -> SpanningTreeParser:
        self.report(f"Training the reference parser with {tags}/{resource}")
        target = self.target if resource == "Df" else []
        if tags != "Pf":  # the target's gold tags are not to be had
            target = [self.tagger(tags)(doc.copy()) for doc in target]
        parser = SpanningTreeParser("parser", rightward=True)
        _fit(parser, self.general + target)
        return parser

    def our_parser(self, resource: str) -> Language:
        """From nothing, on the same trees. It has its own words and tags, so only Df reaches it."""
        self.report(f"Training headfinal_parser with {resource}")
        return train_our_parser(self.general + (self.target if resource == "Df" else []))

    def counts(self, strategy: str) -> Array:
        """(sentences, MEASURES, 2): twice the correct items, and the gold and predicted together."""
        words, tags, trees = strategy.split("/")
        segmenter, tagger = self.segmenter(words), self.tagger(tags)
        parser = self.parser(trees, tags if trees == "Df" else "--")
        docs = [_bare(segmenter(gold.text)) for gold in self.test]
        nlp = self.our_parser(trees)
        ours = nlp.pipe(make_one_sentence(nlp.make_doc(gold.text)) for gold in self.test)
        counts = []
        for gold, doc, own in zip(self.test, docs, list(ours)):
            parser(tagger(doc))
            found, wanted = (
                _items(doc, gold_heads(doc, rightward=False)),
                _items(gold, gold_heads(gold, rightward=True)),
            )
            row = [(2 * len(a & b), len(a) + len(b)) for a, b in zip(found, wanted)]
            for parsed in (doc, own):
                arcs = shared_arcs(gold, gold_rows(gold), parsed)
                row.append((sum(arcs.values()), len(arcs)))
            counts.append(row)
        return np.array(counts)

    def coverage(self, strategy: str) -> dict[str, float]:
        words, tags, _ = strategy.split("/")
        pairs = {
            *self.baseline_pairs,
            *{"--": [], "Pd": self.new_entries, "Pf": _pairs(self.target)}[tags],
        }
        known = {
            word for word, _ in (*self.baseline_pairs, *(self.new_entries if words != "--" else ()))
        }
        test = _pairs(self.test)
        return {
            "word_coverage": round(100 * sum(word in known for word, _ in test) / len(test), 2),
            "pair_coverage": round(100 * sum(pair in pairs for pair in test) / len(test), 2),
        }

    def run(self) -> dict[str, Any]:
        """Percentages, with 95% intervals from resampling the test sentences.

        A gain is over the baseline on the same resamples, so its interval is the tighter.
        """
        size = len(self.test)
        weights = np.random.default_rng(0).multinomial(size, [1 / size] * size, _RESAMPLES)
        weights = np.vstack((np.ones(size), weights))
        results, baseline = {}, None
        for strategy in STRATEGIES:
            totals = np.tensordot(weights, self.counts(strategy), 1)
            scores = 100 * totals[..., 0] / totals[..., 1].clip(1)
            baseline = scores if baseline is None else baseline
            measures = {
                name: {
                    **_interval("score", scores[:, n]),
                    **_interval("gain", (scores - baseline)[:, n]),
                }
                for n, name in enumerate(MEASURES)
            }
            results[strategy] = {**measures, **self.coverage(strategy)}
        sizes = {"general": len(self.general), "target": len(self.target), "test": size}
        return {"sentences": sizes, "strategies": results}


def train_our_parser(golds: Sequence[Doc]) -> Language:
    fix_random_seed(0)
    nlp = spacy.blank(golds[0].vocab.lang, vocab=golds[0].vocab)
    nlp.tokenizer = HeadFinalTokenizer(nlp.vocab)
    parser: Any = nlp.add_pipe("headfinal_parser", config={"weights": None})
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    parser.initialize(lambda: examples, min_count=10)
    batches = [
        b
        for _ in range(_OUR_EPOCHS)
        for b in minibatch_by_words(random.sample(examples, len(examples)), 800)
    ]
    optimizer = Adam(use_averages=False)
    for step, batch in enumerate(batches):
        optimizer.learn_rate = 0.004 * min(step / 50, 1 - step / len(batches))
        parser.update(batch, drop=0.2, sgd=optimizer)
    return nlp


def _interval(name: str, samples: Array) -> dict[str, Any]:
    low, high = np.percentile(samples[1:], [2.5, 97.5]).round(2).tolist()
    return {name: round(float(samples[0]), 2), f"{name}_interval": [low, high]}


def _pairs(docs: Iterable[Doc]) -> list[Pair]:
    return [
        (token.text, token.tag_)
        for doc in docs
        for token in doc
        if token.tag and not token.is_space
    ]


def _bare(doc: Doc) -> Doc:
    return make_one_sentence(
        Doc(doc.vocab, words=[t.text for t in doc], spaces=[bool(t.whitespace_) for t in doc])
    )


def _fit(component: Any, docs: list[Doc]) -> None:
    examples = [Example(doc, doc) for doc in docs]
    component.initialize(lambda: examples)
    shuffler = random.Random(0)
    for _ in range(_LINEAR_EPOCHS):
        component.update(shuffler.sample(examples, len(examples)))


def _items(doc: Doc, heads: Array) -> tuple[set[Any], set[Any], set[Any]]:
    """Section 5.2: words, words with tags, and arcs between those. The last word has no arc."""
    starts, ends, _ = visible_spans([doc])
    pairs = list(zip(starts.tolist(), ends.tolist(), (token.tag for token in doc)))
    visible = [word for word, (start, end, _) in enumerate(pairs) if start < end]
    arcs = {(pairs[word], pairs[heads[word]]) for word in visible if heads[word] > word}
    return {pairs[word][:2] for word in visible}, {pairs[word] for word in visible}, arcs


def as_table(results: dict[str, Any]) -> str:
    """Markdown. Each cell has a score and half the width of its interval."""
    names = [*MEASURES, "word_coverage", "pair_coverage", "dependency gain"]
    lines = [
        "| strategy | " + " | ".join(names).replace("_", " ") + " |",
        "|---" * (len(names) + 1) + "|",
    ]
    for strategy, row in results["strategies"].items():
        cells = [
            f"{row[m]['score']:.2f} ± {np.ptp(row[m]['score_interval']) / 2:.2f}" for m in MEASURES
        ]
        cells += [f"{row[name]:.2f}" for name in ("word_coverage", "pair_coverage")]
        cells.append(
            "{:+.2f} ({:+.2f} to {:+.2f})".format(
                row["dependency"]["gain"], *row["dependency"]["gain_interval"]
            )
        )
        lines.append(f"| `{strategy}` | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"
