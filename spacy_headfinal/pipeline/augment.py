"""Training variants that look like everyday text, which treebanks have little of."""

import random
from collections.abc import Iterator
from functools import lru_cache

from spacy.lang.ja import JapaneseTokenizer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..formats.docbin import split_sentences
from ..formats.treebank import Sentence, make_doc
from ..ja import habits

# The chance of each change.
_NO_LAST_STOP, _OTHER_ENDING, _NO_COMMAS, _STOCK_WORDS = 0.35, 0.25, 0.15, 0.4
# Rare, or the model would see a sentence end in every relative clause.
_NO_STOP = 0.02
_NO_PARTICLE, _TIME_WORD = 0.15, 0.06


class EverydayText:
    """Yields each example, then variants of it with the same tree.

    A variant may lose its commas, a particle or final stops, gain a word of time, or end in other
    marks. Its predicted words may be those of spaCy's stock tokenizer, on which the parser must work too.
    """

    def __init__(self, variants: int, seed: int) -> None:
        self.variants = variants
        self.seed = seed

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        if not example.reference.has_annotation("DEP", require_complete=True):
            return
        chance = random.Random(f"{self.seed} {example.reference.text}")
        for _ in range(self.variants):
            sentences = list(split_sentences(example.reference))
            for sentence in sentences:
                _vary(sentence, chance, _NO_LAST_STOP if sentence is sentences[-1] else _NO_STOP)
            reference = make_doc(nlp.vocab, sentences)
            yield Example(_tokenize(nlp, reference.text, chance), reference)


def _tokenize(nlp: Language, text: str, chance: random.Random) -> Doc:
    if chance.random() < _STOCK_WORDS:
        return _stock_tokenizer(nlp, chance.choice("AAC"))(text)
    return nlp.make_doc(text)


@lru_cache(2)
def _stock_tokenizer(nlp: Language, split_mode: str) -> JapaneseTokenizer:
    return JapaneseTokenizer(nlp.vocab, split_mode)


def _drop_particle(sentence: Sentence, chance: random.Random) -> None:
    """As speech does, just before a predicate that cannot be taken for the rest of a compound."""
    words, heads, tags = sentence.words, sentence.heads, sentence.tags
    droppable = [
        word
        for word in range(1, len(words) - 1)
        if words[word] in habits.DROPPED_PARTICLES
        and heads[word] == word - 1
        and heads[word - 1] == word + 1
        and (tags[word + 1] or "").startswith(habits.PLAIN_PREDICATES)
        and not words[word + 1].startswith(habits.LIGHT_VERB_STARTS)
    ]
    if droppable:
        sentence.remove(chance.choice(droppable))


def _add_time_word(sentence: Sentence, chance: random.Random) -> None:
    """Just before a verb's argument of one noun, as another modifier of that verb."""
    heads = sentence.heads
    places = [
        (word, verb)
        for word, verb in enumerate(heads)
        if verb is not None
        and sentence.pos[verb] == "VERB"
        and sentence.deps[word] in habits.ARGUMENTS
        and (sentence.tags[word] or "").startswith(habits.PLAIN_NOUNS)
        and word not in heads[:word]
    ]
    if places:
        word, verb = chance.choice(places)
        time = Sentence("", 0, bunsetsu_starts=[0] if sentence.bunsetsu_starts else [])
        pos, tag, dep = habits.TIME_WORD
        time.add(chance.choice(habits.TIME_WORDS), pos=pos, tag=tag, dep=dep)
        sentence.insert(word, time)
        sentence.heads[word] = verb + (verb > word)


def _vary(sentence: Sentence, chance: random.Random, no_stop: float) -> None:
    if chance.random() < _NO_COMMAS:
        for word in reversed(range(1, len(sentence.words) - 1)):
            # A comma after a bare noun is all that keeps it apart from the next.
            if sentence.words[word] in habits.COMMAS and sentence.pos[word - 1] not in habits.NOUNS:
                sentence.remove(word)
    if chance.random() < _NO_PARTICLE:
        _drop_particle(sentence, chance)
    if chance.random() < _TIME_WORD:
        _add_time_word(sentence, chance)
    if sentence.words[-1] != habits.FULL_STOP:
        return
    host, roll = sentence.heads[-1], chance.random()
    if (
        roll < no_stop + _OTHER_ENDING
        and sentence.remove(len(sentence.words) - 1)
        and roll >= no_stop
    ):
        for mark, pos, relation in chance.choice(habits.ENDINGS):
            sentence.add(mark, pos=pos, head=host, dep=relation)
