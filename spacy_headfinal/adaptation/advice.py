"""Measures how much of a domain's vocabulary the pipeline knows, and says what to annotate."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.language import Language

from ..formats.kytea import Annotated
from ..ja.characters import fold_word
from ..ja.entries import known_tags
from ..pipeline.word_lists import entry_of
from .adapt import find_tokenizer

# Ushiku et al.'s domains fall on either side: blogs at 98.1%, and the other five above 99.3%.
LOW_COVERAGE = 0.99
# A larger gap between the two coverages means that known words are used in new ways.
WIDE_TAG_GAP = 0.01


class Advice(NamedTuple):
    words: int
    is_estimate: bool  # the words are the tokenizer's own
    word_coverage: float
    pair_coverage: float | None
    unknown: list[tuple[str, int]]  # most frequent first
    resource: str
    reason: str


def advise_on_sample(nlp: Language, texts: Sequence[Annotated]) -> Advice:
    pairs = Counter(
        (text.text[start:end], text.tags.get((start, end), ""))
        for text in texts
        for start, end in text.words()
    )
    return _advise(nlp, pairs, is_estimate=False)


def advise_on_text(nlp: Language, lines: Iterable[str]) -> Advice:
    words = Counter(
        token.text for line in lines for token in nlp.make_doc(line) if not token.is_space
    )
    return _advise(
        nlp, Counter({(word, ""): count for word, count in words.items()}), is_estimate=True
    )


def _advise(nlp: Language, pairs: Counter[tuple[str, str]], *, is_estimate: bool) -> Advice:
    if not pairs:
        raise ValueError("the sample holds no whole word")
    listed = find_tokenizer(nlp).word_list
    by_text = dict(zip(listed.texts, listed.words))
    unknown: Counter[str] = Counter()
    tagged = covered_pairs = 0
    for (word, tag), count in pairs.items():
        text = fold_word(word)
        own = known_tags(text) | ({entry_of(by_text[text]).tag} if text in by_text else set())
        if not own:
            unknown[word] += count
        if tag:
            tagged += count
            covered_pairs += count * any(f"{known}-".startswith(f"{tag}-") for known in own)
    word_coverage = 1 - unknown.total() / pairs.total()
    pair_coverage = covered_pairs / tagged if tagged else None
    verdict = _recommend(word_coverage, pair_coverage)
    return Advice(
        pairs.total(), is_estimate, word_coverage, pair_coverage, unknown.most_common(), *verdict
    )


def _recommend(word_coverage: float, pair_coverage: float | None) -> tuple[str, str]:
    if word_coverage < LOW_COVERAGE:
        return "segmented", (
            f"Word coverage is under {LOW_COVERAGE:.0%}, so wrong word boundaries cost the most, and "
            "they are the cheapest thing to mark. List the frequent unknown words first (--words), "
            "which takes minutes; then segment sentences (--segmented), which gains about twice as "
            "much as a list. Tagging them as well (--tagged) gains more again."
        )
    if pair_coverage is not None and word_coverage - pair_coverage > WIDE_TAG_GAP:
        return "tagged", (
            "The words are known, but many appear with tags that the dictionary lacks for them. "
            "Tag sentences (--tagged): that corrects what the parser reads, and costs less than trees."
        )
    return "trees", (
        "The vocabulary is covered, so word lists and boundaries will gain little, and the errors "
        "that remain are in attachment. Correct the arcs that 'headfinal suggest' picks (--trees)."
    )
