"""Gives each resource to the step that it belongs to."""

import random
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..arrays import UNDECIDED, YES
from ..evaluate.runner import evaluate
from ..files import InputError, replacing_folder
from ..formats.kytea import Annotated
from ..formats.readers import read_treebank
from ..formats.treebank import Sentence, make_doc, sound_sentences
from ..ja.characters import fold_word
from ..ja.entries import entry_with_tag
from ..pipeline.explain import find_parser
from ..pipeline.pointwise_tagger import PointwiseTagger
from ..pipeline.tokenizer import HeadFinalTokenizer
from ..pipeline.word_lists import Word
from . import resources
from .tuning import tune_parser

TAGGER = "headfinal_tagger"
_TAGGER_EPOCHS = 10
_TEXTS_AT_ONCE = 200
_STEPS = (("segmenter", "Words"), ("tagger", "XPOS"), ("parser", "LAS"), ("parser", "Attachment"))

type Report = Callable[[str], None]


class Resources(NamedTuple):
    words: list[Word]
    segmented: list[Annotated]
    tagged: list[Annotated]
    trees: list[Sentence]


def find_tokenizer(nlp: Language) -> HeadFinalTokenizer:
    if not isinstance(nlp.tokenizer, HeadFinalTokenizer):
        raise ValueError("this needs a pipeline with our tokenizer, headfinal.Tokenizer.v1")
    return nlp.tokenizer


def adapt_from_files(
    nlp: Language,
    paths: dict[str, list[str]],
    output: Path | None,
    dev: str | None,
    encoding: str,
    report: Report,
) -> None:
    if output is not None:
        _check_destination(output)
    found = read_resources(nlp, paths, encoding, report)
    held_out = sound_sentences(read_treebank([dev], encoding=encoding), report) if dev else []
    before = evaluate(nlp, held_out)
    adapt(nlp, found, report)
    after = evaluate(nlp, held_out)
    for step, measure in _STEPS:
        old, new = before[measure], after[measure]
        if old is not None and new is not None:
            report(f"{step:<10}{measure:<11}{100 * old:6.2f} -> {100 * new:6.2f}")
    if output is not None:
        with replacing_folder(output) as partial:
            nlp.to_disk(partial)


def read_resources(
    nlp: Language, paths: dict[str, list[str]], encoding: str, report: Report
) -> Resources:
    """All of them are checked before anything is trained. `paths` has the fields of Resources."""
    if not any(paths.values()):
        raise ValueError("nothing to adapt to; give words, segmented text, tagged text or trees")
    found = Resources([], [], [], [])
    for path in paths["words"]:
        found.words.extend(resources.read_words(path, encoding))
    for kind, texts in (("segmented", found.segmented), ("tagged", found.tagged)):
        for path in paths[kind]:
            annotated = resources.read_annotated(path, encoding)
            resources.check_word_standard(nlp, annotated)
            if not any(text.cuts[1:-1].any() or text.tags for text in annotated):
                raise InputError(path, None, "marks no word boundary")
            texts.extend(resources.check_tags(annotated) if kind == "tagged" else annotated)
    for path in paths["trees"]:
        sentences = sound_sentences(resources.read_trees(path, encoding), report)
        annotated_trees = [s for s in sentences if any(head is not None for head in s.heads)]
        if not annotated_trees:
            raise InputError(path, None, "holds no usable sentence with a head")
        _check_labels(nlp, annotated_trees)
        found.trees.extend(annotated_trees)
    return found


def _check_labels(nlp: Language, sentences: list[Sentence]) -> None:
    """A subtype that the parser lacks, such as nsubj:outer, is taken as its main relation."""
    labels = find_parser(nlp)[1].loaded.inventory.labels
    known = {None, *labels.relations}
    for sentence in sentences:
        sentence.deps = [
            dep if dep in known else (dep or "").partition(":")[0] for dep in sentence.deps
        ]
        # A part of speech that the parser cannot give is no more use than none.
        sentence.pos = [pos if pos in labels.pos else None for pos in sentence.pos]
        for dep in set(sentence.deps) - known:
            advice = f"write _ or one of: {', '.join(labels.relations)}"
            raise InputError(
                sentence.path, sentence.line, f"the parser has no label '{dep}'; {advice}"
            )


def adapt(nlp: Language, found: Resources, report: Report) -> None:
    """Changes the pipeline in place. Each step sees what the steps before it have learnt."""
    if found.words:
        find_tokenizer(nlp).add_words(found.words)
        report(f"Added {len(found.words):,} words")
    if texts := found.segmented + found.tagged:
        find_tokenizer(nlp).adapt((text.text, text.cuts) for text in texts)
        report(f"Trained the segmenter on {len(texts):,} texts")
    if found.tagged:
        _train_tagger(nlp, found.tagged)
        report(f"Trained {TAGGER} on {sum(len(text.tags) for text in found.tagged):,} tags")
    if found.trees:
        tune_parser(nlp, [make_doc(nlp.vocab, [sentence]) for sentence in found.trees])
        report(f"Trained the parser on {len(found.trees):,} trees")


def _train_tagger(nlp: Language, texts: list[Annotated]) -> None:
    if TAGGER not in nlp.pipe_names:
        first = next(name for name in nlp.pipe_names if name.startswith("headfinal_"))
        nlp.add_pipe(TAGGER, before=first, config={"over_sudachi": True})
    tagger = nlp.get_pipe(TAGGER)
    assert isinstance(tagger, PointwiseTagger)
    batches = [_tagged_docs(nlp, batch, tagger) for batch in minibatch(texts, _TEXTS_AT_ONCE)]
    tagger.initialize(lambda: (Example(doc, doc) for docs in batches for doc in docs))
    exercises = [exercise for docs in batches for exercise in tagger.make_exercises(docs)]
    shuffler = random.Random(0)
    for _ in range(_TAGGER_EPOCHS):
        for exercise in shuffler.sample(exercises, len(exercises)):
            tagger.ranker.update(exercise)


def _tagged_docs(nlp: Language, texts: list[Annotated], tagger: PointwiseTagger) -> list[Doc]:
    """The tokenizer fills in the boundaries, and Sudachi the levels of a tag, that are left open."""
    guesses = nlp.pipe((text.text for text in texts), disable=nlp.pipe_names)
    docs = [_cut(text, guess) for text, guess in zip(texts, guesses)]
    earlier_tags = iter(tagger.earlier_tags(docs).tolist())
    for text, doc in zip(texts, docs):
        for token, found in zip(doc, earlier_tags):
            if tag := text.tags.get((token.idx, token.idx + len(token))):
                earlier = nlp.vocab.strings[found]
                agrees = f"{earlier}-".startswith(f"{tag}-")
                token.tag_ = earlier if agrees else entry_with_tag(fold_word(token.text), tag).tag
    return docs


def _cut(text: Annotated, guess: Doc) -> Doc:
    guessed = np.zeros_like(text.cuts)
    guessed[guess.to_array([IDX, LENGTH]).cumsum(axis=1)] = YES
    edges = (np.where(text.cuts == UNDECIDED, guessed, text.cuts) == YES).nonzero()[0].tolist()
    words = [text.text[start:end] for start, end in pairwise(edges)]
    return Doc(guess.vocab, words=words, spaces=[False] * len(words))


def _check_destination(folder: Path) -> None:
    if folder.exists() and not (
        folder.is_dir() and (not any(folder.iterdir()) or (folder / "config.cfg").exists())
    ):
        raise InputError(folder, None, "exists and is not a pipeline; choose another output folder")
