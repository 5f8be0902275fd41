"""The experiments of Kanayama et al. (2018), on any treebank."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from ..formats.explanation import Explanations
from ..formats.treebank import Sentence
from ..pipeline.bunsetsu import gold_rows
from ..pipeline.explain import explain
from ..pipeline.rule_files import Grammar
from . import rules
from .runner import evaluate, make_texts

SHARES = (0.25, 0.5, 0.75, 1.0)
# Like the sentence of the paper's Figure 3: 社長を has three candidates, and the second is right.
EXAMPLE = "同社は以前の社長を、買収した企業に紹介し、新しい事業を開始した。"
_SCORER = "components.headfinal_parser.model.arc_scorer"
_RATE = "training.optimizer.learn_rate.initial_rate"


class Setup(NamedTuple):
    published: Path  # configs
    default: Path
    overrides: dict[str, Any]  # with at least paths.train and paths.dev
    folder: Path  # for the models; one that is there already is not trained again
    report: Callable[[str], None]


def run(setup: Setup, dev: Sequence[Sentence], test: Sequence[Sentence]) -> dict[str, Any]:
    """Accuracies are percentages on `test`, with gold words and bunsetsu unless they say otherwise."""
    blank = spacy.blank("xx")
    docs = list(DocBin().from_disk(setup.overrides["paths.train"]).get_docs(blank.vocab))

    def accuracy(nlp: Language) -> float:
        return _percent(evaluate(nlp, test, given="bunsetsu")["Attachment"])

    curves: dict[str, list[tuple[int, float]]] = {}
    full = {}
    for name, config in (("published", setup.published), ("default", setup.default)):
        for share in SHARES:
            limit = max(1, round(share * len(docs)))
            full[name] = _train(
                setup, f"{name}-{share:.0%}"[:-1], config, {"corpora.train.limit": limit}, share
            )
            size = sum(len(list(doc.sents)) for doc in docs[:limit])
            curves.setdefault(name, []).append((size, accuracy(full[name])))
    ablation = [{"content_words": True, "commas": True, "accuracy": curves["published"][-1][1]}]
    for content_words, commas in ((False, True), (True, False), (False, False)):
        switches = {"content_words": content_words, "commas": commas}
        changes = {f"{_SCORER}.{key}": value for key, value in switches.items()}
        nlp = _train(setup, f"ablation-{content_words:d}{commas:d}", setup.published, changes)
        ablation.append({**switches, "accuracy": accuracy(nlp)})
    regression = {f"{_SCORER}.@architectures": "headfinal.LogisticRegression.v1", _RATE: 0.005}
    return {
        "positions": _positions(rules.coverage(blank, dev, Grammar.from_paths(None))),
        "next_bunsetsu": _next_bunsetsu(blank, test),
        "logistic_regression": accuracy(_train(setup, "regression", setup.published, regression)),
        "curves": curves,
        "ablation": ablation,
        "words": {name: _word_scores(nlp, test) for name, nlp in full.items()},
        "example": str(Explanations(explain(full["published"], EXAMPLE))),
    }


def _percent(score: float | None) -> float:
    return round(100 * (score or 0), 2)


def _train(
    setup: Setup, name: str, config: Path, changes: dict[str, Any], share: float = 1
) -> Language:
    """`share` of the data gets the same number of epochs as all of it does."""
    folder = setup.folder / name
    if not (folder / "done").exists():
        setup.report(f"Training {name}")
        overrides = {**setup.overrides, **changes}
        steps = spacy.util.load_config(config, overrides)["training"]["max_steps"]
        overrides["training.max_steps"] = max(1, round(share * steps))
        overrides["training.eval_frequency"] = overrides["training.max_steps"]
        folder.mkdir(parents=True, exist_ok=True)
        train(
            init_nlp(spacy.util.load_config(config, overrides)),
            folder,
            stdout=io.StringIO(),
            stderr=io.StringIO(),
        )
        (folder / "done").touch()
    return spacy.load(folder / "model-last")


def _positions(coverage: rules.Coverage) -> dict[str, Any]:
    """Table 2, over the arcs that the grammar licenses."""
    licensed = {key: n for key, n in coverage.places.items() if key[1] != rules.UNLICENSED}
    table = {}
    for count in range(1, rules.MOST_CANDIDATES + 1):
        row = {place: n for (size, place), n in licensed.items() if size == count}
        if total := sum(row.values()):
            shares = {place: _percent(row.get(place, 0) / total) for place in rules.PLACES[:3]}
            table[count] = {"share": _percent(total / sum(licensed.values())), **shares}
    return {**coverage.summary(), "by_candidates": table}


def _next_bunsetsu(nlp: Language, sentences: Sequence[Sentence]) -> float:
    heads = [enumerate(gold_rows(doc)[:, 3].tolist()) for doc in make_texts(nlp, sentences, 1)]
    distances = [head - number for arcs in heads for number, head in arcs if head != number]
    return _percent(distances.count(1) / len(distances))


def _word_scores(nlp: Language, test: Sequence[Sentence]) -> dict[str, float]:
    raw, gold = evaluate(nlp, test), evaluate(nlp, test, given="words")
    return {
        "Words": _percent(raw["Words"]),
        "raw UAS": _percent(raw["UAS"]),
        "gold UAS": _percent(gold["UAS"]),
    }
